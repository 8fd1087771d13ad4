import java.lang.reflect.Array;
import java.security.*;
import java.util.*;
import java.util.zip.Inflater;

/** Natives that need a frame, called from hot code: their arguments, results, exceptions and views of the stack. */
@SuppressWarnings("removal")
public class NativesFromCompiledCode {
    static final ProtectionDomain[] NOTHING_ALLOWED = {new ProtectionDomain(null, new Permissions())};
    static final Map<String, Integer> seen = new TreeMap<>();

    static void note(String what) { seen.merge(what, 1, Integer::sum); }

    static double wideArguments(int i, double[] doubles, long[] longs, float[] floats) {
        Array.setDouble(doubles, 1, i * 0.5);
        Array.setLong(longs, 1, (long) i << 33);
        Array.setFloat(floats, 1, i);
        return Array.getDouble(doubles, 1) + Array.getLong(longs, 1) + Array.getFloat(floats, 1) + Array.getLength(longs);
    }

    static void throwing(int i, Object array) {
        Object kept = new int[] {i};
        try {
            Array.get(array, i % 1000 == 999 ? 5 : Array.getLength(array) - 1);
        } catch (RuntimeException e) {
            note(e.getClass().getName() + " in " + e.getStackTrace()[0].getMethodName() + " " + (((int[]) kept)[0] == i));
        }
    }

    /** The context is new, and nothing but the walk of the stack ever reads it. */
    static void privileged(int i) {
        DomainCombiner combiner = (current, assigned) -> assigned;
        PrivilegedAction<Boolean> hasCombiner = () -> AccessController.getContext().getDomainCombiner() == combiner;
        var context = new AccessControlContext(new AccessControlContext(NOTHING_ALLOWED), combiner);
        note("combiner " + AccessController.doPrivileged(hasCombiner, context));
        note("combiner, cut off " + AccessController.doPrivileged(
            (PrivilegedAction<Boolean>) () -> AccessController.doPrivileged(hasCombiner), context));
        if (i % 500 != 499) return;
        try {
            AccessController.doPrivileged((PrivilegedExceptionAction<Void>) () -> { throw new java.io.IOException(); });
        } catch (PrivilegedActionException e) {
            note("wrapped " + e.getCause());
        }
    }

    public static void main(String[] args) {
        Inflater inflater = new Inflater();
        double sum = 0;
        for (int i = 0; i < 8000; i++) {
            sum += wideArguments(i, new double[2], new long[2], new float[2]) + inflater.getAdler();
            throwing(i, i < 6000 || i % 100 > 1 ? new long[2] : i % 100 == 0 ? null : "no array");
            privileged(i);
            synchronized (seen) {
                note("holds " + Thread.holdsLock(seen) + " " + Thread.holdsLock(inflater));
            }
        }
        System.out.println(sum);
        seen.forEach((what, count) -> System.out.println(what + ": " + count));
    }
}
