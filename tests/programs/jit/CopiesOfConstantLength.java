import java.util.Arrays;

/** Short copies between any places, which the compiler does itself until one of them fails. */
public class CopiesOfConstantLength {
    static void bytes(byte[] from, int at, byte[] to, int place) { System.arraycopy(from, at, to, place, 4); }

    static void doubles(double[] from, int at, double[] to, int place) { System.arraycopy(from, at, to, place, 8); }

    static void toNull(char[] from, char[] to) { System.arraycopy(from, 1, to, 0, 1); }

    static void wrapping(int[] array, int place) { System.arraycopy(array, 0, array, place, 3); }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 7000; round++) {
            boolean isLate = round > 6900;
            byte[] bytes = {1, 2, 3, 4, 5, 6, 7, (byte) round};
            double[] doubles = {0, 1, 2, 3, 4, 5, 6, 7, 8, round};
            int[] ints = {round, 2, 3, 4};
            int turn = round % 4;
            try {
                if (turn == 0) bytes(bytes, round % 5, bytes, round % (isLate ? 7 : 3) * 2);
                if (turn == 1) doubles(doubles, round % 3 - (isLate ? 1 : 0), doubles, 1);
                if (turn == 2) toNull(new char[2], isLate ? null : new char[1]);
                if (turn == 3) wrapping(ints, isLate ? Integer.MAX_VALUE : 1);
            } catch (RuntimeException e) {
                sum += e.getClass().getName().hashCode();
            }
            sum = sum * 31 + Arrays.hashCode(bytes) + Arrays.hashCode(doubles) + Arrays.hashCode(ints);
        }
        System.out.println(sum);
    }
}
