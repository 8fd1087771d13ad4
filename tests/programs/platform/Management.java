// vm: -Xmx64m -Dcolour=red
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

/** The management beans report the VM's arguments, memory, classes and threads, and find a deadlock. */
public class Management {
    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static Thread daemon(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void meet(CountDownLatch latch) {
        latch.countDown();
        while (latch.getCount() > 0) Thread.yield();
    }

    public static void main(String[] args) throws Exception {
        var runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println("arguments: " + runtime.getInputArguments().contains("-Dcolour=red"));
        System.out.println("started: " + (runtime.getUptime() >= 0 && runtime.getStartTime() <= System.currentTimeMillis()));
        System.out.println("pid: " + (runtime.getPid() == ProcessHandle.current().pid()));
        System.out.println("classes: " + (ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 100));
        System.out.println("processors: " + (ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors() > 0));

        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        System.out.println("heap: " + (heap.getUsed() <= heap.getCommitted() && heap.getMax() <= 64 << 20));
        System.out.println("other memory: " + (ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() > 0));
        System.out.println("a heap pool: " + ManagementFactory.getMemoryPoolMXBeans().stream()
                .anyMatch(pool -> pool.getType() == MemoryType.HEAP && pool.getPeakUsage().getUsed() >= 0));
        long before = collections();
        System.gc();
        System.out.println("collection counted: " + (collections() > before));

        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        System.out.println("no deadlock: " + threads.findDeadlockedThreads());
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        Thread first = daemon("first", () -> { synchronized (monitor) { meet(both); lock.lock(); } });
        Thread second = daemon("second", () -> { lock.lock(); meet(both); synchronized (monitor) { lock.unlock(); } });
        while (threads.findDeadlockedThreads() == null) Thread.sleep(5);
        System.out.println("deadlocked: " + threads.findDeadlockedThreads().length);
        for (ThreadInfo info : threads.getThreadInfo(new long[] {first.getId(), second.getId()}, 1)) {
            System.out.println(info.getThreadName() + " is " + info.getThreadState() + " on " + info.getLockInfo().getClassName()
                    + " of " + info.getLockOwnerName() + ", frames " + info.getStackTrace().length);
        }
        System.out.println("dump has main: " + Arrays.stream(threads.dumpAllThreads(true, true))
                .anyMatch(info -> info.getThreadName().equals("main")));
        System.out.println("counts: " + (threads.getDaemonThreadCount() >= 2 && threads.getPeakThreadCount() >= 3));
        System.out.println("processor time: " + (threads.getCurrentThreadCpuTime() > 0) + " " + threads.getThreadCpuTime(1 << 30));
        System.out.println("parked in: " + first.getStackTrace()[0].getMethodName());
        System.out.println("all traces: " + Thread.getAllStackTraces().containsKey(second));

        ObjectName threading = new ObjectName(ManagementFactory.THREAD_MXBEAN_NAME);
        System.out.println("by name: " + ((Integer) ManagementFactory.getPlatformMBeanServer().getAttribute(threading, "ThreadCount") > 2));
    }
}
