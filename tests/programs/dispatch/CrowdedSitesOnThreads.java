import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.concurrent.FutureTask;

/**
 * Threads bring more classes to a few sites than any cache holds: lambdas, and hidden classes that are unloaded
 * meanwhile. The arguments fill every register and some of the stack, and must all arrive.
 */
public class CrowdedSitesOnThreads {
    interface Mixer {
        long mix(int a, long b, int c, int d, int e, int f, double g);
        default long twice(int x) { return 2 * mix(x, 1, 2, 3, 4, 5, 6); }
    }

    interface Heir extends Mixer {}

    abstract static class Base implements Heir, Runnable, Cloneable {
        public void run() {}
        abstract int kind();
    }

    static class Copied extends Base {
        static int made;
        final int number = ++made;
        int kind() { return number; }
        public long mix(int a, long b, int c, int d, int e, int f, double g) { return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + (long) g; }
    }

    static class Other extends Base {
        int kind() { return 100; }
        public long mix(int a, long b, int c, int d, int e, int f, double g) { return f - a; }
        @Override public long twice(int x) { return -x; }
    }

    static long call(Heir heir, int i) {
        try {
            return heir.mix(i, 2, 3, 4, 5, 6, 7.5) + heir.twice(i) + (heir instanceof Base base ? base.kind() + base.twice(1) : 0);
        } catch (NullPointerException e) {
            return 1;
        }
    }

    static long work(byte[] copied) throws Exception {
        long sum = 0;
        for (int round = 0; round < 3; round++) {
            List<Heir> heirs = new ArrayList<>(Arrays.<Heir>asList(new Other(), (a, b, c, d, e, f, g) -> b * e, (a, b, c, d, e, f, g) -> c - d, null));
            for (int i = 0; i < 12; i++)
                heirs.add((Heir) MethodHandles.lookup().defineHiddenClass(copied, true).lookupClass().getDeclaredConstructor().newInstance());
            for (int i = 0; i < 4000; i++) sum += call(heirs.get(i * 7 % heirs.size()), i);
            System.gc();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        byte[] copied = CrowdedSitesOnThreads.class.getResourceAsStream("CrowdedSitesOnThreads$Copied.class").readAllBytes();
        List<FutureTask<Long>> tasks = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            tasks.add(new FutureTask<>(() -> work(copied)));
            new Thread(tasks.get(i)).start();
        }
        for (var task : tasks) System.out.println(task.get());
    }
}
