// vm: -Xmx64m
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** Every attribute of the platform's beans can be read, and the figures follow what the program does. */
public class PlatformBeans {
    static volatile Object sink;

    // All but those of the options that the specification lets a VM lack.
    static void readAllAttributes() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        Set<String> types = new TreeSet<>();
        for (ObjectName name : server.queryNames(new ObjectName("java.*:*"), null)) {
            types.add(name.getKeyProperty("type"));
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                if (attribute.getName().matches(".*UsageThreshold(Count|Exceeded)?|BootClassPath")) continue;
                server.getAttribute(name, attribute.getName());
            }
        }
        types.remove("Compilation");
        System.out.println(types);
    }

    static void runtime() {
        System.out.println("name: " + ManagementFactory.getRuntimeMXBean().getName().startsWith(ProcessHandle.current().pid() + "@"));
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        boolean interprets = System.getProperty("java.vm.info").startsWith("interpreted");
        System.out.println("compiler: " + (interprets ? compiler == null : !compiler.getName().isEmpty() && compiler.getTotalCompilationTime() >= 0));
        ManagementFactory.getMemoryMXBean().setVerbose(false);
        ManagementFactory.getClassLoadingMXBean().setVerbose(false);
        System.out.println("verbose: " + ManagementFactory.getMemoryMXBean().isVerbose() + " " + ManagementFactory.getClassLoadingMXBean().isVerbose());
    }

    static long heapPeak() {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getPeakUsage().getUsed()).sum();
    }

    static long total(Map<String, MemoryUsage> pools) { return pools.values().stream().mapToLong(MemoryUsage::getUsed).sum(); }

    static void memory() throws Exception {
        BlockingQueue<GarbageCollectionNotificationInfo> heard = new LinkedBlockingQueue<>();
        var collectors = ManagementFactory.getPlatformMXBeans(com.sun.management.GarbageCollectorMXBean.class);
        for (var collector : collectors) {
            ((NotificationEmitter) collector).addNotificationListener((notification, handback) -> {
                var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
                if (info.getGcCause().equals("System.gc()")) heard.add(info);
            }, null, null);
        }
        sink = new byte[20 << 20];
        System.gc();
        heard.take();
        sink = null;
        System.gc();
        GarbageCollectionNotificationInfo notice = heard.take();
        GcInfo info = notice.getGcInfo();
        System.out.println(notice.getGcAction() + ": " + (total(info.getMemoryUsageAfterGc()) < 40 << 20) + " " + (info.getDuration() >= 0));
        System.out.println("last: " + collectors.stream().anyMatch(collector ->
                collector.getName().equals(notice.getGcName()) && collector.getLastGcInfo().getId() >= info.getId()));
        System.out.println("peak: " + (heapPeak() >= 20 << 20));
        ManagementFactory.getMemoryPoolMXBeans().forEach(MemoryPoolMXBean::resetPeakUsage);
        System.out.println("peak reset: " + (heapPeak() < 20 << 20));
        System.out.println("kinds of pool: " + ManagementFactory.getMemoryPoolMXBeans().stream().map(MemoryPoolMXBean::getType).distinct().count());
    }

    static void threads() throws InterruptedException {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long id = Thread.currentThread().getId();
        threads.getThreadAllocatedBytes(id);
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 1_000; i++) {
            sink = new byte[10_000];
            if (i == 500) System.gc();
        }
        System.out.println("allocated MB: " + (threads.getThreadAllocatedBytes(new long[] {id, id})[0] - before) / 1_000_000);
        long total = threads.getTotalThreadAllocatedBytes();
        sink = new byte[8];
        System.out.println("the total misses nothing: " + (threads.getTotalThreadAllocatedBytes() > total));
        Thread brief = new Thread(() -> sink = new byte[3_000_000]);
        brief.start();
        brief.join();
        // HotSpot leaves out a thread that is just ending.
        for (int i = 0; i < 500 && threads.getTotalThreadAllocatedBytes() - total < 3_000_000; i++) Thread.sleep(10);
        System.out.println("with an ended thread's MB: " + (threads.getTotalThreadAllocatedBytes() - total) / 1_000_000);
        System.out.println("of no thread: " + threads.getThreadAllocatedBytes(1 << 30) + " " + threads.getThreadUserTime(1 << 30));
        while (threads.getCurrentThreadUserTime() == 0) sink = new Object();
        System.out.println("user time: " + (threads.getThreadUserTime(id) <= threads.getThreadCpuTime(id) + 1_000_000_000));
    }

    public static void main(String[] args) throws Exception {
        runtime();
        memory();
        threads();
        readAllAttributes();
    }
}
