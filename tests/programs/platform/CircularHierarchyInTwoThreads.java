// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// vm: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import jdk.internal.org.objectweb.asm.ClassWriter;

/** Threads that each begin at another class of one cycle all get ClassCircularityError; a mere chain loads. */
public class CircularHierarchyInTwoThreads {
    static class Ring extends ClassLoader {
        final int size;
        final boolean isClosed;
        final CountDownLatch allInside;

        Ring(int size, boolean isClosed, int meeting) {
            this.size = size;
            this.isClosed = isClosed;
            allInside = new CountDownLatch(meeting);
        }

        @Override protected Class<?> findClass(String name) {
            allInside.countDown();
            try {
                allInside.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            int next = Integer.parseInt(name.substring(1)) + 1;
            ClassWriter out = new ClassWriter(0);
            out.visit(52, 1, name, null, next < size || isClosed ? "C" + next % size : "java/lang/Object", null);
            byte[] bytes = out.toByteArray();
            return defineClass(name, bytes, 0, bytes.length);
        }

        static { registerAsParallelCapable(); }
    }

    static class Serial extends Ring {
        Serial(int size) { super(size, true, 1); }
    }

    static void race(Ring loader) throws InterruptedException {
        var outcomes = new ConcurrentHashMap<String, String>();
        Thread[] threads = new Thread[loader.size];
        for (int i = 0; i < threads.length; i++) {
            String name = "C" + i;
            threads[i] = new Thread(() -> {
                try {
                    outcomes.put(name, Class.forName(name, false, loader).getSuperclass().getName());
                } catch (ClassNotFoundException | LinkageError e) {
                    outcomes.put(name, e.getClass().getName());
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(new java.util.TreeMap<>(outcomes));
    }

    public static void main(String[] args) throws InterruptedException {
        race(new Ring(1, true, 1));
        race(new Ring(2, true, 2));
        race(new Ring(3, true, 3));
        race(new Ring(3, false, 3));
        race(new Serial(2));
    }
}
