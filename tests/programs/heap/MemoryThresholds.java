// vm: -Xmx96m -Xms96m -XX:+UseSerialGC
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.BooleanSupplier;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** Pools count and announce the crossings of their thresholds. */
public class MemoryThresholds {
    static final BlockingQueue<MemoryNotificationInfo> byUsage = new LinkedBlockingQueue<>(), byCollection = new LinkedBlockingQueue<>();
    static final List<Object> kept = new ArrayList<>();

    static MemoryNotificationInfo next(BlockingQueue<MemoryNotificationInfo> queue) throws InterruptedException {
        return Objects.requireNonNull(queue.poll(20, TimeUnit.SECONDS), "no notification came");
    }

    static boolean soon(BooleanSupplier condition) throws InterruptedException {
        for (int i = 0; i < 30_000 && !condition.getAsBoolean(); i++) Thread.sleep(1);
        return condition.getAsBoolean();
    }

    static void tell(String when, MemoryPoolMXBean pool, MemoryNotificationInfo info) {
        System.out.println(when + ": count " + info.getCount() + " " + pool.getUsageThresholdCount() + ", of the pool "
                + info.getPoolName().equals(pool.getName()) + ", at the threshold " + (info.getUsage().getUsed() >= pool.getUsageThreshold()));
    }

    static void heap(MemoryPoolMXBean pool) throws InterruptedException {
        System.out.println("off at first: " + pool.getUsageThreshold() + " " + pool.getCollectionUsageThreshold());
        System.gc();
        long level = pool.getUsage().getUsed() + (16 << 20);
        pool.setUsageThreshold(level);
        pool.setCollectionUsageThreshold(level);
        System.gc();
        System.out.println("below: " + pool.isUsageThresholdExceeded() + " " + pool.isCollectionUsageThresholdExceeded());
        for (int round = 0; round < 2; round++) {
            kept.add(new byte[20 << 20]);
            System.gc();
            tell("crossed", pool, next(byUsage));
            MemoryNotificationInfo first = next(byCollection);
            System.out.println("left by the collection: " + (first.getUsage().getUsed() >= level) + " " + (pool.getCollectionUsage().getUsed() >= level));
            System.gc();
            System.out.println("only collections count again: " + (next(byCollection).getCount() > first.getCount()) + " " + pool.getUsageThresholdCount());
            kept.clear();
            System.gc();
            System.out.println("below again: " + soon(() -> !pool.isUsageThresholdExceeded() && !pool.isCollectionUsageThresholdExceeded()));
            byCollection.clear();
        }
        System.out.println("peak: " + (pool.getPeakUsage().getUsed() >= level));
        pool.setUsageThreshold(1);
        tell("set below the usage", pool, next(byUsage));
        pool.setUsageThreshold(0);
        System.out.println("off: " + pool.isUsageThresholdExceeded());
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    static void classes(MemoryPoolMXBean pool) throws Exception {
        byte[] file = MemoryThresholds.class.getResourceAsStream("MemoryThresholds.class").readAllBytes();
        pool.setUsageThreshold(pool.getUsage().getUsed() + (256 << 10));
        while (kept.size() < 300) kept.add(new Loader().define(file));
        System.gc();
        tell("classes", pool, next(byUsage));
        System.out.println("after collections: " + pool.isCollectionUsageThresholdSupported() + " " + pool.getCollectionUsage());
    }

    public static void main(String[] args) throws Exception {
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((notification, none) ->
                (notification.getType().equals(MemoryNotificationInfo.MEMORY_THRESHOLD_EXCEEDED) ? byUsage : byCollection)
                        .add(MemoryNotificationInfo.from((CompositeData) notification.getUserData())), null, null);
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported()) heap(pool);
        }
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Metaspace")) classes(pool);
        }
        System.out.println("initial MB: " + (ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getInit() >> 20));
    }
}
