// needs: 21
// vm: --enable-preview -Xss256k

/** A stack overflow may strike while a binding is being made or undone; each frame must still see its own. */
public class BindingsAfterOverflow {
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();
    static final ScopedValue<String> NAME = ScopedValue.newInstance();
    static int wrong;

    static void descend(int depth) {
        try {
            ScopedValue.where(DEPTH, depth + 1).run(() -> descend(depth + 1));
        } catch (StackOverflowError expected) {
            if (DEPTH.get() != depth) wrong++;
        }
        if (DEPTH.get() != depth || !NAME.get().equals("outer")) wrong++;
    }

    static void pad(int frames) {
        if (frames > 0) pad(frames - 1);
        else ScopedValue.where(NAME, "outer").where(DEPTH, 0).run(() -> descend(0));
    }

    static void overflow() {
        overflow();
    }

    public static void main(String[] args) throws Exception {
        Runnable rounds = () -> {
            // Everything is initialized while there is room.
            ScopedValue.where(NAME, "outer").run(() -> {
                try {
                    overflow();
                } catch (StackOverflowError expected) {
                    System.out.println(NAME.get() + " " + DEPTH.isBound());
                }
            });
            for (int frames = 0; frames < 40; frames++) pad(frames);
            System.out.println("wrong: " + wrong + ", still bound: " + NAME.isBound() + " " + DEPTH.isBound());
        };
        rounds.run();
        Thread other = new Thread(rounds);
        other.start();
        other.join();
    }
}
