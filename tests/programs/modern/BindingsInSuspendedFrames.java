// needs: 21
// vm: --enable-preview -Xss256k -Djdk.virtualThreadScheduler.parallelism=2
import java.util.*;
import java.util.concurrent.*;

/** An overflow makes a thread look for its bindings on its stack, where the frame that made them is still suspended. */
public class BindingsInSuspendedFrames {
    static final ScopedValue<Integer> ID = ScopedValue.newInstance();
    static final ThreadLocal<Integer> LOCAL = new ThreadLocal<>();

    static void overflow() {
        overflow();
    }

    static int read(int depth, boolean overflows) {
        if (depth > 0) return read(depth - 1, overflows);
        Thread.yield();
        try {
            if (overflows) overflow();
        } catch (StackOverflowError expected) {
            Thread.yield();
        }
        return ID.get() + LOCAL.get();
    }

    public static void main(String[] args) throws Exception {
        List<Future<Long>> sums = new ArrayList<>();
        try (var pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int thread = 0; thread < 4; thread++) {
                int id = thread;
                sums.add(pool.submit(() -> {
                    long[] sum = {0};
                    LOCAL.set(id * 1000);
                    for (int i = 0; i < 3000; i++) {
                        boolean overflows = i % 500 == 499;
                        ScopedValue.where(ID, id + i).run(() -> sum[0] += read(overflows ? 200 : 3, overflows));
                    }
                    return ID.isBound() ? -1 : sum[0];
                }));
            }
        }
        for (Future<Long> sum : sums) System.out.println(sum.get());
    }
}
