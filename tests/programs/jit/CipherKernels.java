// vm: -Xmx128m --add-opens java.base/com.sun.crypto.provider=ALL-UNNAMED
import java.lang.reflect.*;
import java.nio.ByteBuffer;
import java.security.spec.AlgorithmParameterSpec;
import java.util.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

/** AES gives the same bytes in each mode, at every length and overlap, and other ciphers share the modes with it. */
public class CipherKernels {
    static final Random random = new Random(12);
    static final Map<String, Long> sums = new TreeMap<>();

    static void add(String what, long value) {
        sums.merge(what, value, (sum, next) -> sum * 1_000_003 + next);
    }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    /** In two calls, from one array to another or within one. Returns the output. */
    static byte[] run(String what, Cipher cipher, byte[] input) throws Exception {
        int from = random.nextInt(40), to = random.nextInt(4) == 0 ? from : random.nextInt(40);
        byte[] in = new byte[input.length + 96];
        System.arraycopy(input, 0, in, from, input.length);
        boolean within = random.nextBoolean();
        byte[] out = within ? in : new byte[in.length];
        int cut = within ? 0 : random.nextInt(input.length + 1);
        int made = cipher.update(in, from, cut, out, to);
        made += cipher.doFinal(in, from + cut, input.length - cut, out, to + made);
        add(what, Arrays.hashCode(out));
        return Arrays.copyOfRange(out, to, to + made);
    }

    static void roundTrip(Cipher cipher, int keyLength, byte[] plain) throws Exception {
        String name = cipher.getAlgorithm();
        var key = new SecretKeySpec(bytes(keyLength), name.substring(0, name.indexOf('/')));
        byte[] iv = bytes(name.contains("GCM") && random.nextBoolean() ? 12 : cipher.getBlockSize());
        // The counter carries out of its last bytes within the first few blocks.
        Arrays.fill(iv, random.nextInt(iv.length), iv.length, (byte) -1);
        iv[iv.length - 1] -= random.nextInt(24);
        AlgorithmParameterSpec nonce =
                name.contains("ECB") ? null : name.contains("GCM") ? new GCMParameterSpec(128, iv) : new IvParameterSpec(iv);
        byte[] associated = bytes(random.nextInt(200));
        byte[] text = plain;
        for (int way : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
            cipher.init(way, key, nonce);
            if (name.contains("GCM")) cipher.updateAAD(associated);
            text = run(name, cipher, text);
        }
        if (!Arrays.equals(text, plain)) System.out.println(name + " loses " + plain.length + " bytes");
    }

    static void directBuffers(int length) throws Exception {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(bytes(16), "AES"), new GCMParameterSpec(128, bytes(12)));
        ByteBuffer out = ByteBuffer.allocateDirect(length + 16);
        cipher.doFinal(ByteBuffer.allocateDirect(length).put(bytes(length)).flip(), out);
        add("direct buffers", out.flip().hashCode());
    }

    static Object make(String name, Object... arguments) throws Exception {
        Constructor<?> constructor = Class.forName("com.sun.crypto.provider." + name).getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        return constructor.newInstance(arguments);
    }

    static String call(Object receiver, String name, Object... arguments) throws Exception {
        for (Method method : receiver.getClass().getDeclaredMethods()) {
            if (!method.getName().equals(name)) continue;
            method.setAccessible(true);
            try {
                return String.valueOf(method.invoke(receiver, arguments));
            } catch (InvocationTargetException e) {
                return e.getCause().getClass().getSimpleName();
            }
        }
        throw new NoSuchMethodException(name);
    }

    /** What Cipher never passes on. These calls are too few for the reference to use its own kernels. */
    static void oddArguments() throws Exception {
        Object aes = make("AESCrypt");
        System.out.println("no key: " + call(aes, "encryptBlock", bytes(16), 0, bytes(16), 0));
        call(aes, "init", false, "AES", bytes(16));
        for (String name : List.of("encryptBlock", "decryptBlock")) {
            System.out.println(name + ": " + call(aes, name, null, 0, bytes(16), 0) + " " + call(aes, name, bytes(16), 1, bytes(16), 0)
                    + " " + call(aes, name, bytes(16), 0, bytes(16), -1) + " " + call(aes, name, bytes(16), 0, bytes(16), Integer.MAX_VALUE));
        }
        for (String name : List.of("ElectronicCodeBook", "CipherBlockChaining", "CounterMode")) {
            for (int to : new int[] {0, 16, 17, 32, 33, 48, 191, 192}) {
                for (boolean decrypts : new boolean[] {false, true}) {
                    Object mode = make(name, aes);
                    call(mode, "init", decrypts, "AES", bytes(32), name.startsWith("E") ? null : bytes(16));
                    byte[] both = bytes(352);
                    add("overlaps", call(mode, decrypts ? "decrypt" : "encrypt", both, 32, 160, both, to).hashCode());
                    add("overlaps", Arrays.hashCode(both));
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        oddArguments();
        byte[] pieces = bytes((2 << 20) + 1001);
        for (String mode : List.of("ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding", "GCM/NoPadding", "CFB/NoPadding")) {
            Cipher aes = Cipher.getInstance("AES/" + mode);
            for (int length = 0; length < 300; length++) roundTrip(aes, 16 + 8 * random.nextInt(3), bytes(length));
            for (int round = 0; round < 60; round++) roundTrip(aes, 16 + 8 * random.nextInt(3), bytes(random.nextInt(1500)));
            if (!mode.startsWith("CFB")) roundTrip(aes, 32, pieces);
            if (mode.startsWith("GCM")) continue;
            Cipher des = Cipher.getInstance("DES/" + mode);
            for (int length = 0; length < 100; length++) roundTrip(length % 2 == 0 ? des : aes, length % 2 == 0 ? 8 : 16, bytes(length));
        }
        for (int length : new int[] {0, 15, 16, 1024, 3001}) directBuffers(length);
        sums.forEach((what, sum) -> System.out.println(what + " " + Long.toHexString(sum)));
    }
}
