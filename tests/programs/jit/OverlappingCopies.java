import java.util.Arrays;

/** An overlapping copy must happen exactly once, wherever the frame is deoptimized, and a failed one not at all. */
public class OverlappingCopies {
    static int rotate(int[] values, int count) {
        int first = values[0];
        try {
            System.arraycopy(values, 1, values, 0, count);
        } catch (ArrayIndexOutOfBoundsException refused) {
            return 1;
        }
        values[count] = first;
        return 0;
    }

    public static void main(String[] args) {
        int[] values = {1, 2, 3, 4, 5, 6, 7};
        int refusals = 0;
        for (int i = 0; i < 30_000; i++) refusals += rotate(values, i > 25_000 && i % 100 == 0 ? 7 : 1 + i % 6);
        System.out.println(Arrays.toString(values) + " " + refusals);
    }
}
