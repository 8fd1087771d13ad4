import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;

/** Writes records as bytes, encodes them as text, and reads them back: streams, buffers, parsing and formatting. */
public class BuffersAndText implements Harness.Benchmark {
    private static final int RECORDS = 4_000;

    private static String encode(int salt) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (int i = 0; i < RECORDS; i++) {
            out.writeInt(i ^ salt);
            out.writeDouble(i * 0.5);
            out.writeUTF("item-" + i * salt + ";" + Long.toHexString(i * 977L));
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    private static long decode(String text) {
        ByteBuffer in = ByteBuffer.wrap(Base64.getDecoder().decode(text));
        long sum = 0;
        while (in.hasRemaining()) {
            sum += in.getInt() + (long) in.getDouble();
            byte[] name = new byte[in.getShort()];
            in.get(name);
            String[] parts = new String(name, StandardCharsets.UTF_8).substring(5).split(";");
            sum = sum * 31 + Integer.parseInt(parts[0]) + Long.parseLong(parts[1], 16);
        }
        return sum;
    }

    @Override public long run() {
        try {
            long checksum = 0;
            for (int salt = 1; salt <= 25; salt++) checksum += decode(encode(salt));
            return checksum;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
