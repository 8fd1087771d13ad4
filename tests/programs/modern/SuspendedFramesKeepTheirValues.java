// needs: 21
// vm: -Xss256k -Djdk.virtualThreadScheduler.parallelism=2
import java.lang.invoke.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Results and exceptions of every type pass through frames that were suspended, however deep, and walks see those. */
public class SuspendedFramesKeepTheirValues {
    static void inVirtualThreads(int count, Callable<Object> task) throws Exception {
        try (var pool = Executors.newVirtualThreadPerTaskExecutor()) {
            Set<Object> results = new HashSet<>();
            for (Future<Object> result : pool.invokeAll(Collections.nCopies(count, task))) results.add(result.get());
            System.out.println(results);
        }
    }

    static long wide(int depth, long a, double b, String c, float d, int e, long f, Object g, int h, int[] i) {
        if (depth == 0) {
            Thread.yield();
            return a + f + h;
        }
        double below = real(depth - 1, a * 3 + h, b + d);
        return (long) below + a + (long) (b * d) + c.length() + e + f + g.toString().length() + h + i[0];
    }

    static double real(int depth, long a, double b) {
        if (depth % 7 == 3) Thread.yield();
        return text(depth, a).length() * 0.5 + b;
    }

    static String text(int depth, long a) {
        return Long.toString(wide(depth, a, depth * 0.25, "x" + depth, 1.5f, -depth, a << 33, List.of(depth), depth, new int[] {7}));
    }

    static int thrower(int depth, int catcher) {
        if (depth == 0) {
            Thread.yield();
            throw new IllegalStateException("deep");
        }
        if (depth != catcher) return thrower(depth - 1, catcher) + 1;
        try {
            return thrower(depth - 1, catcher);
        } catch (IllegalStateException e) {
            Thread.yield();
            return 1000 * (int) Arrays.stream(e.getStackTrace()).filter(f -> f.getMethodName().equals("thrower")).count();
        }
    }

    /** Most of its frames are still suspended when it looks at them. */
    static String walked(int depth) {
        if (depth > 0) return walked(depth - 1);
        Thread.yield();
        return StackWalker.getInstance().walk(frames -> frames.map(f -> {
            if (f.getMethodName().equals("run")) System.gc();
            return f.getMethodName();
        }).filter("walked"::equals).count()) + " frames";
    }

    static int endless(int depth) {
        if (depth < 1000 && depth % 16 == 0) Thread.yield();
        return endless(depth + 1) + 1;
    }

    static volatile boolean released;

    public static void parkUntilReleased() {
        while (!released) LockSupport.park();
    }

    /** More threads than carriers can park only if none of them is pinned. */
    static void parkAll(String way, Callable<Object> parker) throws Exception {
        released = false;
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 5; i++) threads.add(Thread.startVirtualThread(new FutureTask<>(parker)));
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.WAITING || thread.toString().contains("@")) Thread.sleep(1);
        }
        released = true;
        threads.forEach(LockSupport::unpark);
        for (Thread thread : threads) thread.join();
        System.out.println("parked " + way);
    }

    static class Sleepy {
        static final boolean KEPT_CARRIER;

        static {
            String before = Thread.currentThread().toString();
            for (int i = 0; i < 20; i++) LockSupport.parkNanos(100_000);
            KEPT_CARRIER = before.equals(Thread.currentThread().toString());
        }
    }

    public static void main(String[] args) throws Exception {
        inVirtualThreads(4, () -> {
            long sum = 0;
            for (int i = 0; i < 300; i++) sum = sum * 31 + text(i % 30, i).hashCode();
            return sum;
        });
        inVirtualThreads(4, () -> {
            long sum = 0;
            for (int i = 0; i < 200; i++) sum = sum * 31 + thrower(40, 1 + i % 40);
            return sum;
        });
        inVirtualThreads(2, () -> walked(100));
        inVirtualThreads(2, () -> {
            try {
                return endless(0);
            } catch (StackOverflowError e) {
                Thread.yield();
                return "overflowed";
            }
        });
        Class<?> own = SuspendedFramesKeepTheirValues.class;
        parkAll("under reflection", () -> own.getMethod("parkUntilReleased").invoke(null));
        MethodHandle handle = MethodHandles.lookup().findStatic(own, "parkUntilReleased", MethodType.methodType(void.class));
        parkAll("under a handle", Executors.callable(MethodHandleProxies.asInterfaceInstance(Runnable.class, handle)));
        inVirtualThreads(3, () -> "an initializer keeps its carrier: " + Sleepy.KEPT_CARRIER);
    }
}
