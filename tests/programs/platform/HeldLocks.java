import java.lang.management.*;
import java.util.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A ThreadInfo lists the monitors of each frame, in whichever tier, and the synchronizers that the thread owns. */
public class HeldLocks {
    static class Outer {}
    static class Inner {}
    static class Awaited {}

    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static final Outer OUTER = new Outer();
    static final Object INNERMOST = new Object();
    static volatile Object sink;

    static String describe(Thread thread) {
        ThreadInfo info = THREADS.getThreadInfo(new long[] {thread.getId()}, true, true)[0];
        List<String> locks = new ArrayList<>();
        for (MonitorInfo monitor : info.getLockedMonitors()) {
            locks.add(monitor.getClassName() + " in " + info.getStackTrace()[monitor.getLockedStackDepth()].getMethodName());
        }
        Arrays.stream(info.getLockedSynchronizers()).map(LockInfo::getClassName).sorted().forEach(locks::add);
        return info.getThreadState() + " " + locks;
    }

    synchronized void method(Inner inner, Runnable body) { blocks(inner, body); }

    static void blocks(Inner inner, Runnable body) {
        synchronized (OUTER) {
            synchronized (inner) { third(body); }
        }
    }

    static synchronized void third(Runnable body) {
        synchronized (INNERMOST) { body.run(); }
    }

    static Thread startUntil(Thread.State state, Runnable body) {
        Thread thread = new Thread(body);
        thread.start();
        while (thread.getState() != state) Thread.yield();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        Set<String> seen = new TreeSet<>();
        HeldLocks[] receivers = {new HeldLocks()};
        Inner[] inners = {new Inner()};
        for (int i = 0; i < 60_000; i++) {
            boolean looks = i % 500 == 0;
            receivers[0].method(inners[0], () -> { if (looks) seen.add(describe(Thread.currentThread())); });
        }
        sink = List.of(receivers, inners);
        System.out.println(seen);

        ReentrantLock old = new ReentrantLock();
        old.lock();
        System.gc();
        ReentrantReadWriteLock young = new ReentrantReadWriteLock();
        young.writeLock().lock();
        System.out.println(describe(Thread.currentThread()));
        old.unlock();
        young.writeLock().unlock();
        System.out.println(describe(Thread.currentThread()));

        Awaited awaited = new Awaited();
        Thread waiter = startUntil(Thread.State.WAITING, () -> {
            synchronized (OUTER) {
                synchronized (awaited) {
                    try { awaited.wait(); } catch (InterruptedException e) { return; }
                }
            }
        });
        System.out.println(describe(waiter));
        Thread blocked = startUntil(Thread.State.BLOCKED, () -> {
            synchronized (inners[0]) {
                synchronized (OUTER) { sink = null; }
            }
        });
        System.out.println(describe(blocked));
        ThreadInfo info = THREADS.getThreadInfo(blocked.getId());
        System.out.println("blocked " + (info.getBlockedCount() > 0) + " " + info.getBlockedTime() + " by the waiter " + (info.getLockOwnerId() == waiter.getId()));
        System.out.println("waited " + THREADS.getThreadInfo(waiter.getId()).getWaitedCount());
        waiter.interrupt();
        blocked.join();

        THREADS.setThreadContentionMonitoringEnabled(true);
        Thread timed;
        synchronized (OUTER) {
            timed = startUntil(Thread.State.BLOCKED, () -> { synchronized (OUTER) { sink = null; } });
            while (THREADS.getThreadInfo(timed.getId()).getBlockedTime() < 2) Thread.sleep(1);
            System.out.println("never waited " + THREADS.getThreadInfo(timed.getId()).getWaitedTime());
        }
        timed.join();
        System.out.println("ended " + THREADS.getThreadInfo(timed.getId()));
    }
}
