// needs: 25
// vm: -Djdk.virtualThreadScheduler.parallelism=2
import java.util.*;

/** Virtual and platform threads contend for monitors and wait in them, and a blocked frame's code is invalidated. */
public class MonitorsSharedByBothKindsOfThread {
    interface Work { void run(int id) throws Exception; }

    static List<Thread> start(int count, int platformEvery, Work work) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 1; i <= count; i++) {
            int id = i;
            threads.add((id % platformEvery == 0 ? Thread.ofPlatform() : Thread.ofVirtual()).start(() -> {
                try {
                    work.run(id);
                } catch (Exception e) {
                    e.printStackTrace(System.out);
                }
            }));
        }
        return threads;
    }

    static void join(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) thread.join();
    }

    static class Rule { long apply(long x) { return x + 1; } }
    static class LateRule extends Rule { @Override long apply(long x) { return x + 1000; } }
    static class Late { static { rule = new LateRule(); } }

    static final Object LOCK = new Object();
    static Rule rule = new Rule();
    static long total;
    static int tokens;

    /** Its values are in registers at the monitor's entry. */
    static void add(int id, int i) {
        long wide = id * 0x100000001L + i;
        double real = i * 0.5;
        int[] box = {id};
        synchronized (LOCK) {
            long before = total;
            if (i % 64 == 0) Thread.yield();
            total = rule.apply(before) + wide + (long) (real * 2) + Arrays.hashCode(box);
        }
    }

    static synchronized void take(int id) throws InterruptedException {
        while (tokens == 0) MonitorsSharedByBothKindsOfThread.class.wait(id % 3);
        tokens--;
    }

    static synchronized void give() {
        tokens++;
        MonitorsSharedByBothKindsOfThread.class.notify();
    }

    static void nest(int depth, Object lock) throws InterruptedException {
        synchronized (lock) {
            if (depth > 0) nest(depth - 1, lock);
            else lock.wait(1);
            if (!Thread.holdsLock(lock)) throw new AssertionError();
        }
    }

    public static void main(String[] args) throws Exception {
        join(start(12, 4, id -> { for (int i = 0; i < 3000; i++) add(id, i); }));
        System.out.println(total);

        List<Thread> blocked;
        synchronized (LOCK) {
            blocked = start(10, 100, id -> add(id, 1));
            for (Thread thread : blocked) {
                while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            }
            Class.forName("MonitorsSharedByBothKindsOfThread$Late");
            System.gc();
        }
        join(blocked);
        System.out.println(total);

        join(start(16, 5, id -> {
            for (int i = 0; i < 500; i++) {
                if (id % 2 == 0) take(id);
                else give();
                if (id % 2 != 0) Thread.yield();
            }
        }));
        System.out.println("tokens left: " + tokens);

        join(start(4, 4, id -> nest(300, LOCK)));
        System.out.println("entered more often than a lock word counts");
    }
}
