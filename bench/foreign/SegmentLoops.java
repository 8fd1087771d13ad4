import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Fills and sums native memory, with int and long counters. */
public class SegmentLoops implements Harness.Benchmark {
    static final int COUNT = 4096;

    static void fill(MemorySegment ints, int seed) {
        for (int i = 0; i < COUNT; i++) ints.setAtIndex(JAVA_INT, i, i ^ seed);
    }

    static int sum(MemorySegment ints) {
        int sum = 0;
        for (long offset = 0; offset < ints.byteSize(); offset += 4) sum += ints.get(JAVA_INT, offset);
        return sum;
    }

    static void scale(MemorySegment ints, MemorySegment doubles, long count) {
        for (long i = 0; i < count; i++) doubles.setAtIndex(JAVA_DOUBLE, i, ints.getAtIndex(JAVA_INT, i) * 0.5);
    }

    @Override public long run() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment ints = arena.allocate(JAVA_INT, COUNT), doubles = arena.allocate(JAVA_DOUBLE, COUNT);
            long checksum = 0;
            for (int round = 0; round < 2000; round++) {
                fill(ints, round);
                scale(ints, doubles, COUNT);
                checksum += sum(ints) + (long) doubles.getAtIndex(JAVA_DOUBLE, round);
            }
            return checksum;
        }
    }
}
