package demilab;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;

/**
 * One process of the bench command: {@code Harness FILE list CLASS}, or
 * {@code Harness FILE time|floor CLASS METHOD LEAST_MS MOST_MS ARGUMENTS...}. The standard output is what the first
 * operation printed and returned. The answer goes to FILE, whose first line says what the others are:
 *
 * <pre>
 * methods   a line for each that can be timed: its name and "public", "private", "other" or "main"
 * timed     nanoseconds an operation; milliseconds of warming up; "settled" or "unsettled"; the first result; the last
 * failed    why
 * </pre>
 *
 * It has no lambdas and no concatenation, whose linking would keep the compiler busy as timing starts.
 */
final class Harness {
    static final long PAGE_BYTES = 4096;
    static final long SLICE_NANOS = 10_000_000;
    /** Long beside a reading of the clock, and short enough that the loop's method is soon compiled whole. */
    static final long BATCH_NANOS = 50_000;
    /** A benchmark whose first results are all one is taken to have no state, and must give that result at the end. */
    static final int FIRST_RESULTS = 1000;

    /** A constant handle is compiled as a plain call. It takes the subject, and gives a long or an Object. */
    static final class Loop {
        static final MethodHandle OPERATION = operation;
        /** The instance, or main's arguments. To read it forbids keeping a field's value from one call to the next. */
        static volatile Object subject;
        static volatile int zero;
        static Object[] kept;
        static long sum;

        static void sumUp(int count) throws Throwable {
            long total = 0;
            for (int i = 0; i < count; i++) total += (long) OPERATION.invokeExact(subject);
            sum = total;
        }

        /** Any result may be the only one in its element, so each must be built. A young array has a cheap barrier. */
        static void keep(int count) throws Throwable {
            Object[] results = kept = new Object[1];
            for (int i = 0; i < count; i++) results[zero] = (Object) OPERATION.invokeExact(subject);
        }
    }

    /** The benchmarks that do nothing. */
    static final class Floor {
        long number() { return 0; }
        Object object() { return this; }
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

    static MethodHandle operation;
    static Method method;

    static TreeMap<String, Method> methodsOf(Class<?> type) {
        TreeMap<String, Method> methods = new TreeMap<>();
        for (Method each : type.getDeclaredMethods()) {
            boolean isMain = each.getName().equals("main") && Modifier.isStatic(each.getModifiers())
                && Arrays.equals(each.getParameterTypes(), new Class<?>[] {String[].class});
            boolean isObjects = List.of("toString", "hashCode", "clone", "finalize").contains(each.getName());
            if (isMain) methods.put("main", each);
            if (each.getParameterCount() == 0 && !each.isSynthetic() && !isObjects) methods.putIfAbsent(each.getName(), each);
        }
        return methods;
    }

    static String list(Class<?> type) {
        StringBuilder answer = new StringBuilder("methods");
        for (Method each : methodsOf(type).values()) {
            int modifiers = each.getModifiers();
            answer.append('\n').append(each.getName()).append(each.getParameterCount() > 0 ? " main"
                : Modifier.isPublic(modifiers) ? " public" : Modifier.isPrivate(modifiers) ? " private" : " other");
        }
        return answer.toString();
    }

    static boolean returnsFraction() { return method.getReturnType() == double.class || method.getReturnType() == float.class; }

    static void prepare(String[] arguments) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        method.setAccessible(true);
        MethodHandle handle = lookup.unreflect(method).asFixedArity();
        if (handle.type().parameterCount() == 0) handle = MethodHandles.dropArguments(handle, 0, Object.class);
        if (returnsFraction()) {
            handle = MethodHandles.filterReturnValue(handle.asType(handle.type().changeReturnType(double.class)),
                lookup.findStatic(Double.class, "doubleToRawLongBits", MethodType.methodType(long.class, double.class)));
        }
        Class<?> result = method.getReturnType().isPrimitive() ? long.class : Object.class;
        operation = MethodHandles.explicitCastArguments(handle, MethodType.methodType(result, Object.class));

        Class<?> type = method.getDeclaringClass();
        Class.forName(type.getName());
        Loop.subject = arguments;
        if (Modifier.isStatic(method.getModifiers())) return;
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        Loop.subject = constructor.newInstance();
    }

    static void run(boolean isPrimitive, int count) throws Throwable {
        if (isPrimitive) Loop.sumUp(count);
        else Loop.keep(count);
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
        Class<?> type = method.getReturnType();
        run(type.isPrimitive(), 1);
        Object result = !type.isPrimitive() ? Loop.kept[0]
            : type == boolean.class ? (Object) (Loop.sum != 0)
            : returnsFraction() ? (Object) Double.longBitsToDouble(Loop.sum) : (Object) Loop.sum;
        return method.getName().concat(type == void.class ? " returned" : " returned ".concat(describe(result)));
    }

    static long residentBytes() throws IOException {
        try (InputStream file = new FileInputStream("/proc/self/statm")) {
            return PAGE_BYTES * Long.parseLong(new String(file.readNBytes(100), "UTF-8").split(" ")[1]);
        }
    }

    static SteadyState measure(long leastNanos, long mostNanos) throws Throwable {
        boolean isPrimitive = method.getReturnType().isPrimitive();
        SteadyState series = new SteadyState();
        int batch = 1;
        for (long total = 0; total < mostNanos || series.slices.size() < SteadyState.FEWEST_SLICES;) {
            long start = System.nanoTime(), now = start, operations = 0;
            double bestPace = Double.MAX_VALUE;
            while (now - start < SLICE_NANOS) {
                long before = now;
                run(isPrimitive, batch);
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

    static String time(String[] arguments, long leastNanos, long mostNanos) throws Throwable {
        System.setOut(new PrintStream(new Gate(System.out), true, "UTF-8"));
        System.setErr(new PrintStream(new Gate(System.err), true, "UTF-8"));
        prepare(arguments);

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
            Double.toString((checking + series.warmUpNanos()) / 1e6), series.isSettled() ? "settled" : "unsettled", first, last);
    }

    static String answer(String[] args) throws Throwable {
        Class<?> type = Class.forName(args[2], false, Harness.class.getClassLoader());
        if (args[1].equals("list")) return list(type);
        method = methodsOf(type).get(args[3]);
        if (args[1].equals("floor")) method = Floor.class.getDeclaredMethod(method.getReturnType().isPrimitive() ? "number" : "object");
        return time(Arrays.copyOfRange(args, 6, args.length), Long.parseLong(args[4]) * 1_000_000, Long.parseLong(args[5]) * 1_000_000);
    }

    /** The exception, and the innermost place in the user's code. */
    static String describeFailure(Throwable thrown) {
        boolean isWrapper = thrown instanceof InvocationTargetException || thrown instanceof ExceptionInInitializerError;
        if (isWrapper && thrown.getCause() != null) thrown = thrown.getCause();
        StringBuilder text = new StringBuilder(thrown.toString().replace('\n', ' '));
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getModuleName() == null && !frame.getClassName().startsWith("demilab."))
                return text.append(" at ").append(frame).toString();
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
