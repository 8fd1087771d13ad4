/** Loops that count with a long, or up to one, at the ends of both ranges and with checks that fail on the way. */
public class LongCounters {
    static final int[] INTS = new int[500];

    static long up(long from, long to) {
        long sum = 0;
        for (long i = from; i < to; i++) sum += i ^ (int) i;
        return sum;
    }

    static long downByThrees(long from, long to) {
        long sum = 0;
        for (long i = from; i >= to; i -= 3) sum += i >>> 1;
        return sum;
    }

    /** It ends only by its count if the counter wraps round. */
    static long inclusive(long from, long to, int most) {
        long last = 0;
        for (long i = from; i <= to; i += 5) {
            last = i;
            if (--most == 0) break;
        }
        return last + most;
    }

    static long unequal(long from, long to) {
        long sum = 0;
        for (long i = from; i != to; i++) sum += i >> 60;
        return sum;
    }

    /** The index is the low half alone. `first` has one value on the way in and another on the way round. */
    static long indexed(long from, long to) {
        long sum = 0;
        boolean first = true;
        try {
            for (long i = from; i < to; i++) {
                sum += first ? 1 : INTS[(int) i]++;
                first = false;
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            return -sum;
        }
        return sum;
    }

    static long intUpToLong(int from, long to, int most) {
        long sum = 0;
        for (int i = from; i < to; i++) {
            sum += i;
            if (--most == 0) break;
        }
        return sum;
    }

    static long all(long base, int count) {
        return up(base, base + count) + 3 * downByThrees(base + count, Math.max(base, Long.MIN_VALUE + 3))
            + 5 * inclusive(base, base + count, 1000) + 7 * unequal(base, base + count) + 11 * indexed(base, base + count)
            + 13 * intUpToLong((int) base, base + count, 1000);
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 5000; round++) sum = sum * 31 + all(round % 7, 300 + round % 50);
        System.out.println(sum);
        // Several strips.
        System.out.println(up(Integer.MAX_VALUE - 1_000_000L, Integer.MAX_VALUE + 1_000_000L) + " " + downByThrees(3_000_000, -5));
        long[] bases = {1L << 32, -(1L << 32), 300, -20, Integer.MAX_VALUE - 100, Long.MAX_VALUE - 400, Long.MAX_VALUE - 100, Long.MIN_VALUE};
        for (long base : bases) {
            for (int count : new int[] {0, 1, 100, 399, 400}) {
                if (base + count >= base) System.out.print(all(base, count) + " ");
            }
            System.out.println(up(base, Long.MIN_VALUE) + " " + inclusive(base, Long.MAX_VALUE, 700));
        }
        System.out.println(unequal(Long.MAX_VALUE - 50, Long.MIN_VALUE + 50));
    }
}
