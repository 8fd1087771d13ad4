import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** Calls C's abs, so that the time is that of getting there and back. */
public class TrivialDowncalls implements Harness.Benchmark {
    static final Linker LINKER = Linker.nativeLinker();
    static final MethodHandle ABS =
            LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow("abs"), FunctionDescriptor.of(JAVA_INT, JAVA_INT));

    @Override public long run() {
        try {
            long checksum = 0;
            for (int i = 0; i < 2_000_000; i++) checksum += (int) ABS.invokeExact(1000 - i);
            return checksum;
        } catch (Throwable error) {
            throw new IllegalStateException(error);
        }
    }
}
