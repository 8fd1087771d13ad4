// until: 21
/** Each linkage error says what HotSpot's says, and says it again at the next attempt. */
public class Main {
    public static void main(String[] args) {
        Runnable[] attempts = {
            () -> new Changed().removed(1, new String[0]),
            () -> new Changed().hidden(),
            () -> new Changed().nowStatic(),
            () -> Changed.nowVirtual(),
            () -> new Changed().removedField++,
            () -> new Changed().hiddenField++,
            () -> new Changed().nowStaticField++,
            () -> Changed.nowInstanceField++,
            () -> new Changed().nowFinalField++,
            () -> Grown.call(new Stale()),
            () -> new ExtendsNowFinal(),
            () -> new ExtendsNowSealed(),
            () -> new OverridesNowFinal(),
            () -> new Broken(),
        };
        for (int round = 0; round < 2; round++) {
            for (Runnable attempt : attempts) {
                try {
                    attempt.run();
                } catch (LinkageError e) {
                    System.out.println(e + " / " + e.getCause());
                }
            }
        }
    }
}

class Stale implements Grown {}
class ExtendsNowFinal extends NowFinal {}
class ExtendsNowSealed extends NowSealed {}
class OverridesNowFinal extends Changed { void nowFinal() {} }
class Broken { static int value = Integer.parseInt("x"); }
