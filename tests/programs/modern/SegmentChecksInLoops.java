// needs: 21
// vm: --enable-preview
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.util.Arrays;

/** Hot loops whose bounds and alignment are tested in front of them, and which then fail in the right iteration. */
public class SegmentChecksInLoops {
    interface Loop { long run(MemorySegment memory, long from, long to); }

    static long intCounter(MemorySegment memory, long from, long to) {
        for (int i = (int) from; i < (int) to; i++) memory.setAtIndex(JAVA_INT, i, i + 1);
        return 0;
    }

    static long longCounter(MemorySegment memory, long from, long to) {
        for (long i = from; i < to; i++) memory.setAtIndex(JAVA_INT, i, (int) i + 2);
        return 0;
    }

    static long offsets(MemorySegment memory, long from, long to) {
        int sum = 0;
        for (long offset = from * 4; offset < to * 4; offset += 4) sum += memory.get(JAVA_INT, offset);
        return sum;
    }

    static long downwards(MemorySegment memory, long from, long to) {
        for (long i = to - 1; i >= from; i -= 3) memory.setAtIndex(JAVA_INT, i, 7);
        return 0;
    }

    static long twoCounters(MemorySegment memory, long from, long to) {
        long offset = 4 * to;
        for (int i = (int) from; i < (int) to; i++) memory.set(JAVA_INT, offset -= 4, i);
        return offset;
    }

    static long wrappingInt(MemorySegment memory, long from, long to) {
        long sum = 0;
        for (int i = (int) from; i < (int) to; i++) sum += memory.get(JAVA_INT, (long) (i + (Integer.MAX_VALUE - 200)) * 4 - (Integer.MAX_VALUE - 200) * 4L);
        return sum;
    }

    static long overlapping(MemorySegment memory, long from, long to) {
        MemorySegment ahead = memory.asSlice(from * 4 & 12);
        for (long i = 0; i < to - 4; i++) ahead.setAtIndex(JAVA_INT, i, memory.getAtIndex(JAVA_INT, i) + 1);
        return 0;
    }

    static void attempt(Loop loop, MemorySegment whole, MemorySegment memory, long from, long to) {
        for (int i = 0; i < whole.byteSize(); i++) whole.set(JAVA_BYTE, i, (byte) (i * 7));
        String end;
        try {
            end = "" + loop.run(memory, from, to);
        } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
            end = e.getClass().getSimpleName();
        }
        System.out.println("  " + from + ".." + to + ": " + end + " " + Arrays.hashCode(whole.toArray(JAVA_BYTE)));
    }

    public static void main(String[] args) {
        MemorySegment whole = Arena.global().allocate(1200, 8), memory = whole.asSlice(64, 1024);
        Loop[] loops = {SegmentChecksInLoops::intCounter, SegmentChecksInLoops::longCounter, SegmentChecksInLoops::offsets,
            SegmentChecksInLoops::downwards, SegmentChecksInLoops::twoCounters, SegmentChecksInLoops::wrappingInt, SegmentChecksInLoops::overlapping};
        for (int index = 0; index < loops.length; index++) {
            Loop loop = loops[index];
            System.out.println("loop " + index);
            for (int i = 0; i < 2000; i++) loop.run(memory, i & 3, i % 100 == 0 ? 0 : 200);
            for (int from = 0; from < 4; from++) attempt(loop, whole, memory, from, 200);
            // The first guess to fail is the only one that compiled code makes, so the loops take turns.
            for (int turn = 0; turn < 4; turn++) {
                switch ((index + turn) % 4) {
                    case 0 -> attempt(loop, whole, memory, 0, 257);
                    case 1 -> attempt(loop, whole, memory, index == 5 ? 0 : -1, 256);
                    case 2 -> attempt(loop, whole, whole.asSlice(66, 1024), 0, 100);
                    default -> attempt(loop, whole, memory, 1, 261);
                }
            }
        }
    }
}
