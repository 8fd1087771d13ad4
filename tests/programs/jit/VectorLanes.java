import java.util.Arrays;
import java.util.Random;

/** Every kind of vector operation, on every length of tail, and on arrays that overlap at every small distance. */
public class VectorLanes {
    static final int SIZE = 140;
    static final byte[] bytes = new byte[SIZE];
    static final char[] chars = new char[SIZE];
    static final short[] shorts = new short[SIZE];
    static final int[] ints = new int[SIZE], others = new int[SIZE];
    static final long[] longs = new long[SIZE];
    static final float[] floats = new float[SIZE];
    static final double[] doubles = new double[SIZE];

    interface Kernel {
        long run(int n, int k);
    }

    static long shift(int[] from, int[] to, int n, int distance) {
        for (int i = 10; i < n; i++) to[i + distance] = from[i] + 1;
        return 0;
    }

    static long storeThenLoad(int[] a, int[] b, int n, int distance) {
        int sum = 0;
        for (int i = 10; i < n; i++) {
            a[i] = n;
            sum += b[i - distance];
        }
        return sum;
    }

    static final Kernel[] KERNELS = {
        (n, k) -> { for (int i = 0; i < n; i++) bytes[i] = (byte) ((bytes[i] ^ k) - bytes[i + 1]); return 0; },
        (n, k) -> { for (int i = 0; i < n; i++) chars[i] = (char) (chars[i] * 77 + shorts[i]); return 0; },
        (n, k) -> { for (int i = 0; i < n; i++) shorts[i] = (short) (shorts[i] >> 1); return 0; },
        (n, k) -> { for (int i = 0; i < n; i++) ints[i] = others[i] / 7 + chars[i] / 641; return 0; },
        (n, k) -> { for (int i = n; i > 0; i--) bytes[i] = (byte) (chars[n - i] > k ? i : (int) floats[i]); return 0; },
        (n, k) -> { for (int i = 0; i < n; i++) ints[i] = (int) doubles[i] + (int) (longs[i] * longs[i + 1] >> 33); return 0; },
        (n, k) -> { int hash = k; for (int i = n; i > 0; i--) hash = hash * 31 + shorts[i]; return hash; },
        (n, k) -> { double most = -0d; for (int i = 0; i < n; i++) most = Math.max(most, doubles[i] * 0); return Double.doubleToLongBits(most); },
        (n, k) -> { int i = 0; while (i < n && bytes[i] != (byte) k) i++; return i; },
        (n, k) -> { for (int i = 0; i <= n; i++) ints[i] = (ints[i] << 3 | others[i] >>> 7) * k + (ints[i] >> 2); return 0; },
        (n, k) -> { for (int i = 0; i < n; i++) ints[i] = Math.max(bytes[i], Math.min(shorts[i], chars[i])); return 0; },
        (n, k) -> { for (int i = 0; i < n; i++) longs[i] = (longs[i] << 5 ^ longs[i] >>> 40) - ints[i]; return 0; },
        (n, k) -> { for (int i = 0; i < n; i++) floats[i] = (floats[i] * k - 1.5f) / (floats[i] + ints[i]); return 0; },
        (n, k) -> { for (int i = 0; i < n; i++) doubles[i] = Math.sqrt(doubles[i] * floats[i]) / k - ints[i]; return 0; },
        (n, k) -> { for (int i = 0; i < n; i++) floats[i] = (float) (doubles[i] + 0.1); return 0; },
        (n, k) -> { int sum = k; for (int i = 0; i < n; i++) sum = sum + ints[i] - others[i]; return sum; },
        (n, k) -> { long sum = k; for (int i = 0; i < n; i++) sum += ints[i]; return sum; },
        (n, k) -> { long bits = k; for (int i = 0; i < n; i++) bits ^= longs[i]; return bits; },
        (n, k) -> { int sum = 0; for (int i = 0; i < n; i++) sum += bytes[i] & 0xff; return sum; },
        (n, k) -> { int sum = 0; for (int i = 0; i < n; i++) sum = ints[i] - sum; return sum; },
        (n, k) -> { int sum = 0; for (int i = 0; i < n; i++) others[i] = sum += ints[i]; return sum; },
        (n, k) -> { int count = k; for (int i = 0; i < n; i++) if (ints[i] > others[i]) count++; return count; },
        (n, k) -> { for (int i = 0; i < n; i++) ints[i] = ints[i] <= k ? others[i + 1] : i; return 0; },
        (n, k) -> {
            int least = k, most = k, all = -1, any = 0;
            for (int i = 0; i < n; i++) {
                if (ints[i] < least) least = ints[i];
                most = Math.max(most, ints[i]);
                all &= ints[i] | 0xfff0;
                any |= ints[i] & others[i];
            }
            return ((long) least << 32) + most + 31L * all + any;
        },
        (n, k) -> shift(ints, k % 2 == 0 ? ints : others, n, k / 2),
        (n, k) -> storeThenLoad(ints, k % 2 == 0 ? ints : others, n, k / 2),
    };

    static void fill(Random random) {
        random.nextBytes(bytes);
        for (int i = 0; i < SIZE; i++) {
            chars[i] = (char) random.nextInt();
            shorts[i] = (short) random.nextInt();
            ints[i] = random.nextInt();
            others[i] = random.nextInt();
            longs[i] = random.nextLong();
            floats[i] = random.nextFloat() - 0.2f;
            doubles[i] = random.nextDouble();
        }
    }

    static int digest() {
        return Arrays.deepHashCode(new Object[] {bytes, chars, shorts, ints, others, longs, floats, doubles});
    }

    public static void main(String[] args) {
        Random random = new Random(5);
        for (Kernel kernel : KERNELS) {
            long checksum = 0;
            for (int i = 0; i < 8000; i++) {
                if (i % 400 == 0) fill(random);
                kernel.run(120, i % 3);
            }
            for (int n = -1; n < 125; n++) {
                fill(random);
                checksum = (checksum * 31 + kernel.run(n, n % 41 - 20)) * 31 + digest();
            }
            System.out.println(checksum);
        }
    }
}
