/** A lock that compiled code keeps between two regions is released on every way out, and others get their turn. */
public class CoarsenedLocks {
    Object lock = new Object();
    final Object spare = new Object();
    int count;
    boolean isDone;

    int rounds(int[] steps, int limit) {
        for (int i = 0; i < limit; i++) {
            int step = steps[i];
            if (step < 0) return -1;
            if (step == 9) lock = lock == spare ? this : spare;
            synchronized (lock) {
                count += step + (step == 5 && Thread.holdsLock(lock) ? 1000 : 0);
            }
        }
        return 1;
    }

    synchronized void add(int value) { count += value; }

    int twice(int divisor) {
        add(1);
        int quotient = 100 / divisor;
        if (quotient == 50) return 0;
        add(quotient);
        return 1;
    }

    synchronized boolean isDone() { return isDone; }

    public static void main(String[] args) throws Exception {
        CoarsenedLocks locks = new CoarsenedLocks();
        int[] steps = new int[70];
        long sum = 0;
        for (int i = 0; i < 12_000; i++) {
            boolean isLate = i > 10_000;
            steps[i % 70] = isLate ? new int[] {1, 9, 5, 2, -1, 3, 1, 1, 4}[i % 9] : 1;
            if (isLate && i % 100 == 0) java.util.Arrays.fill(steps, 1);
            Object first = locks.lock;
            try {
                sum += locks.twice(isLate ? i % 5 : 1) + locks.rounds(steps, i % (isLate ? 75 : 70));
            } catch (ArithmeticException | ArrayIndexOutOfBoundsException expected) {
                sum += 1000;
            }
            if (Thread.holdsLock(first) || Thread.holdsLock(locks.spare) || Thread.holdsLock(locks)) throw new AssertionError(i);
        }
        System.out.println(sum + " " + locks.count);

        locks.count = 0;
        Thread[] threads = new Thread[3];
        for (int t = 0; t < threads.length; t++) {
            (threads[t] = new Thread(() -> {
                for (int i = 0; i < 50_001; i++) locks.add(1);
                while (!locks.isDone()) continue;
            })).start();
        }
        for (boolean isCounted = false; !isCounted; ) {
            synchronized (locks) {
                isCounted = locks.isDone = locks.count == 150_003;
            }
        }
        for (Thread thread : threads) thread.join();
        System.out.println(locks.count);
    }
}
