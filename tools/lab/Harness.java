package demilab;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;

/**
 * One process of the bench command: {@code Harness FILE time|floor CLASS METHOD LEAST_MS MOST_MS ARGUMENTS...}. The
 * standard output is what the first operation printed and returned. The answer goes to FILE, whose first line says what
 * the others are:
 *
 * <pre>
 * timed     nanoseconds an operation; milliseconds of warming up; "settled" or "unsettled"; the first result; the last
 * failed    why
 * </pre>
 *
 * It has no lambdas and no concatenation, whose linking would keep the compiler busy as timing starts.
 */
public final class Harness {
    /** The class that LoopWriter writes, in the package of the benchmarks. */
    static final String LOOPS = "DemiLabLoops";
    static final long PAGE_BYTES = 4096;
    static final long SLICE_NANOS = 10_000_000;
    /** Long beside a reading of the clock, and short enough that the loop's method is soon compiled whole. */
    static final long BATCH_NANOS = 50_000;
    /** A benchmark whose first results are all one is taken to have no state, and must give that result at the end. */
    static final int FIRST_RESULTS = 1000;

    public abstract static class Loop {
        protected static volatile int one = 1;
        protected static Object[] kept;

        /** The subject is the instance, or the arguments of main. */
        public abstract void aimAt(Object subject);
        /** Gives the sum of the results, or the last if they are objects. */
        public abstract Object run(int count) throws Throwable;
    }

    /** Stands before a standard stream, which only the first operation may write to. */
    static final class Gate extends FilterOutputStream {
        static volatile boolean isOpen = true;

        Gate(OutputStream stream) { super(stream); }

        @Override public void write(int value) throws IOException { if (isOpen) out.write(value); }
        @Override public void write(byte[] bytes, int start, int length) throws IOException {
            if (isOpen) out.write(bytes, start, length);
        }
    }

    static Method method;
    static Loop loop;

    /** Those that can be timed, in the order of their names. */
    static List<Method> methodsOf(Class<?> type) {
        TreeMap<String, Method> methods = new TreeMap<>();
        for (Method each : type.getDeclaredMethods()) {
            boolean isObjects = List.of("toString", "hashCode", "clone", "finalize").contains(each.getName());
            if (isObjects || each.isSynthetic() || Modifier.isPrivate(each.getModifiers())) continue;
            boolean isMain = each.getName().equals("main") && Modifier.isStatic(each.getModifiers())
                && Arrays.equals(each.getParameterTypes(), new Class<?>[] {String[].class});
            if (isMain) methods.put("main", each);
            if (each.getParameterCount() == 0) methods.putIfAbsent(each.getName(), each);
        }
        return new ArrayList<>(methods.values());
    }

    static void prepare(String kind, Class<?> type, String name, String[] arguments)
            throws ReflectiveOperationException {
        List<Method> methods = methodsOf(type);
        int index = 0;
        while (!(method = methods.get(index)).getName().equals(name)) index++;
        StringBuilder loopName = new StringBuilder(type.getName().substring(0, type.getName().lastIndexOf('.') + 1));
        loopName.append(LOOPS).append('$').append(kind).append(index);
        loop = (Loop) Class.forName(loopName.toString()).getConstructor().newInstance();
        if (kind.equals("floor")) return;

        Class.forName(type.getName());
        if (method.getParameterCount() > 0) loop.aimAt(arguments);
        if (Modifier.isStatic(method.getModifiers())) return;
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        loop.aimAt(constructor.newInstance());
    }

    /** Only what is the same in every process and every VM: no identity, no order of a set, no last digits. */
    static String describe(Object value) {
        if (value instanceof Double) return Float.toString(((Double) value).floatValue());
        if (value == null || value instanceof Boolean || value instanceof Character || value instanceof Enum)
            return String.valueOf(value);
        if (value instanceof Number || value instanceof CharSequence) {
            String text = value.toString().replace('\n', ' ');
            return text.length() <= 60 ? text : "text with the hash ".concat(Integer.toHexString(text.hashCode()));
        }
        if (value instanceof List) value = ((List<?>) value).toArray();
        if (!value.getClass().isArray()) return "an object";
        int hash = 0;
        for (int i = Array.getLength(value); i-- > 0;) {
            Object element = Array.get(value, i);
            boolean isNested = element instanceof List || element instanceof Object[];
            hash = 31 * hash + (isNested ? 1 : describe(element).hashCode());
        }
        return "elements with the hash ".concat(Integer.toHexString(hash));
    }

