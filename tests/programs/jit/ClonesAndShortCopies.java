import java.util.Arrays;

/** Copies that compiled code makes field by field or element by element, and filling with a reference. */
public class ClonesAndShortCopies {
    enum Colour { RED, GREEN, BLUE }

    static class Plain implements Cloneable {
        boolean flag = true;
        byte small = -3;
        char letter = 'é';
        final long stamp;
        double scale = 1.5;
        Object held = "held";

        Plain(long stamp) { this.stamp = stamp; }

        Plain copy() throws CloneNotSupportedException { return (Plain) clone(); }

        long sum() { return (flag ? 1 : 0) + small + letter + stamp + (long) scale + held.hashCode(); }
    }

    static final class Wide extends Plain {
        long a = 1, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p = 2;

        Wide() { super(9); }

        @Override long sum() { return super.sum() + a + p; }
    }

    static class Refusing {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static final class Willing extends Refusing implements Cloneable {}

    static long instances(int i, Plain any, Refusing perhaps) throws CloneNotSupportedException {
        Plain local = new Plain(i);
        Plain twin = local.copy();
        local.small++;
        twin.held = i;
        long sum = local.sum() * 3 + twin.sum() + any.copy().sum();
        try {
            return perhaps.copy() == perhaps ? 0 : sum;
        } catch (CloneNotSupportedException refused) {
            return -sum;
        }
    }

    static long constantLengths(int i) {
        Colour[] colours = Colour.values();
        colours[i % 3] = null;
        int[] numbers = {i, 2, 3, 4, 5};
        System.arraycopy(numbers, 0, numbers, 1, 4);
        System.arraycopy(numbers, 2, numbers, 0, 3);
        boolean[] flags = Arrays.copyOf(new boolean[] {i % 2 == 0, true}, 3).clone();
        Object[] wider = new Object[4];
        System.arraycopy(new String[] {"a", null, "c"}, 0, wider, 1, 3);
        return Colour.values()[i % 3].ordinal() + Arrays.hashCode(numbers) + Arrays.hashCode(flags)
                + Arrays.hashCode(wider);
    }

    static String refusals(int i) {
        String[] target = new String[3];
        try {
            if (i % 3 == 0) System.arraycopy(new Object[] {"fits", i, "too"}, 0, target, 0, 3);
            if (i % 3 == 1) System.arraycopy(new String[] {"a", "b"}, 0, target, 2, 2);
            Arrays.fill(target, 1, 2 + i % 7, "filled");
            Arrays.fill((Object[]) target, i);
        } catch (ArrayStoreException | IndexOutOfBoundsException error) {
            return error.getClass().getName() + Arrays.toString(target);
        }
        return "none";
    }

    static long everyLength(int length) {
        byte[] bytes = new byte[length + 3];
        char[] chars = new char[length];
        short[] shorts = new short[length];
        int[] ints = new int[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) (shorts[i] = (short) (chars[i] = (char) (ints[i] = i * 0x9E3779B9)));
        }
        System.arraycopy(bytes, 0, bytes, 3, length);
        System.arraycopy(bytes, 1, bytes, 0, length);
        Object[] boxes = new Number[length + 2];
        Arrays.fill(boxes, 1, length + 1, length + 1000);
        Comparable<?>[] unlike = Arrays.copyOf(boxes, length + 1, Comparable[].class);
        return Arrays.hashCode(bytes) + Arrays.hashCode(chars) * 3L + Arrays.hashCode(shorts) * 5L
                + Arrays.hashCode(ints) * 7L + Arrays.hashCode(unlike) + Arrays.hashCode((int[]) null);
    }

    public static void main(String[] args) throws Exception {
        Plain[] originals = {new Plain(1), new Wide()};
        Refusing[] perhaps = {new Willing(), new Refusing()};
        long[] sums = new long[4];
        for (int i = 0; i < 6000; i++) {
            sums[0] = sums[0] * 31 + instances(i, originals[i < 5000 ? 0 : i & 1], perhaps[i % 100 == 99 ? 1 : 0]);
            sums[1] = sums[1] * 31 + constantLengths(i);
            if (i % 10 == 0) sums[2] = sums[2] * 31 + refusals(i / 10).hashCode();
            if (i % 10 == 0) sums[3] = sums[3] * 31 + everyLength(i / 10 % 150);
        }
        System.out.println(Arrays.toString(sums));

        // More than one piece.
        int[] many = new int[600_001];
        Arrays.fill(many, 77);
        Object[] old = new Object[many.length];
        System.gc();
        Arrays.fill(old, new StringBuilder("young").toString());
        for (int i = 0; i < 20; i++) many = many.clone();
        System.out.println(Arrays.hashCode(many) + " " + old[0] + old[300_000] + old[600_000]);
    }
}
