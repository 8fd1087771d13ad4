// vm: -Xmx256m
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Work that is too long to do at once gives the same answers in pieces, while another thread has the objects moved. */
public class KernelsInPieces {
    static final int PIECE = 2 << 20;
    static final Random random = new Random(3);
    static final Map<String, Long> sums = new TreeMap<>();
    static volatile Object litter;

    static void add(String what, long value) {
        sums.merge(what, value, (sum, next) -> sum * 1_000_003 + next);
    }

    static long digest(byte[] bytes) {
        java.util.zip.CRC32 crc = new java.util.zip.CRC32();
        crc.update(bytes);
        return crc.getValue();
    }

    static void strings(int length, int at, String odd) {
        String plain = odd.charAt(0) > 0xff ? "\u0101".repeat(length) : "a".repeat(length), filler = plain.substring(0, 1);
        String text = plain.substring(0, at) + odd + plain.substring(at + 1);
        add("hashCode", text.hashCode());
        add("equals", (text.equals(plain) ? 1 : 0) + (text.equals(new StringBuilder(text).toString()) ? 2 : 0));
        add("compareTo", text.compareTo(plain) * 7L + text.compareTo(text + "z"));
        add("indexOf char", text.indexOf(odd.charAt(0)) * 31L + text.indexOf(odd.charAt(0), 3) + text.indexOf('z'));
        add("indexOf", text.indexOf(filler + odd) * 31L + text.indexOf(odd + filler + filler, 1) + text.indexOf("zz"));
        add("indexOf a long pattern", (filler + text).indexOf(text.substring(0, length - 1)));
        char[] chars = text.toCharArray();
        add("inflate and compress", new String(chars).equals(text) ? 1 : 0);
        add("UTF-8", digest(text.getBytes(StandardCharsets.UTF_8)));
        add("ISO 8859-1", digest(text.getBytes(StandardCharsets.ISO_8859_1)));
    }

    static void bytes(int length, int at) {
        byte[] bytes = new byte[length];
        add("a new array", digest(bytes));
        for (int i = 0; i < length; i += 1 + length / 5000) bytes[i] = (byte) random.nextInt();
        byte[] twin = bytes.clone();
        twin[at] ^= 1;
        add("mismatch", Arrays.mismatch(bytes, twin) * 31L + Arrays.mismatch(bytes, 1, length, twin, 1, length));
        System.arraycopy(bytes, 0, bytes, 5, length - 5);
        System.arraycopy(twin, 3, twin, 0, length - 3);
        add("overlapping copies", digest(bytes) * 31 + digest(twin));
        ByteBuffer buffer = direct.clear().put(bytes);
        buffer.put(7, buffer, 0, length - 7).put(0, buffer, 2, length - 2).get(0, twin);
        add("copyMemory", digest(twin));
        int[] ints = new int[length / 4];
        buffer.clear().order(ByteOrder.BIG_ENDIAN).asIntBuffer().get(ints);
        add("copySwapMemory", Arrays.hashCode(ints));
    }

    static void references(int length, int at) {
        Object[] objects = new Object[length];
        for (int i = 0; i < length; i += 1 + length / 500) objects[i] = "n" + i;
        Object[] twin = objects.clone();
        System.arraycopy(twin, 0, twin, 1, length - 1);
        String[] strings = new String[length];
        objects[at] = 1;
        try {
            System.arraycopy(objects, 0, strings, 0, length);
        } catch (ArrayStoreException e) {
            add("a misfit", 1);
        }
        add("references", Arrays.hashCode(twin) * 31L + Arrays.hashCode(strings));
    }

    static void numbers(int bits) {
        BigInteger large = new BigInteger(bits, random), small = new BigInteger(200, random);
        add("multiply", large.multiply(small).hashCode() * 31L + small.multiply(large).hashCode() + small.pow(2).hashCode());
    }

    static void everything(int length, int at) {
        strings(length, at, "\u00e9");
        strings(length / 2, at / 2, "\u20ac");
        bytes(length, at);
        references(length / 4, at / 4);
        numbers(length * 8);
    }

    static final ByteBuffer direct = ByteBuffer.allocateDirect(3 * PIECE);

    public static void main(String[] args) {
        add("setMemory", direct.mismatch(ByteBuffer.allocate(3 * PIECE)));
        Thread collector = new Thread(() -> {
            for (int i = 0; i < 60; i++) {
                litter = new byte[PIECE];
                System.gc();
                java.util.concurrent.locks.LockSupport.parkNanos(3_000_000);
            }
        });
        collector.start();
        everything(PIECE + 64, PIECE);
        for (int at : new int[] {PIECE - 1, 2 * PIECE + 9}) {
            for (int i = 0; i < 600; i++) everything(64, random.nextInt(64));
            everything(2 * PIECE + 16, at);
        }
        add("near misses", ("a".repeat(20_000) + "b" + "a".repeat(300)).indexOf("a".repeat(700) + "b" + "a".repeat(300)));
        add("a hash that looks unfinished", new StringBuilder("polygenelubricants").toString().hashCode());
        BigInteger modulus = new BigInteger(40_000, random).setBit(0);
        add("a long modulus", new BigInteger(39_000, random).modPow(BigInteger.valueOf(11), modulus).hashCode());
        System.out.println(sums);
    }
}