    static String runOnce() throws Throwable {
        Object result = loop.run(1);
        String returned = method.getName().concat(" returned");
        return method.getReturnType() == void.class ? returned : String.join(" ", returned, describe(result));
    }

    static long residentBytes() throws IOException {
        try (InputStream file = new FileInputStream("/proc/self/statm")) {
            return PAGE_BYTES * Long.parseLong(new String(file.readNBytes(100), "UTF-8").split(" ")[1]);
        }
    }

    static SteadyState measure(long leastNanos, long mostNanos) throws Throwable {
        SteadyState series = new SteadyState();
        int batch = 1;
        for (long total = 0; total < mostNanos || series.slices.size() < SteadyState.FEWEST_SLICES;) {
            long start = System.nanoTime(), now = start, operations = 0;
            double bestPace = Double.MAX_VALUE;
            while (now - start < SLICE_NANOS) {
                long before = now;
                loop.run(batch);
                now = System.nanoTime();
                operations += batch;
                bestPace = Math.min(bestPace, (double) (now - before) / batch);
                if (now - before < BATCH_NANOS && batch < 1 << 24) batch *= 2;
            }
            series.slices.add(new SteadyState.Slice(now - start, operations, bestPace, residentBytes()));
            total += now - start;
            if (total >= leastNanos && series.isTimeToLook() && series.isSettled()) break;
        }
        return series;
    }

    static String time(long leastNanos, long mostNanos) throws Throwable {
        long start = System.nanoTime();
        String first = runOnce();
        System.out.println(first);
        Gate.isOpen = false;
        boolean hasNoState = method.getReturnType() != void.class;
        for (int i = 1; hasNoState && i < FIRST_RESULTS && (i < 2 || System.nanoTime() - start < 2 * SLICE_NANOS); i++)
            hasNoState = runOnce().equals(first);
        long checking = System.nanoTime() - start;

        SteadyState series = measure(leastNanos, mostNanos);
        String last = hasNoState ? runOnce() : first;
        return String.join("\n", "timed", Double.toString(series.nanosPerOperation()),
            Double.toString((checking + series.warmUpNanos()) / 1e6),
            series.isSettled() ? "settled" : "unsettled", first, last);
    }

    static String answer(String[] args) throws Throwable {
        System.setOut(new PrintStream(new Gate(System.out), true, "UTF-8"));
        System.setErr(new PrintStream(new Gate(System.err), true, "UTF-8"));
        Class<?> type = Class.forName(args[2], false, Harness.class.getClassLoader());
        prepare(args[1], type, args[3], Arrays.copyOfRange(args, 6, args.length));
        return time(Long.parseLong(args[4]) * 1_000_000, Long.parseLong(args[5]) * 1_000_000);
    }

    /** The exception, and the innermost place in the user's code. */
    static String describeFailure(Throwable thrown) {
        boolean isWrapper =
            thrown instanceof InvocationTargetException || thrown instanceof ExceptionInInitializerError;
        if (isWrapper && thrown.getCause() != null) thrown = thrown.getCause();
        StringBuilder text = new StringBuilder(thrown.toString().replace('\n', ' '));
        for (StackTraceElement frame : thrown.getStackTrace()) {
            boolean isOurs = frame.getClassName().startsWith("demilab.") || frame.getClassName().contains(LOOPS);
            if (frame.getModuleName() == null && !isOurs) return text.append(" at ").append(frame).toString();
        }
        if (thrown instanceof NoSuchMethodException || thrown instanceof InstantiationException)
            return "a method that is not static needs a concrete class with a constructor that takes nothing";
        return text.toString();
    }

    public static void main(String[] args) throws IOException {
        String answer;
        try {
            answer = answer(args);
        } catch (Throwable thrown) {
            answer = "failed\n".concat(describeFailure(thrown));
        }
        try (OutputStream file = new FileOutputStream(args[0])) {
            file.write(answer.getBytes("UTF-8"));
        }
        // The benchmark may have left threads.
        System.exit(0);
    }
}
