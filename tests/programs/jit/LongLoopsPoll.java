/** Loops that are cut into strips keep their values, and let another thread collect while they run. */
public class LongLoopsPoll {
    static volatile boolean collected;

    static int up(int[] a, int from, int to) {
        int sum = 0;
        for (int i = from; i < to; i++) sum += a[i];
        return sum;
    }

    static long down(int from, int last) {
        long sum = 0;
        for (int i = from; i >= last; i -= 3) sum += i ^ (i >> 3);
        return sum;
    }

    static int exact(byte[] a, int to) {
        int previous = 0;
        int last = 0;
        for (int i = 0; i != to; i++) {
            previous = last;
            last = a[i >> 11] + i;
        }
        return previous ^ last << 1;
    }

    /** Its divisions would go on for a minute, unless another thread sees its stores and gets to collect meanwhile. */
    static boolean waitsInShiftedLoop(byte[] a, int to) {
        long slow = 1;
        for (int i = 0; i < to; i++) {
            slow = (Long.MAX_VALUE / (slow | 1) + i) % (to | 1L);
            a[i >> 20] = (byte) (slow | 1);
            if (collected) return true;
        }
        return false;
    }

    public static void main(String[] args) throws Exception {
        int[] ints = new int[1_500_000];
        for (int i = 0; i < ints.length; i++) ints[i] = i * 31;
        byte[] bytes = new byte[2048];
        long sum = 0;
        // Short at first, so that they are guessed to stay so.
        for (int i = 0; i < 5000; i++) {
            sum += up(ints, i, i + 50) + down(i, i - 99) + exact(bytes, 40);
            waitsInShiftedLoop(bytes, 30);
        }
        for (int i = 0; i < 6; i++) {
            sum += up(ints, i, ints.length - i) + exact(bytes, 1_000_000 + i);
            sum += down(Integer.MAX_VALUE - i, Integer.MAX_VALUE - 2_000_000);
            sum += down(Integer.MIN_VALUE + 2_000_000, Integer.MIN_VALUE + 3 + i);
            waitsInShiftedLoop(bytes, 100_000);
        }
        System.out.println(sum);

        Thread collector = new Thread(() -> {
            while (bytes[1] == 0) Thread.yield();
            System.gc();
            collected = true;
        });
        collector.start();
        System.out.println(waitsInShiftedLoop(bytes, Integer.MAX_VALUE));
    }
}
