import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** A million virtual threads are parked at once, and then end. The figure to look at is the memory. */
public final class MillionParked implements Harness.Benchmark {
    private static final int THREADS = 1_000_000;

    private volatile boolean released;

    @Override public long run() {
        released = false;
        LongAdder checksum = new LongAdder();
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            int id = i;
            threads[i] = Thread.startVirtualThread(() -> {
                while (!released) LockSupport.park();
                checksum.add(id);
            });
        }
        try {
            for (Thread thread : threads) {
                while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
            }
            released = true;
            for (Thread thread : threads) LockSupport.unpark(thread);
            for (Thread thread : threads) thread.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return checksum.sum();
    }
}
