/** Hot code locks objects that are plain, hashed, entered more often than a lock word counts, and contended. */
public class LockWordStates {
    static int entered;

    static int nest(Object lock, int depth) {
        synchronized (lock) {
            entered++;
            return depth == 0 ? 0 : nest(lock, depth - 1) + (Thread.holdsLock(lock) ? 1 : 0);
        }
    }

    static void work(Object lock) {
        for (int round = 0; round < 400; round++) {
            if (nest(lock, round) != round || Thread.holdsLock(lock)) System.out.println("wrong at depth " + round);
        }
    }

    public static void main(String[] args) throws Exception {
        Object hashed = new Object();
        int hash = hashed.hashCode();
        for (Object lock : new Object[] {new Object(), hashed, LockWordStates.class}) {
            work(lock);
            System.gc();
            Thread[] threads = new Thread[3];
            for (int i = 0; i < threads.length; i++) (threads[i] = new Thread(() -> work(lock))).start();
            for (Thread thread : threads) thread.join();
            System.out.println("entered " + entered + ", same hash " + (hashed.hashCode() == hash));
        }
    }
}
