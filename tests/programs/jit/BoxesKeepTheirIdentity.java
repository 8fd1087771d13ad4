import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Boxes that compiled code never makes, or that meet null and existing objects, are what valueOf would have given. */
public class BoxesKeepTheirIdentity {
    static final Map<Integer, Integer> SQUARES = new HashMap<>();
    static final Object[] THINGS = {5, 500, 5L, "five", null};
    static final Cell SHARED = new Cell(7);
    static Object kept;

    static final class Cell {
        int value;

        Cell(int value) { this.value = value; }
    }

    static int bit(boolean value) { return value ? 1 : 0; }

    /** The rare path is first taken when the code is hot, so deoptimization makes the boxes. */
    static int everyType(int n, boolean rare) {
        Integer i = n, twin = i;
        Long l = (long) n;
        Short s = (short) n;
        Character c = (char) n;
        Byte b = (byte) n;
        Double d = (double) n;
        Boolean z = n > 0;
        int sum = (int) (i + l + s + c + b + d) + bit(z);
        if (!rare) return sum;
        kept = i;
        return sum * 128 + bit(kept == twin) + 2 * bit(i == Integer.valueOf(n)) + 4 * bit(l == Long.valueOf(n))
            + 8 * bit(s == Short.valueOf((short) n)) + 16 * bit(c == Character.valueOf((char) n))
            + 32 * bit(b == Byte.valueOf((byte) n)) + 64 * bit(z == Boolean.valueOf(n > 0));
    }

    static int compared(int n) {
        Integer first = n, second = n;
        return bit(first == second) + 2 * bit(THINGS[Math.abs(n) % 5] == first) + SQUARES.getOrDefault(n, -1);
    }

    static Long accumulated(Long start, int rounds) {
        Long sum = start;
        for (int i = 0; i < rounds; i++) sum += i;
        return sum;
    }

    static int meetsAnything(int n, boolean rare) {
        Object thing = n % 3 == 0 ? THINGS[n % 5] : (Object) (n % 200);
        int result = thing == null ? -1 : thing instanceof Integer i ? i : thing instanceof Long l ? (int) (l + 1) : -2;
        if (rare) result += 1000 * bit(thing == THINGS[n % 5]) + 2000 * bit(thing == (Object) (n % 200));
        return result;
    }

    static int writesEither(int n, boolean rare) {
        Cell cell = n % 4 == 0 ? SHARED : n % 7 == 0 ? null : new Cell(n);
        int sum = 0;
        for (int i = 0; i < n % 5; i++) {
            SHARED.value++;
            if (cell != null) sum += cell.value += i;
        }
        if (rare) kept = cell;
        return sum + bit(cell == SHARED) + (rare && kept != null ? ((Cell) kept).value : 0);
    }

    static int optionals(int n) {
        return Optional.of(n).filter(x -> x % 3 != 0).map(x -> x % 5 == 0 ? null : x * 2).orElse(-1);
    }

    public static void main(String[] args) {
        for (int i = -200; i < 200; i += 3) SQUARES.put(i, i * i);
        long[] sums = new long[6];
        for (int i = 0; i < 30_000; i++) {
            boolean rare = i > 25_000 && i % 11 == 0;
            int n = i % 601 - 300;
            Long start = (long) n, sum = accumulated(start, i % 4);
            int[] results = {everyType(n, rare), compared(n), sum.intValue() * 4 + bit(sum == start) + 2 * bit(sum == (Long) (long) sum),
                meetsAnything(i, rare), writesEither(i, rare), optionals(i)};
            for (int k = 0; k < sums.length; k++) sums[k] = sums[k] * 31 + results[k];
        }
        System.out.println(java.util.Arrays.toString(sums));
    }
}
