// vm: -Xmx48m
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;

/** Frames that are entered, left or deoptimized in states that ordinary code seldom has. */
public class UnusualFrames {
    /** The loop runs with operands on the stack, an object that is not yet constructed among them. */
    static long loopInExpression(int kind, int count) {
        return 7L + new StringBuilder(switch (kind) {
            case 0 -> {
                double sum = 0;
                for (int i = 0; i < count; i++) sum += i == count - 3 ? Math.sqrt(i) : i % 5;
                yield "" + sum;
            }
            default -> "none";
        }).toString().hashCode();
    }

    static synchronized long lockedLoops(Object inner, int count) {
        long sum = 0;
        for (int outer = 0; outer < 3; outer++) {
            synchronized (inner) {
                for (int i = 0; i < count; i++) sum += outer == 2 && i == 5 ? String.valueOf(i).length() : i;
                if (!Thread.holdsLock(inner) || !Thread.holdsLock(UnusualFrames.class)) return -1;
            }
        }
        return sum;
    }

    static int grid(int rows, int columns) {
        try {
            return new long[rows][columns][2].length;
        } catch (OutOfMemoryError full) {
            return -rows;
        }
    }

    static int loopInHandler(int[] none, int count) {
        try {
            return none.length;
        } catch (NullPointerException expected) {
            int sum = 0;
            do sum += count & 3; while (--count > 0);
            return sum;
        }
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static int viaSite() throws Throwable { return (int) INVOKER.invokeExact(); }

    static double mix(byte a, double b, char c, float d, long e, Object f, short g, double h, boolean i, int j, long k) {
        return a + b + c + d + e + f.hashCode() + g + h + (i ? 1 : 0) + j + k;
    }

    static double viaHandle(MethodHandle handle, int i) throws Throwable {
        return (double) handle.invokeExact((byte) i, 0.5, (char) -i, 1.5f, -1L << 33, (Object) "x", (short) i, 2.0, i % 2 == 0, -i, 9L);
    }

    static final MethodHandle LENGTH, TO_TEXT;
    static {
        try {
            LENGTH = MethodHandles.lookup().findVirtual(CharSequence.class, "length", MethodType.methodType(int.class));
            TO_TEXT = MethodHandles.lookup().findVirtual(Object.class, "toString", MethodType.methodType(String.class));
        } catch (ReflectiveOperationException error) {
            throw new AssertionError(error);
        }
    }

    static int viaConstants(CharSequence text) throws Throwable {
        try {
            return (int) LENGTH.invokeExact(text) + ((String) TO_TEXT.invokeExact((Object) text)).hashCode();
        } catch (NullPointerException none) {
            return -1;
        }
    }

    public static void main(String[] args) throws Throwable {
        System.out.println(loopInExpression(0, 60_000) + " " + lockedLoops(new Object(), 60_000));
        System.out.println(Thread.holdsLock(UnusualFrames.class) + " " + loopInHandler(null, 60_000));
        MethodHandle mix = MethodHandles.lookup().findStatic(UnusualFrames.class, "mix", MethodType.methodType(double.class,
            byte.class, double.class, char.class, float.class, long.class, Object.class, short.class, double.class,
            boolean.class, int.class, long.class));
        CharSequence[] texts = {"one", new StringBuilder("three"), new StringBuffer("xy"), null};
        long sum = 0;
        for (int i = 0; i < 6000; i++) {
            if (i == 5000) SITE.setTarget(MethodHandles.constant(int.class, 1000));
            sum += grid(i == 5900 ? 1 << 30 : 2, 2) + viaSite() + (long) viaHandle(mix, i);
            sum += viaConstants(texts[i < 5500 ? 0 : i % texts.length]);
        }
        System.out.println(sum);
    }
}
