// until: 17
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;

/** Thread.stop ends whatever a thread does and frees its monitors, and a suspended thread stands still. */
@SuppressWarnings({"deprecation", "removal"})
public class StopAndSuspend {
    interface Body { void run() throws Exception; }

    static final Object LOCK = new Object();
    static volatile long turns;

    static void spin() { while (true) turns++; }

    static void stop(String name, Thread.State state, Body body) throws Exception {
        turns = 0;
        Thread thread = new Thread(() -> {
            try {
                synchronized (LOCK) { body.run(); }
                System.out.println(name + " returned");
            } catch (Throwable e) {
                System.out.println(name + " " + e + " " + Thread.holdsLock(LOCK));
            }
        });
        thread.start();
        while (thread.getState() != state || (state == Thread.State.RUNNABLE && turns < 200_000)) Thread.yield();
        thread.stop();
        thread.join();
    }

    static boolean isSuspended(Thread thread) { return ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId()).isSuspended(); }

    public static void main(String[] args) throws Exception {
        stop("loop", Thread.State.RUNNABLE, StopAndSuspend::spin);
        stop("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(1_000_000));
        stop("wait", Thread.State.WAITING, LOCK::wait);
        stop("park", Thread.State.WAITING, () -> { while (true) LockSupport.park(); });

        Thread unborn = new Thread(() -> System.out.println("ran"));
        unborn.stop();
        unborn.start();
        unborn.join();

        Thread spinner = new Thread(StopAndSuspend::spin);
        spinner.start();
        int moved = 0;
        for (int i = 0; i < 20; i++) {
            for (long before = turns; turns == before;) Thread.yield();
            spinner.suspend();
            long before = turns;
            if (i == 0) System.gc();
            Thread.sleep(1);
            if (turns != before) moved++;
            spinner.resume();
        }
        spinner.suspend();
        System.out.println("moved " + moved + ", suspended " + isSuspended(spinner));
        spinner.stop();
        spinner.join();

        Thread self = new Thread(() -> {
            Thread.currentThread().suspend();
            System.out.println("resumed");
        });
        self.start();
        while (!isSuspended(self)) Thread.yield();
        System.out.println("resuming");
        self.resume();
        self.join();
        System.out.println("threads " + Thread.activeCount());
    }
}
