// vm: -Xmx128m
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;

/** Digests, checksums and Base64 at every short length and offset, and at lengths that are done in pieces. */
public class DigestKernels {
    static final Random random = new Random(7);
    static final Map<String, Long> sums = new TreeMap<>();
    static final byte[] DATA = new byte[(4 << 20) + 777];
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(DATA.length);
    static volatile Object litter;

    static void add(String what, long value) {
        sums.merge(what, value, (sum, next) -> sum * 1_000_003 + next);
    }

    static void digest(MessageDigest digest, int length) {
        int from = random.nextInt(64), cut = random.nextInt(Math.min(length, 200) + 1);
        digest.update(DATA, from, cut);
        digest.update(DATA, from + cut, length - cut);
        add(digest.getAlgorithm(), Arrays.hashCode(digest.digest()));
    }

    static void checksum(Checksum checksum, int length) {
        String name = checksum.getClass().getSimpleName();
        int from = random.nextInt(64);
        checksum.update(DATA, from, length);
        add(name + " of an array", checksum.getValue());
        checksum.update(DIRECT.clear().position(from).limit(from + length));
        add(name + " of a buffer", checksum.getValue());
        checksum.update(random.nextInt());
        add(name + " of a byte", checksum.getValue());
    }

    static void decode(Base64.Decoder decoder, byte[] text, byte[] out) {
        try {
            add("decoded", decoder.decode(text, out));
        } catch (RuntimeException e) {
            add("refused", e.toString().hashCode());
        }
        add("decoded", Arrays.hashCode(out));
    }

    static void base64(Base64.Encoder encoder, Base64.Decoder decoder, int length) {
        int from = random.nextInt(64);
        byte[] text = encoder.encode(ByteBuffer.wrap(DATA, from, length)).array();
        add("encoded", Arrays.hashCode(text));
        if (!Arrays.equals(decoder.decode(text), 0, length, DATA, from, from + length)) System.out.println("Base64 loses " + length);
        if (length == 0 || length > 1000) return;
        byte[] both = text.clone();
        decode(decoder, both, both);
        text[random.nextInt(text.length)] = (byte) random.nextInt();
        decode(decoder, text, new byte[length + random.nextInt(40)]);
    }

    public static void main(String[] args) throws Exception {
        random.nextBytes(DATA);
        // Adler-32's sums are largest here.
        Arrays.fill(DATA, 1 << 20, DATA.length - 300, (byte) -1);
        DIRECT.put(DATA);
        List<MessageDigest> digests = new ArrayList<>();
        for (String name : "MD5 SHA-1 SHA-256 SHA-512 SHA-224 SHA-384 SHA-512/256 SHA3-256 MD2".split(" "))
            digests.add(MessageDigest.getInstance(name));
        List<Checksum> checksums = List.of(new CRC32(), new CRC32C(), new Adler32());
        for (int length = 0; length < 400; length++) {
            for (MessageDigest digest : digests.subList(0, length % 8 == 0 ? digests.size() : 7)) digest(digest, length);
            for (Checksum checksum : checksums) {
                checksum(checksum, length);
                checksum(checksum, random.nextInt(15000));
            }
            base64(Base64.getEncoder(), Base64.getDecoder(), length);
            base64(Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder(), length);
            base64(Base64.getMimeEncoder(), Base64.getMimeDecoder(), length);
        }
        for (int value = 0; value < 256; value++) {
            byte[] text = Base64.getEncoder().encode(new byte[60]);
            text[value % text.length] = (byte) value;
            decode(Base64.getDecoder(), text, new byte[60]);
            decode(Base64.getUrlDecoder(), text, new byte[60]);
        }

        Thread collector = new Thread(() -> {
            for (int i = 0; i < 200; i++) litter = new byte[1 << 20];
        });
        collector.start();
        int most = DATA.length - 64;
        for (MessageDigest digest : digests.subList(0, 4)) digest(digest, most / 2);
        for (Checksum checksum : checksums) checksum(checksum, most);
        base64(Base64.getEncoder(), Base64.getDecoder(), most / 2);
        collector.join();
        sums.forEach((what, sum) -> System.out.println(what + " " + Long.toHexString(sum)));
    }
}
