import java.util.Arrays;

/** Counted loops are made hot within their bounds, then run at and past the edges that their predicates test. */
public class RangePredicates {
    interface Loop {
        void run(int[] a, int from, int to, int k);
    }

    static final Loop[] LOOPS = {
        (a, from, to, k) -> { for (int i = from; i < to; i++) a[i] += i; },
        (a, from, to, k) -> { for (int i = from; i <= to; i++) a[i + k] ^= i; },
        (a, from, to, k) -> { for (int i = to; i > from; i--) a[i - 1] += a[i]; },
        (a, from, to, k) -> { for (int i = to; i >= from; i -= 3) a[i] = i; },
        (a, from, to, k) -> { for (int i = from; i < to; i += 2) a[i + 1] = a[i] + 1; },
        (a, from, to, k) -> { for (int i = from; i != to; i++) a[i] = k; },
        (a, from, to, k) -> { for (int i = from; i + 3 < to; i += 4) a[i + 3] += a[i]; },
        (a, from, to, k) -> { for (int i = from; i - 2 < to; i++) a[to + 2 - i]++; },
        (a, from, to, k) -> { for (int i = from; i < to; i++) a[i * k + 1]--; },
        (a, from, to, k) -> { for (int i = from; i < to; i++) a[(i << 1) + k] = i; },
        (a, from, to, k) -> { for (int i = from, n = 0; i < to && n < 500; i += k, n++) a[i >> 1] += n; },
        (a, from, to, k) -> { for (int i = from, j = k; i < to; i++, j += 2) a[j] = a[i] + 1; },
        (a, from, to, k) -> { for (int i = from, j = a.length - 1; i < to; i++) a[j--] = i; },
        (a, from, to, k) -> { for (int i = from; i < to; i++) a[i] += i > 0 ? a[i - 1] : k; },
        (a, from, to, k) -> { for (int i = from; i < to; i++) a[i] += a[k] / k; },
        (a, from, to, k) -> { for (int i = from; --to >= i; ) a[to] = k; },
    };

    static final int MIN = Integer.MIN_VALUE, MAX = Integer.MAX_VALUE;
    static final int[][] EDGES = {
        {0, 0, 2}, {5, 3, 2}, {0, 1, 2}, {0, 99, 0}, {0, 100, 1}, {0, 101, 1}, {-1, 40, 2}, {0, 40, -1}, {0, 40, 61},
        {3, 50, MAX}, {3, 50, MIN}, {MAX - 5, MAX, 7}, {MIN, MIN + 5, MIN}, {MIN, MAX, 2}, {MAX, MIN, 2}, {0, MAX, 1 << 30},
    };

    static int outcome(Loop loop, int[] a, int[] arguments) {
        try {
            loop.run(a, arguments[0], arguments[1], arguments[2]);
            return Arrays.hashCode(a);
        } catch (RuntimeException e) {
            return Arrays.hashCode(a) + e.getClass().getName().hashCode();
        }
    }

    public static void main(String[] args) {
        // A failed predicate is not made again, so each loop meets the edges in another order.
        int skip = 0;
        for (Loop loop : LOOPS) {
            int[] warm = new int[100];
            for (int i = 0; i < 12_000; i++) loop.run(warm, 0, 40, 2);
            StringBuilder line = new StringBuilder().append(Arrays.hashCode(warm));
            for (int i = 0; i < EDGES.length; i++) {
                line.append(' ').append(outcome(loop, new int[100], EDGES[(i + skip) % EDGES.length]));
            }
            System.out.println(line.append(' ').append(outcome(loop, null, EDGES[0])));
            skip += 5;
        }
    }
}
