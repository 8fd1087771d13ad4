// needs: 21
// vm: --enable-preview --enable-native-access=ALL-UNNAMED -Xmx32m
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.util.*;

/** Downcalls to upcalls: every place that C has for a value, and what can happen to a compiled caller meanwhile. */
public class ForeignRoundTrips {
    static final Linker LINKER = Linker.nativeLinker();

    static MemorySegment stub(MethodHandle target, FunctionDescriptor type, Arena arena) { return LINKER.upcallStub(target, type, arena); }

    static MethodHandle own(String name, FunctionDescriptor type) {
        try {
            return MethodHandles.lookup().findStatic(ForeignRoundTrips.class, name, type.toMethodType());
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static final MemoryLayout[] LAYOUTS = {
        JAVA_BYTE, JAVA_SHORT, JAVA_INT, JAVA_LONG, JAVA_FLOAT, JAVA_DOUBLE, JAVA_DOUBLE,
        MemoryLayout.structLayout(JAVA_BYTE, JAVA_BYTE, JAVA_BYTE), MemoryLayout.structLayout(JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT),
        MemoryLayout.structLayout(JAVA_LONG, JAVA_DOUBLE), MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG),
        MemoryLayout.structLayout(JAVA_INT, JAVA_FLOAT, JAVA_INT), MemoryLayout.structLayout(MemoryLayout.sequenceLayout(5, JAVA_INT))};

    static Object any(MemoryLayout layout, Random random) {
        if (layout == JAVA_BYTE) return (byte) random.nextInt();
        if (layout == JAVA_SHORT) return (short) random.nextInt();
        if (layout == JAVA_INT) return random.nextInt();
        if (layout == JAVA_LONG) return random.nextLong();
        if (layout == JAVA_FLOAT) return random.nextFloat();
        if (layout == JAVA_DOUBLE) return random.nextDouble();
        MemorySegment struct = Arena.global().allocate(layout);
        for (long i = 0; i < struct.byteSize(); i++) struct.set(JAVA_BYTE, i, (byte) random.nextInt(100));
        return struct;
    }

    static String show(Object value) { return value instanceof MemorySegment s ? Arrays.toString(s.toArray(JAVA_BYTE)) : value.toString(); }

    static List<String> received;

    static Object receive(Object result, Object[] arguments) {
        received = Arrays.stream(arguments).map(ForeignRoundTrips::show).toList();
        return result;
    }

    static void signatures() throws Throwable {
        Random random = new Random(1);
        MethodHandle receive = MethodHandles.lookup().findStatic(ForeignRoundTrips.class, "receive",
                MethodType.methodType(Object.class, Object.class, Object[].class));
        for (MemoryLayout resultLayout : LAYOUTS) {
            MemoryLayout[] layouts = random.ints(random.nextInt(8, 24), 0, LAYOUTS.length).mapToObj(i -> LAYOUTS[i]).toArray(MemoryLayout[]::new);
            FunctionDescriptor type = FunctionDescriptor.of(resultLayout, layouts);
            Object result = any(resultLayout, random);
            List<Object> arguments = Arrays.stream(layouts).map(each -> any(each, random)).toList();
            try (Arena arena = Arena.ofConfined()) {
                MethodHandle target = receive.bindTo(result).asCollector(Object[].class, layouts.length).asType(type.toMethodType());
                MethodHandle call = LINKER.downcallHandle(stub(target, type, arena), type);
                Object returned = (resultLayout instanceof GroupLayout ? call.bindTo(arena) : call).invokeWithArguments(arguments);
                System.out.println(layouts.length + " arguments: " + received.equals(arguments.stream().map(ForeignRoundTrips::show).toList())
                        + ", result: " + show(returned).equals(show(result)));
            }
        }
    }

    static class Shape { int sides() { return 3; } }
    static class Square extends Shape { int sides() { return 4; } }

    static Shape shape = new Shape();
    static final int ROUNDS = 60_000;
    static final FunctionDescriptor STEP_TYPE = FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_DOUBLE);
    static final MethodHandle STEP = LINKER.downcallHandle(stub(own("step", STEP_TYPE), STEP_TYPE, Arena.global()), STEP_TYPE);

    static Shape newSquare() throws ReflectiveOperationException {
        return (Shape) Class.forName("ForeignRoundTrips$Square").getDeclaredConstructor().newInstance();
    }

    // It moves the caller's objects, calls down again, and at last invalidates the caller's code.
    static int step(int round, double depth) {
        try {
            if (round % 20_000 == 19_999) System.gc();
            if (round == ROUNDS - 10 && depth == 0) shape = newSquare();
            return round % 1000 == 0 && depth < 5 ? (int) STEP.invokeExact(round, depth + 1) - 1 : -round;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static long caller(int round) throws Throwable {
        int[] young = {round};
        litter = young;
        return (long) (int) STEP.invokeExact(round, 0.0) * shape.sides() + young[0];
    }

    static Object litter;
    static volatile String visitor;

    static MemorySegment visit(MemorySegment argument) {
        System.gc();
        visitor = "daemon " + Thread.currentThread().isDaemon() + ", argument " + argument.address();
        litter = Thread.currentThread();
        return MemorySegment.ofAddress(argument.address() + 1);
    }

    static MethodHandle c(String name, FunctionDescriptor type) { return LINKER.downcallHandle(LINKER.defaultLookup().find(name).orElseThrow(), type); }

    static void unknownThread() throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            FunctionDescriptor type = FunctionDescriptor.of(ADDRESS, ADDRESS);
            MemorySegment word = arena.allocate(8, 8);
            c("pthread_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, JAVA_LONG))
                    .invoke(word, MemorySegment.NULL, stub(own("visit", type), type, arena), 41L);
            c("pthread_join", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS)).invoke(word.get(JAVA_LONG, 0), word);
            System.out.println(visitor + ", result " + word.get(JAVA_LONG, 0) + ", alive " + ((Thread) litter).isAlive());
        }
    }

    static final MethodHandle LABS = c("labs", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    static final MethodHandle FABSF = c("fabsf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT));
    static volatile boolean isCollecting = true;

    static void collectionsElsewhere() throws Throwable {
        Thread collector = new Thread(() -> {
            for (int i = 0; i < 60_000; i++) litter = new byte[4000];
            isCollecting = false;
        });
        int wrong = 0;
        for (int i = 0; i < 100_000 || isCollecting; i++) {
            if (i == 50_000) collector.start();
            long[] young = {i};
            litter = young;
            if ((long) LABS.invokeExact((long) -i) != young[0] || (float) FABSF.invokeExact(-1.5f) != 1.5f) wrong++;
        }
        System.out.println("wrong during collections: " + wrong);
    }

    public static void main(String[] args) throws Throwable {
        signatures();
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) sum += caller(round);
        System.out.println("nested: " + sum);
        unknownThread();
        collectionsElsewhere();
    }
}
