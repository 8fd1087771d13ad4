import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.util.*;

/** The library's loops that the VM replaces give the library's answers, at every length, alignment and coding. */
public class LibraryKernels {
    static final Random random = new Random(5);
    static final Map<String, Long> sums = new TreeMap<>();

    static void add(String what, long value) {
        sums.merge(what, value, (sum, next) -> sum * 1_000_003 + next);
    }

    /** Few letters, so that near matches are common. */
    static String text(int length) {
        String letters = new String[] {"ab", "a\0", "a\u00ff", "aaaaaaaaaaaaab\u00e9", "a\u6161\u0100", "aaaaaaaaaaaaaaa\uffff"}[random.nextInt(6)];
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) chars[i] = letters.charAt(random.nextInt(letters.length()));
        return new String(chars);
    }

    static void strings(String text) {
        int cut = random.nextInt(text.length() + 1), from = random.nextInt(-2, text.length() + 3);
        String similar = text.substring(0, cut) + text(random.nextBoolean() ? text.length() - cut : random.nextInt(3));
        String part = random.nextBoolean() ? text.substring(cut, Math.min(cut + random.nextInt(20), text.length())) : text(random.nextInt(4));
        add("hashCode", text.hashCode());
        add("equals", text.equals(similar) ? 1 : 0);
        add("compareTo", text.compareTo(similar));
        add("indexOf", text.indexOf(part) * 1000L + text.indexOf(part, from));
        add("indexOf in a builder", new StringBuilder(200).append(text).append("ab").delete(cut, 200).indexOf(part, from));
        for (int c : new int[] {'b', 0, 0xff, 0x161, 0xffff, 0x10061, -1}) add("indexOf char", text.indexOf(c, from));
        char[] chars = new char[text.length() + 3];
        text.getChars(cut, text.length(), chars, 2);
        add("getChars", Arrays.hashCode(chars));
        add("inflate", (text + "\u20ac" + similar).hashCode());
        add("compress", new StringBuilder("\u20ac").append(text).substring(1 + cut).equals(text.substring(cut)) ? 1 : 0);
        for (String name : List.of("UTF-8", "ISO-8859-1", "US-ASCII")) {
            Charset charset = Charset.forName(name);
            byte[] bytes = text.getBytes(charset);
            add(name, new String(bytes, cut, bytes.length - cut, charset).hashCode());
            add(name + " encoder", charset.encode(CharBuffer.wrap(text.toCharArray(), cut, text.length() - cut)).hashCode());
        }
    }

    static void arrays(int length) throws Exception {
        int[] ints = random.ints(length + 1).toArray(), otherInts = ints.clone();
        byte[] bytes = new byte[length + 1];
        random.nextBytes(bytes);
        byte[] otherBytes = bytes.clone();
        int from = random.nextInt(length + 1), to = random.nextInt(length + 1), count = random.nextInt(length + 2 - Math.max(from, to));
        System.arraycopy(ints, from, otherInts, to, count);
        System.arraycopy(otherBytes, from, otherBytes, to, count);
        add("arraycopy", Arrays.hashCode(otherInts) * 31L + Arrays.hashCode(otherBytes));
        add("mismatch", Arrays.mismatch(ints, otherInts) * 1000L + Arrays.mismatch(bytes, from, length, otherBytes, from, length));
        add("mismatch of buffers", ByteBuffer.wrap(bytes).mismatch(direct.clear().put(otherBytes).flip()));
        for (MessageDigest digest : digests) add(digest.getAlgorithm(), Arrays.hashCode(digest.digest(bytes)));
    }

    static final ByteBuffer direct = ByteBuffer.allocateDirect(256);
    static final List<MessageDigest> digests = new ArrayList<>();

    /** Runs of ones make long carries. */
    static BigInteger number(int bits) {
        BigInteger ones = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
        return random.nextBoolean() ? new BigInteger(bits, random) : ones.clearBit(random.nextInt(bits));
    }

    static void numbers(int bits) {
        BigInteger x = number(bits), y = number(1 + random.nextInt(random.nextInt(20) == 0 ? 12_000 : 400));
        add("multiply", x.multiply(y).hashCode());
        add("square", x.pow(2).hashCode());
        add("modPow", y.modPow(number(20), x.setBit(0)).hashCode());
    }

    static final double[] REALS = {0, -0.0, 0.5, -0.5, 0.49999999999999994, 0.49999997f, -0.5000000000000001, -1e-30, 2.5, -2.5, 0.1,
        8388609, 4503599627370497.0, 2147483647.5, -3e9, 1e19, Double.MIN_VALUE, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    static void reals(double x, double y, double z) {
        float a = (float) x, b = (float) y, c = (float) z;
        add("min", Double.hashCode(Math.min(x, y)) * 31L + Float.hashCode(Math.min(a, b)));
        add("max", Double.hashCode(Math.max(x, y)) * 31L + Float.hashCode(Math.max(a, b)));
        add("fma", Double.hashCode(Math.fma(x, y, z)) * 31L + Float.hashCode(Math.fma(a, b, c)));
        add("round", Math.round(x) * 31 + Math.round(a));
    }

    static class Sheep implements Cloneable {
        long wool;
        String name;

        Sheep twin() throws CloneNotSupportedException {
            return (Sheep) super.clone();
        }
    }

    static class Ram extends Sheep {
        int horns = 2;
    }

    static void clones(int round) throws CloneNotSupportedException {
        Sheep sheep = round > 3000 && round % 3 == 0 ? new Ram() : new Sheep();
        sheep.wool = round;
        sheep.name = text(3);
        Sheep twin = sheep.twin();
        sheep.wool++;
        add("clone", twin.wool + twin.name.hashCode() + (twin instanceof Ram ram ? ram.horns : 0));
    }

    public static void main(String[] args) throws Exception {
        digests.add(MessageDigest.getInstance("SHA-256"));
        for (int round = 0; round < 6000; round++) {
            strings(text(round % 70));
            arrays(round % 150);
            clones(round);
            if (round % 2 == 0) numbers(1 + round % (round % 50 == 0 ? 6000 : 700));
        }
        for (double x : REALS) for (double y : REALS) for (double z : REALS) reals(x, y, z);
        sums.forEach((what, sum) -> System.out.println(what + " " + sum));
        double[] edges = {0, -0.0, 1, -1, 2, 0.5, -3, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
        for (double x : edges) {
            for (double y : edges) System.out.print((float) Math.pow(x, y) + " ");
            for (double y : new double[] {Math.sin(x), Math.cos(x), Math.tan(x), Math.exp(x), Math.log(x)}) System.out.print((float) y + " ");
            System.out.println();
        }
    }
}
