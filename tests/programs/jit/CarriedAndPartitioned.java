import java.util.Arrays;

/** Loops that keep a value from one iteration for the next, or that are divided at a test, on awkward inputs. */
public class CarriedAndPartitioned {
    int count;

    static void prefixSums(long[] from, long[] to, int start, int end) {
        for (int i = start; i < end; i++) to[i] = to[i - 1] + from[i] + from[i - 1];
    }

    static void fibonacciBytes(byte[] a, int end) {
        for (int i = 2; i < end; i++) a[i] = (byte) (a[i - 1] + a[i - 2]);
    }

    static void intoOneElement(long[] from, long[] to, int at, int end) {
        for (int i = 0; i < end; i++) to[at] += from[i];
    }

    static void twoCounters(CarriedAndPartitioned a, CarriedAndPartitioned b, int end) {
        for (int i = 0; i < end; i++) {
            a.count += i;
            b.count ^= a.count >> 1;
        }
    }

    static void onlyIfThere(CarriedAndPartitioned a, long[] values, int end) {
        for (int i = 0; i < end; i++) {
            if (a != null) a.count += i; else values[i]++;
        }
    }

    static void knapsack(long[] without, long[] with, int weight, int end) {
        for (int room = 0; room <= end; room++) {
            with[room] = room - weight < 0 ? without[room] : Math.max(without[room], without[room - weight] + 9);
        }
    }

    static void edges(long[] from, long[] to, int start, int end) {
        for (int i = end - 1; i >= start; i--) to[i] = (i > 0 ? from[i - 1] : 1) + (i == end - 1 ? 2 : from[i + 1]);
    }

    static long attempt(Runnable loop) {
        try {
            loop.run();
            return 0;
        } catch (ArrayIndexOutOfBoundsException | NullPointerException e) {
            return e.getClass().getName().length();
        }
    }

    static long all(int length, boolean isSame, int start, int end, int weight) {
        long[] a = new long[length], b = isSame ? a : new long[length];
        Arrays.setAll(a, i -> i * 7919L % 101);
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) 77);
        CarriedAndPartitioned first = new CarriedAndPartitioned(), second = isSame ? first : new CarriedAndPartitioned();
        Runnable[] loops = {
            () -> prefixSums(a, b, start + 1, end), () -> fibonacciBytes(bytes, end), () -> intoOneElement(a, b, weight, end),
            () -> twoCounters(first, end > 0 ? second : null, end), () -> onlyIfThere(isSame ? first : null, a, end),
            () -> knapsack(a, b, weight, end - 1), () -> edges(a, b, start, end)};
        long sum = 0;
        for (Runnable loop : loops) sum = sum * 31 + attempt(loop) + Arrays.hashCode(b) + first.count + second.count;
        return sum + Arrays.hashCode(a) + Arrays.hashCode(bytes);
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 3000; round++) sum = sum * 31 + all(200, round % 3 == 0, 0, 150 + round % 50, round % 90);
        System.out.println(sum);
        for (int weight : new int[] {5, 199, 250, -3, Integer.MAX_VALUE, Integer.MIN_VALUE, Integer.MIN_VALUE + 50}) {
            for (int end : new int[] {200, 1, 0, -7, 230}) {
                System.out.print(all(200, false, 0, end, weight) + " " + all(200, true, weight, end, weight) + " ");
            }
            System.out.println(all(0, false, 0, 0, weight));
        }
    }
}
