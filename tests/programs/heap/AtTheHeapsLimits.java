// vm: -Xmx48m -Xms8m -XX:+UseSerialGC -XX:NewRatio=8 -XX:-ShrinkHeapInSteps
import java.util.*;

/** A heap that is full, one that is full of holes, and one that has emptied. */
public class AtTheHeapsLimits {
    record Link(Link next, long[] load) {}

    static volatile Object sink;

    /** With garbage among what it keeps, each collection frees a little, and a collector could go on for long. */
    static String leak(int keptOneIn) {
        Link kept = null;
        try {
            for (long i = 0; ; i++) {
                Link link = new Link(kept, new long[30]);
                if (i % keptOneIn == 0) kept = link; else sink = link;
            }
        } catch (OutOfMemoryError e) {
            kept = null;
            sink = null;
            return "out of memory";
        }
    }

    /** Two thirds of the heap become old, and then all but every eighth object die. */
    static boolean servesLargeArrayAmongSurvivors() {
        long[][] pieces = new long[120_000][];
        for (int i = 0; i < pieces.length; i++) Arrays.fill(pieces[i] = new long[30], i);
        System.gc();
        for (int i = 0; i < pieces.length; i++) {
            if (i % 8 != 0) pieces[i] = null;
        }
        byte[] large = new byte[28 << 20];
        Arrays.fill(large, (byte) -1);
        for (int i = 0; i < pieces.length; i += 8) {
            if (pieces[i][0] != i || pieces[i][29] != i) return false;
        }
        return large[large.length - 1] == -1;
    }

    static boolean reusesRoomOfLargeArrays() {
        for (int i = 0; i < 12; i++) {
            byte[] large = new byte[(12 + i % 3 * 4) << 20];
            for (int at = 0; at < large.length; at += 4096) {
                if (large[at]++ != 0) return false;
            }
        }
        return true;
    }

    static boolean shrinks() {
        List<long[]> kept = new ArrayList<>();
        while (kept.size() < 130_000) kept.add(new long[30]);
        long whenFull = Runtime.getRuntime().totalMemory();
        kept.clear();
        System.gc();
        return Runtime.getRuntime().totalMemory() < whenFull * 3 / 4;
    }

    public static void main(String[] args) {
        System.out.println(leak(3));
        System.out.println("a large array among scattered survivors: " + servesLargeArrayAmongSurvivors());
        System.out.println("large arrays one after another: " + reusesRoomOfLargeArrays());
        System.out.println("memory is given back: " + shrinks());
        System.out.println(leak(1) + " again");
    }
}
