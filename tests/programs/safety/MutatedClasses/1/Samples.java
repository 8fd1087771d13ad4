import java.util.ArrayList;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.Supplier;

/** Primitives, arrays, switches and the stack instructions. */
class Numbers {
    static final long START = 1L << 40;
    static double scale = 1.5;

    static long run(int n) {
        long sum = START;
        int[] squares = new int[8];
        long[][] grid = new long[2][3];
        byte[] small = {1, -2, 3};
        for (int i = 0; i < squares.length; i++) squares[i] += i * n;
        sum += grid[n & 1][n % 3] += squares[n & 7]++;
        float part = n / 3f;
        switch (n % 5) {
            case 0: sum ^= (long) (part * scale); break;
            case 1: sum -= small[n % 3] << 3; break;
            case 2: sum = sum > n ? sum / (n + 1) : -sum; break;
            default: sum += (char) -n + (short) (n * 5000);
        }
        switch (n) {
            case 7: return mix(sum, part, n);
            case 1000: return 0;
            default: return sum;
        }
    }

    static long mix(long a, double b, int c) {
        double d = b < c ? a % 7 : b;
        return Double.doubleToLongBits(d) >>> c | a;
    }
}

/** Constructors, fields, casts, protected members and handlers. */
class Instances extends ArrayList<String> implements Comparable<Instances> {
    private final String label;
    private long count;

    Instances(int n) {
        this(n > 3 ? new StringBuilder(n % 2 == 0 ? "even" : "odd").toString() : null, n);
    }

    Instances(String label, long count) {
        super(4);
        this.label = label;
        this.count = count;
    }

    @Override
    public int compareTo(Instances other) {
        return Long.compare(count++, other.count) + modCount;
    }

    static String run(int n) {
        Instances first = new Instances(n);
        Object[] things = {first, "text", new int[n], null};
        List<String> log = first;
        try {
            log.add(first.label.trim());
            if (things[n % 4] instanceof CharSequence) first.removeRange(0, 1);
            log.add(Integer.toString(((Instances) things[n % 4]).compareTo(first)));
        } catch (NullPointerException | ClassCastException e) {
            log.add(e.getClass().getName());
        } finally {
            first.count += things.clone().length;
        }
        return log.toString().concat(Long.toString(first.count));
    }
}

/** Dynamic calls. */
class Modern {
    static String run(int n) {
        IntBinaryOperator combine = (a, b) -> a * n - b;
        Supplier<List<Integer>> maker = ArrayList::new;
        List<Integer> list = maker.get();
        list.add(combine.applyAsInt(n, 3));
        String word = switch (n % 2 == 0 ? "one" : "two") {
            case "one" -> int[].class.getName();
            default -> "other";
        };
        return word + list + n;
    }
}

record Pair<T>(T left, long right) {
    static String run(int n) {
        Pair<String> pair = new Pair<>("left", n);
        return pair.equals(new Pair<>("left", 7)) ? pair.left() : pair.toString();
    }
}

interface Defaults {
    int LIMIT = 20;
    List<String> NAMES = List.of("a", "b");

    int size();

    default int doubled() {
        return hidden() * 2;
    }

    private int hidden() {
        return size() + NAMES.size();
    }

    static int run(int n) {
        Defaults sized = () -> n;
        return n < LIMIT ? sized.doubled() : sized.hidden();
    }
}
