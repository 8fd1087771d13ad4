// needs: 25
// vm: --enable-native-access=ALL-UNNAMED -Xmx32m
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/** Critical calls, whose pointers and captured errno may lie in objects that move between the calls. */
public class CriticalDowncalls {
    static MethodHandle c(String name, FunctionDescriptor type, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(Linker.nativeLinker().defaultLookup().findOrThrow(name), type, options);
    }

    static final Linker.Option ON_HEAP = Linker.Option.critical(true);
    static final MethodHandle ABS = c("abs", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.critical(false));
    static final MethodHandle LDEXP = c("ldexp", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE, JAVA_INT), Linker.Option.critical(false));
    static final MethodHandle BZERO = c("bzero", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG), Linker.Option.critical(false));
    static final MethodHandle MEMCPY = c("memcpy", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG), ON_HEAP);
    static final MethodHandle CLOSE = c("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), ON_HEAP, Linker.Option.captureCallState("errno"));
    static final MethodHandle SNPRINTF = c("snprintf",
            FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_DOUBLE, ADDRESS),
            ON_HEAP, Linker.Option.firstVariadicArg(3));
    static byte[] litter;

    static MemorySegment text(String s) { return MemorySegment.ofArray((s + "\0").getBytes()); }

    static long round(int i, MemorySegment outside) throws Throwable {
        litter = new byte[500];
        int[] from = {i, i + 1, i + 2}, to = new int[3], state = new int[2];
        MEMCPY.invokeExact(MemorySegment.ofArray(to).asSlice(4), MemorySegment.ofArray(from), 8L);
        MEMCPY.invokeExact(outside, MemorySegment.ofArray(to).asSlice(8), 4L);
        long sum = to[0] + to[1] + outside.get(JAVA_INT, 0);
        BZERO.invokeExact(outside, 4L);
        sum += outside.get(JAVA_INT, 0) + (int) CLOSE.invokeExact(MemorySegment.ofArray(state).asSlice(4), -1) + state[1];
        return sum + (int) ABS.invokeExact(-i) + (long) (double) LDEXP.invokeExact((double) i, 2);
    }

    public static void main(String[] args) throws Throwable {
        MemorySegment outside = Arena.global().allocate(4, 4);
        long sum = 0;
        for (int i = 0; i < 50_000; i++) sum += round(i, outside);
        System.out.println(sum);
        byte[] line = new byte[40];
        int length = (int) SNPRINTF.invokeExact(MemorySegment.ofArray(line), 40L, text("%d %d %d %.2f %s"), 1, 2, 3, 4.5, text("on the stack"));
        System.out.println(new String(Arrays.copyOf(line, length)));
    }
}
