/** An operand keeps the value that was loaded, whatever then happens to its variable, through collections too. */
public class OperandsOutliveVariables {
    static class Cell { long wide; int narrow; Cell next; }
    static long total;

    static int collect() { System.gc(); return 1; }
    static Cell same(Cell cell, int ignored) { return cell; }

    static long mix(int i, long j, double d, int[] ints, long[] longs, Cell cell) {
        int a = i++ + i * (i = 3) - i-- + (i += i++);
        long b = j + (j = j << 1) - j++ + (longs[i & 1] += j) + longs[a & 1]++;
        int k = ints[i = i & 1] = i = ints[i]++ + a;
        double e = d / (d = 2) + d;
        cell.wide += cell.narrow = k;
        int swap = a;
        a = k + 0 * (k = swap);
        return a + b + k + (long) e + cell.wide++ + (total += i) + (i > 0 ? j : (j = 5)) + j;
    }

    static int survive() {
        Cell cell = new Cell();
        cell.narrow = collect();
        Cell old = cell;
        cell.next = same(cell = new Cell(), collect());
        return same(old, collect()).narrow + (old.next == cell ? 10 : 20);
    }

    static int keepOnThrow(int[] none) {
        int value = 1;
        try {
            value = none[0];
        } catch (NullPointerException e) {
            value += 10;
        }
        try {
            value = value / (value - 11);
        } catch (ArithmeticException e) {
            value += 100;
        }
        return value;
    }

    public static void main(String[] args) {
        int[] ints = {1, 2};
        long[] longs = {3, 4};
        Cell cell = new Cell();
        for (int round = 0; round < 40; round++) {
            System.out.println(mix(round, round * 7L, round, ints, longs, cell) + " " + survive() + " " + keepOnThrow(null));
        }
    }
}
