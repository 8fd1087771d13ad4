import java.io.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

/**
 * Threads load plug-ins that pass through everything that the VM keeps about a class, and drop them. New classes take
 * the places of dead ones, so whatever still named a dead one would now give a wrong sum.
 */
public class EveryTableForgets {
    public abstract static class Base {
        public abstract int kind();
        public int inherited() { return 7; }
    }

    public interface Shared {
        int value(int x);
        default int twice(int x) { return 2 * value(x); }
    }

    public static class Plugin extends Base implements Shared, IntSupplier {
        record Pair(int left, String right) {}

        interface Own { int own(); }

        static class Sub extends Plugin implements Own {
            Sub(int seed) { super(seed); }
            @Override public int kind() { return 2; }
            public int own() { return seed; }
        }

        static class Broken { static final int VALUE = Integer.parseInt("x"); }

        final int seed;

        public Plugin(int seed) { this.seed = seed; }
        public int kind() { return 1; }
        public int value(int x) { return x + seed; }
        public static int negate(int x) { return -x; }

        public int getAsInt() {
            Own own = new Sub(seed);
            IntUnaryOperator lambda = x -> x ^ own.own();
            int total = 0;
            for (int i = 0; i < 40; i++) total += lambda.applyAsInt(i) + new Pair(i, "n" + i).hashCode() + drive((Sub) own, 3);
            try {
                total += Broken.VALUE;
            } catch (ExceptionInInitializerError e) {
                total += e.getStackTrace()[0].getMethodName().length();
            }
            Plugin[][] grid = new Sub[2][2];
            return total + (grid[1] instanceof Own[] ? 1 : 0);
        }
    }

    static class Loader extends ClassLoader {
        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("EveryTableForgets$Plugin")) return super.loadClass(name, resolve);
            Class<?> known = findLoadedClass(name);
            if (known != null) return known;
            try (InputStream file = getResourceAsStream(name + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    public static <T extends Base & Shared> int drive(T plugin, int count) {
        int total = 0;
        for (int i = 0; i < count; i++) total += plugin.kind() + plugin.inherited() + plugin.twice(i);
        return total;
    }

    static final List<WeakReference<ClassLoader>> LOADERS = Collections.synchronizedList(new ArrayList<>());

    @SuppressWarnings("unchecked")
    static <T extends Base & Shared> long round(int seed) throws Throwable {
        Loader loader = new Loader();
        LOADERS.add(new WeakReference<>(loader));
        Class<?> type = loader.loadClass("EveryTableForgets$Plugin");
        T plugin = (T) type.getConstructor(int.class).newInstance(seed);
        long total = drive(plugin, 300) + ((IntSupplier) plugin).getAsInt();
        Method value = type.getMethod("value", int.class);
        for (int i = 0; i < 20; i++) total += (int) value.invoke(plugin, i);
        MethodHandle negate = MethodHandles.publicLookup().unreflect(type.getMethod("negate", int.class));
        for (int i = 0; i < 150; i++) total += (int) negate.invokeExact(i);
        Shared proxy = (Shared) Proxy.newProxyInstance(loader, new Class<?>[] {Shared.class}, (self, method, arguments) -> seed);
        return total + proxy.value(0);
    }

    public static void main(String[] args) throws Exception {
        long[] totals = new long[3];
        List<Thread> threads = new ArrayList<>();
        for (int number = 0; number < totals.length; number++) {
            int own = number;
            threads.add(new Thread(() -> {
                try {
                    for (int i = 0; i < 25; i++) {
                        totals[own] = totals[own] * 31 + round(100 * own + i);
                        if (i % 3 == own) System.gc();
                    }
                } catch (Throwable e) {
                    e.printStackTrace(System.out);
                }
            }));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
        System.out.println(Arrays.toString(totals));
        // Reflection and method handles hold classes softly.
        try {
            System.out.println(new long[Integer.MAX_VALUE - 8].length);
        } catch (OutOfMemoryError expected) {
            for (int i = 0; i < 100 && LOADERS.stream().anyMatch(each -> each.get() != null); i++) {
                System.gc();
                Thread.sleep(10);
            }
        }
        System.out.println("most are gone: " + (LOADERS.stream().filter(each -> each.get() != null).count() < 10));
    }
}
