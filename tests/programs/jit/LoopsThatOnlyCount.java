import java.util.Arrays;

/** A loop that only counts may be skipped, but must leave what its iterations would, however its counter moves. */
public class LoopsThatOnlyCount {
    static final class Cell {
        volatile int count;
    }

    static int total;
    static long last;

    static long upwards(int from, int to, int step) {
        long wide = 5;
        int i = from;
        for (; i < to; i += 3) {
            wide += step;
            total -= 7;
            last = wide ^ i;
        }
        return wide * 31 + i;
    }

    static long downwards(int from, int to, int[] slot) {
        int count = 0;
        for (int i = from; i - 1 >= to; i -= 4) slot[0] = count += 2;
        return count;
    }

    static long untilEqual(int from, int to) {
        Cell local = new Cell();
        int i = from;
        do {
            local.count += 3;
        } while (++i != to);
        return local.count;
    }

    public static void main(String[] args) {
        int[] starts = {0, -50, Integer.MAX_VALUE - 200, Integer.MIN_VALUE + 200};
        int[] slot = new int[1];
        long[] sums = new long[3];
        for (int round = 0; round < 6000; round++) {
            int start = starts[round < 5000 ? round & 1 : round & 3];
            int length = round % 150 - 10;
            sums[0] = sums[0] * 31 + upwards(start, start + length, round) + total + last;
            sums[1] = sums[1] * 31 + downwards(start, start - length, slot) + slot[0];
            // Near the top, the counter wraps round before it meets its limit.
            sums[2] = sums[2] * 31 + untilEqual(start, start + 2 * length + 21);
        }
        System.out.println(Arrays.toString(sums));
    }
}
