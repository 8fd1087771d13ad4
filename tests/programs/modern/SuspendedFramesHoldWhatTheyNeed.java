// needs: 21
// vm: -Djdk.trackAllThreads=false -Djdk.virtualThreadScheduler.parallelism=2
import java.lang.ref.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.*;

/** A suspended frame keeps its class and its objects alive, until it returns or its thread becomes unreachable. */
public class SuspendedFramesHoldWhatTheyNeed {
    /** While it pauses, only its frame refers to its class. */
    public static class Guest implements Function<Runnable, Runnable> {
        private static final long[] TABLE = {3, 5, 7, 11};

        static long work(Runnable pause, int i) {
            pause.run();
            return TABLE[i & 3] * i;
        }

        @Override public Runnable apply(Runnable pause) {
            long sum = 0;
            for (int i = 0; i < 30_000; i++) sum += work(pause, i);
            System.out.println("sum " + sum);
            return null;
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(String name) throws Exception {
            try (var in = SuspendedFramesHoldWhatTheyNeed.class.getResourceAsStream(name + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            }
        }
    }

    static volatile Reference<Object> watched;
    static volatile boolean released;
    static int pauses;

    @SuppressWarnings("unchecked")
    static Function<Runnable, Runnable> newGuest() {
        try {
            Loader loader = new Loader();
            watched = new WeakReference<>(loader);
            return (Function<Runnable, Runnable>) loader.define("SuspendedFramesHoldWhatTheyNeed$Guest").getConstructor().newInstance();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    static void pause() {
        if (++pauses % 100 == 0) Thread.yield();
        while (pauses == 29_000 && !released) LockSupport.park();
    }

    static Thread parked(Runnable task) throws InterruptedException {
        released = false;
        Thread thread = Thread.startVirtualThread(task);
        while (!(thread.getState() == Thread.State.WAITING && thread.toString().endsWith("/waiting"))) Thread.sleep(1);
        return thread;
    }

    static boolean isAlive() {
        System.gc();
        return watched.get() != null;
    }

    static void awaitDeath(String what) throws InterruptedException {
        while (isAlive()) Thread.sleep(5);
        System.out.println(what + " is gone");
    }

    static void holdAnObject() {
        int[] mine = {42};
        watched = new WeakReference<>(mine);
        while (!released) LockSupport.park();
        System.out.println(mine[0]);
    }

    public static void main(String[] args) throws Exception {
        Thread thread = parked(() -> newGuest().apply(SuspendedFramesHoldWhatTheyNeed::pause));
        System.out.println("the class stays: " + isAlive() + " " + isAlive());
        released = true;
        LockSupport.unpark(thread);
        thread.join();
        awaitDeath("the class");

        thread = parked(SuspendedFramesHoldWhatTheyNeed::holdAnObject);
        System.out.println("the object stays: " + isAlive() + " " + thread.isAlive());
        thread = null;
        awaitDeath("the object");
    }
}
