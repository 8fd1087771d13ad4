import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntUnaryOperator;

/**
 * A thread serves requests, which make young garbage and replace old objects, beside one thing that strains a collector.
 * It prints the time, the longest that 16 requests took, and what the collector's beans counted meanwhile.
 *
 * <p>Arguments: the strain, its size if not the usual one, and the thousands of requests.
 */
public class Strains {
    record Session(Session previous, long[] data) {}

    static final Session[] sessions = new Session[400_000];
    static final List<Object> kept = new ArrayList<>();
    static volatile Object sink;

    static void parkAtDepth(int depth, CountDownLatch parked) {
        int[] local = {depth};
        if (depth > 0) {
            parkAtDepth(depth - 1, parked);
        } else {
            parked.countDown();
            while (!Thread.interrupted()) LockSupport.park();
        }
        sink = local;
    }

    static void startDaemon(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    }

    static void parkThreads(int count) throws InterruptedException {
        CountDownLatch parked = new CountDownLatch(count);
        for (int i = 0; i < count; i++) startDaemon(() -> parkAtDepth(200, parked));
        parked.await();
    }

    /** Its code refers to objects, as does its class. */
    public static class Plugin implements IntUnaryOperator {
        static final int[] TABLE = {3, 1, 4, 1, 5, 9, 2, 6};
        static final StringBuilder NAME = new StringBuilder("plugin");

        public int applyAsInt(int value) { return TABLE[value & 7] + NAME.length() + "constant".charAt(value & 7); }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    static void loadPlugins(int count, int calls) throws Exception {
        byte[] file = Strains.class.getResourceAsStream("Strains$Plugin.class").readAllBytes();
        for (int i = 0; i < count; i++) {
            var plugin = (IntUnaryOperator) new Loader().define(file).getConstructor().newInstance();
            int sum = 0;
            for (int call = 0; call < calls; call++) sum += plugin.applyAsInt(call);
            sink = sum;
            kept.add(plugin);
        }
    }

    static void referWeakly(int count) {
        for (int i = 0; i < count; i++) {
            Object referent = new Object();
            kept.add(referent);
            kept.add(new WeakReference<>(referent));
        }
    }

    static void fillMap(int entries) {
        Map<Integer, String> map = new HashMap<>();
        for (int i = 0; i < entries; i++) map.put(i, "value " + i);
        kept.add(map);
    }

    static void spin() {
        for (long state = 1; state != 0; ) state = state * 6364136223846793005L | 1;
    }

    static long residentMegabytes() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) >> 8;
    }

    /** Every twentieth object survives, so hardly a page is empty. */
    static void fillAndThinOut(int megabytes) throws IOException {
        long[][] pieces = new long[megabytes << 12][];
        Arrays.setAll(pieces, i -> new long[30]);
        System.out.println("resident when full: " + residentMegabytes() + " MB");
        for (int i = 0; i < pieces.length; i += 20) kept.add(pieces[i]);
    }

    static void serve(SplittableRandom random) {
        Session scratch = null;
        for (int i = 0; i < 16; i++) scratch = new Session(scratch, new long[8]);
        sink = scratch;
        sessions[random.nextInt(sessions.length)] = new Session(null, new long[12]);
    }

    static long[] collectionsAndMillis() {
        long[] sums = new long[2];
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            sums[0] += collector.getCollectionCount();
            sums[1] += collector.getCollectionTime();
        }
        return sums;
    }

    static int argument(String[] args, int index, int usual) { return index < args.length ? Integer.parseInt(args[index]) : usual; }

    public static void main(String[] args) throws Exception {
        String strain = args.length > 0 ? args[0] : "";
        int requests = argument(args, 2, strain.equals("shrinking") ? 30_000 : 4_000) * 1000, deadArrays = 0;
        Arrays.setAll(sessions, i -> new Session(null, new long[12]));
        switch (strain) {
            case "none" -> {}
            case "threads" -> parkThreads(argument(args, 1, 2_000));
            case "classes" -> loadPlugins(argument(args, 1, 50_000), 1);
            case "compiled" -> loadPlugins(argument(args, 1, 10_000), 20_000);
            case "weak" -> referWeakly(argument(args, 1, 2_000_000));
            case "interned" -> {
                for (int i = argument(args, 1, 2_000_000); i > 0; i--) kept.add(("name " + i).intern());
            }
            case "arrays" -> {
                deadArrays = argument(args, 1, 50);
                fillMap(4_000_000);
            }
            case "spinning" -> {
                for (int i = argument(args, 1, 16); i > 0; i--) startDaemon(Strains::spin);
            }
            case "shrinking" -> fillAndThinOut(argument(args, 1, 2_000));
            default -> throw new IllegalArgumentException(
                    "the strains are none, threads, classes, compiled, weak, interned, arrays, spinning and shrinking");
        }

        SplittableRandom random = new SplittableRandom(1);
        StringBuilder resident = new StringBuilder();
        long[] before = collectionsAndMillis();
        long start = System.nanoTime(), last = start, longest = 0;
        for (int request = 1; request <= requests; request++) {
            serve(random);
            if (deadArrays != 0 && request % (requests / deadArrays) == 0) sink = new byte[40 << 20];
            if (request % 16 != 0) continue;
            long now = System.nanoTime();
            longest = Math.max(longest, now - last);
            last = now;
            if (request % (requests / 5 / 16 * 16) == 0) {
                resident.append(' ').append(residentMegabytes());
                last = System.nanoTime();
            }
        }
        long[] after = collectionsAndMillis();
        System.out.printf("%s: %d ms, longest pause %.1f ms, %d collections in %d ms, resident MB after each fifth:%s%n", strain,
                (last - start) / 1_000_000, longest / 1e6, after[0] - before[0], after[1] - before[1], resident);
    }
}
