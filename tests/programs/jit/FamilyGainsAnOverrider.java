/** Receivers that share a superclass's method are told by one test of that class, until a subclass overrides it. */
public class FamilyGainsAnOverrider {
    interface Ranked { int rank(); }
    abstract static class Base implements Ranked { public int rank() { return 1; } }
    static class First extends Base { }
    static class Second extends Base { }
    static class Third extends Second { }
    static class Unseen extends Base { }
    static class Overrider extends Second { @Override public int rank() { return 1000; } }
    static class Other implements Ranked { public int rank() { return 20; } }
    static class Stranger implements Ranked { public int rank() { return 300; } }

    static int sum(Ranked[] all, int replaced, String name) throws ReflectiveOperationException {
        int sum = 0;
        for (int i = 0; i < all.length; i++) {
            if (i == replaced) all[i] = make(name);
            sum += all[i].rank();
        }
        return sum;
    }

    // By name, so that verifying this class loads no subclass early.
    static Ranked make(String name) throws ReflectiveOperationException {
        return (Ranked) Class.forName("FamilyGainsAnOverrider$" + name).getDeclaredConstructor().newInstance();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Ranked[] all = {new First(), new Second(), new Other(), new Third(), new First(), new Second()};
        for (String name : new String[] {"Unseen", "Overrider", "Stranger"}) {
            long total = 0;
            for (int i = 0; i < 30_000; i++) total += sum(all, i % 1000 == 0 ? 0 : -1, "First");
            System.out.println(total + " " + sum(all, 4, name));
        }
    }
}
