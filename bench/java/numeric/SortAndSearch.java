/** A merge sort, binary searches and a backtracking search: branches that cannot be predicted, and recursion. */
public class SortAndSearch implements Harness.Benchmark {
    private static void sort(int[] from, int[] to, int start, int end) {
        if (end - start < 2) return;
        int middle = (start + end) >>> 1;
        sort(to, from, start, middle);
        sort(to, from, middle, end);
        for (int i = start, left = start, right = middle; i < end; i++) {
            to[i] = right == end || left < middle && from[left] <= from[right] ? from[left++] : from[right++];
        }
    }

    private static int rank(int[] sorted, int key) {
        int low = 0, high = sorted.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (sorted[middle] < key) low = middle + 1; else high = middle;
        }
        return low;
    }

    private static int queens(int all, int columns, int rising, int falling) {
        if (columns == all) return 1;
        int solutions = 0;
        for (int free = all & ~(columns | rising | falling); free != 0; free &= free - 1) {
            int bit = free & -free;
            solutions += queens(all, columns | bit, (rising | bit) << 1, (falling | bit) >> 1);
        }
        return solutions;
    }

    @Override public long run() {
        int[] keys = new int[120_000];
        for (int i = 0, random = 7; i < keys.length; i++) keys[i] = random = random * 1_664_525 + 1_013_904_223;
        int[] sorted = keys.clone();
        sort(keys.clone(), sorted, 0, keys.length);
        long checksum = queens((1 << 12) - 1, 0, 0, 0);
        for (int key : keys) checksum = checksum * 31 + rank(sorted, key);
        return checksum;
    }
}
