import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Producers and consumers hand objects over through one hashed monitor while the heap is collected and threads come and go. */
public class WaitNotifyUnderCollection {
    static final ArrayDeque<long[]> queue = new ArrayDeque<>();
    static final AtomicLong total = new AtomicLong();

    interface Step { void run(int round) throws InterruptedException; }

    static Thread repeat(Step step) {
        return new Thread(() -> {
            try {
                for (int round = 0; round < 500; round++) step.run(round);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
    }

    static void produce(int round) throws InterruptedException {
        long[] item = new long[1000];
        item[999] = round;
        synchronized (queue) {
            while (queue.size() >= 4) queue.wait();
            queue.add(item);
            queue.notifyAll();
        }
    }

    static void consume(int round) throws InterruptedException {
        synchronized (queue) {
            synchronized (queue) {
                while (queue.isEmpty()) queue.wait(round % 2);
                total.addAndGet(queue.remove()[999]);
                queue.notifyAll();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        int hash = System.identityHashCode(queue);
        for (int wave = 0; wave < 3; wave++) {
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
                threads.add(repeat(WaitNotifyUnderCollection::produce));
                threads.add(repeat(WaitNotifyUnderCollection::consume));
            }
            threads.forEach(Thread::start);
            System.gc();
            for (Thread thread : threads) thread.join();
            System.out.println("total " + total + ", same hash " + (System.identityHashCode(queue) == hash));
        }
    }
}
