import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The heap grows while compiled frames spin, wait for a monitor, sleep and lie suspended. Each then reads objects that
 * were made after the growth. With --narrow-old-bytes, those are the first whose references must be decoded.
 */
public class HeapGrowsUnderHotCode {
    interface Shape { int sides(); }
    record Triangle() implements Shape { public int sides() { return 3; } }
    record Square() implements Shape { public int sides() { return 4; } }
    record Polygon(int sides) implements Shape {}
    record Link(Shape shape, Link next) {}

    static final class Data {
        final int[] numbers = new int[64];
        final String text = "n" + numbers.length;
        final AtomicReference<Object> swapped = new AtomicReference<>(text);
        final Object[] slots = new Object[200];
        Link links;
        int visits;

        Data() {
            Arrays.setAll(numbers, i -> i);
            for (int i = 0; i < 9; i++) links = new Link(i % 3 == 0 ? new Triangle() : i % 3 == 1 ? new Square() : new Polygon(i), links);
            Arrays.fill(slots, new int[] {7});
        }
    }

    static final int SUM = 2016 + 36 + 15 + 3 + 7;
    static final Object GATE = new Object();
    static final AtomicInteger rounds = new AtomicInteger(), wrong = new AtomicInteger();
    static final List<Object> ballast = new ArrayList<>();
    static volatile Data current = new Data();
    static volatile boolean done;

    static int sum(Data data, int round) {
        int sum = 0;
        for (int number : data.numbers.clone()) sum += number;
        for (Link link = data.links; link != null; link = link.next) {
            sum += link.shape.sides() + (link.shape instanceof Polygon polygon ? polygon.sides : 0);
        }
        sum += ((String) data.swapped.getAndSet(new String(data.text))).length();
        synchronized (data) {
            // Only the card of the slot keeps this array alive.
            sum += ((int[]) data.slots[round % 200])[0];
            data.slots[round % 200] = new int[] {7};
        }
        return sum;
    }

    /** It reads for itself both before and after the wait. */
    static void readAround(Object gate, CountDownLatch latch, int round) {
        int sum = current.links.shape.sides();
        synchronized (gate) {
            sum += current.numbers[1];
        }
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        if (sum + current.numbers[2] + sum(current, round) != 8 + 1 + 2 + SUM) wrong.incrementAndGet();
    }

    static Thread start(Runnable task, boolean isVirtual) throws Exception {
        if (isVirtual && Runtime.version().feature() >= 21) {
            return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        }
        Thread thread = new Thread(task);
        thread.start();
        return thread;
    }

    static void awaitRounds() throws InterruptedException {
        for (int end = rounds.get() + 3000; rounds.get() < end;) Thread.sleep(1);
    }

    public static void main(String[] args) throws Exception {
        CountDownLatch open = new CountDownLatch(0), grown = new CountDownLatch(1);
        for (int i = 0; i < 5000; i++) readAround(GATE, open, i);
        List<Thread> threads = new ArrayList<>();
        synchronized (GATE) {
            for (int i = 0; i < 4; i++) {
                Object gate = i < 2 ? new Object() : GATE;
                Thread waiter = start(() -> readAround(gate, grown, 0), i % 2 == 0);
                while (waiter.getState() != (i < 2 ? Thread.State.WAITING : Thread.State.BLOCKED)) Thread.sleep(1);
                threads.add(waiter);
            }
            for (int i = 0; i < 2; i++) {
                threads.add(start(() -> {
                    while (!done) {
                        if (sum(current, rounds.incrementAndGet()) != SUM) wrong.incrementAndGet();
                    }
                }, false));
            }
            awaitRounds();
            for (int i = 0; i < 192; i++) ballast.add(new byte[64 << 10]);
            System.gc();
            current = new Data();
            System.gc();
        }
        grown.countDown();
        awaitRounds();
        done = true;
        for (Thread thread : threads) thread.join();
        System.out.println("wrong sums: " + wrong);
    }
}
