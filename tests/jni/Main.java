import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** Prints what natives.cpp gets from each part of the JNI. */
public class Main {
    interface Named {
        default String name() { return "default"; }
    }

    static class Base implements Named {
        byte small = -3;
        double real;
        static long counter = 1L << 40;

        Base(double real) { this.real = real; }

        @Override public String name() { return "base"; }
    }

    static class Derived extends Base {
        Derived() { super(0.5); }

        @Override public String name() { return "derived"; }
    }

    static String mixed(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o) {
        return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + o;
    }

    static void collect() { System.gc(); }

    static String threadName() { return Thread.currentThread().getName() + " " + Thread.currentThread().isDaemon(); }

    static native double spill(byte a, float b, short c, double d, char e, float f, int g, double h, long i, float j,
            boolean k, double l, int[] m, float n, long o, double p, float q, double r);
    static native byte narrow(int value);
    static native float over_loaded(float value);
    static native int over_loaded(String[] values);
    static native int größe();
    static native int registered();
    static native void missing(int value);
    static native String[] calls(Base receiver);
    static native Base fields();
    static native int[] arrays(int[] values);
    static native Object[] strings(String text);
    static native Object[] copies(String text);
    static native int references(Object kept);
    static native boolean letsGoOf(Object argument);
    static native void fail(int how);
    static native Object reflect(Method method, Field field);
    static native ByteBuffer buffer(ByteBuffer direct);
    static native String attach();
    synchronized native boolean locks(Object other);

    /** What the functions that came after Java 17 give, where there are any. */
    static native long additions(Object thread, String text);

    static void show(Callable<Object> step) {
        try {
            System.out.println(Arrays.deepToString(new Object[] {step.call()}));
        } catch (Throwable thrown) {
            System.out.println(thrown);
        }
    }

    public static void main(String[] args) {
        System.loadLibrary("natives");
        show(() -> spill((byte) -1, 2, (short) -3, 4, '\uffff', 6, -7, 8, 1L << 33, 10, true, 12, new int[13], 14, -15, 16, 17, 18));
        show(() -> narrow(0x1ff) + " " + over_loaded(1.5f) + " " + over_loaded(new String[3]) + " " + größe() + " " + registered());
        show(() -> { missing(1); return null; });
        show(() -> calls(new Derived()));
        show(() -> { Base made = fields(); return made.small + " " + made.real + " " + Base.counter; });
        show(() -> { int[] values = {1, 2, 3, 4}; return new Object[] {arrays(values), values}; });
        show(() -> strings("aé\0€😀"));
        for (String unit : new String[] {"abc", "abé", "ab€"}) show(() -> Arrays.hashCode(copies(unit.repeat(800_000))));
        show(() -> references(new Object()));
        show(() -> letsGoOf(new Object()));
        for (int how = 0; how < 7; how++) {
            int chosen = how;
            show(() -> { fail(chosen); return "nothing thrown"; });
        }
        show(() -> reflect(Base.class.getMethod("name"), Base.class.getDeclaredField("real")));
        show(() -> buffer(ByteBuffer.allocateDirect(9).put(5, (byte) 77)).get(0));
        show(() -> additions(Thread.currentThread(), "a\u00e9\0"));
        show(Main::attach);
        show(() -> new Main().locks(new Object()));
        show(() -> { System.loadLibrary("natives"); System.load("/absent/libnatives.so"); return null; });
    }
}
