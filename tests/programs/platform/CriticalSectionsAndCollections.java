// vm: -Xmx16m
import java.util.*;
import java.util.zip.*;

/** zlib works on arrays in place, in JNI critical sections, on several threads while another keeps the collector busy. */
public class CriticalSectionsAndCollections {
    static volatile Object sink;

    static boolean survivesRoundTrip(Random random) throws DataFormatException {
        byte[] text = new byte[20_000];
        for (int i = 0; i < text.length; i++) text[i] = (byte) random.nextInt(8);
        Deflater deflater = new Deflater();
        deflater.setInput(text);
        deflater.finish();
        byte[] packed = new byte[text.length];
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, deflater.deflate(packed));
        byte[] again = new byte[text.length];
        inflater.inflate(again);
        deflater.end();
        inflater.end();
        return Arrays.equals(text, again);
    }

    public static void main(String[] args) throws Exception {
        int[] intact = new int[4];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < intact.length; i++) {
            int index = i;
            threads.add(new Thread(() -> {
                Random random = new Random(index);
                try {
                    for (int round = 0; round < 20; round++) intact[index] += survivesRoundTrip(random) ? 1 : 0;
                } catch (DataFormatException e) {
                    System.out.println(e);
                }
            }));
        }
        threads.forEach(Thread::start);
        while (threads.stream().anyMatch(Thread::isAlive)) sink = new byte[100_000];
        System.out.println(Arrays.toString(intact));
    }
}
