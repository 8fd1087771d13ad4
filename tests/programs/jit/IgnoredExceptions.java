/** The VM's own exceptions in hot code: dropped by their handlers, read by them, or passing a lock or a finally first. */
public class IgnoredExceptions {
    static final int[] NUMBERS = {3, 0, 5, 7};
    static final Object[] THINGS = {"a", 1, null, "bcd"};
    static int finallies;

    static int risky(int i) { return ((String) THINGS[i % 5]).length() + 100 / NUMBERS[i % 3]; }

    static synchronized int locked(int i) { return risky(i); }

    static int dropped(int i) {
        int progress = 1;
        try {
            progress += NUMBERS[i % 6];
            progress += risky(i);
        } catch (ArrayIndexOutOfBoundsException outside) {
            return progress + 1000;
        } catch (ClassCastException | NullPointerException notText) {
            return progress + 2000;
        } catch (RuntimeException other) {
            return progress + 3000;
        }
        return progress;
    }

    static int read(int i) {
        try {
            return risky(i);
        } catch (NullPointerException dropped) {
            return -1;
        } catch (RuntimeException error) {
            return error.getClass().getName().length() + error.getStackTrace()[0].getLineNumber();
        }
    }

    static int throughLockAndFinally(int i) {
        try {
            try {
                return locked(i);
            } finally {
                finallies++;
            }
        } catch (RuntimeException dropped) {
            return Thread.holdsLock(IgnoredExceptions.class) ? -1 : -2;
        }
    }

    static int rows(int i) {
        try {
            int[][] grid = new int[3][i % 4 - 1];
            return grid[0] == grid[1] ? -1 : grid[2].length + new long[0][i % 7 - 1].length;
        } catch (NegativeArraySizeException negative) {
            return negative.getMessage().length();
        }
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 1500; i++) sum = sum * 31 + dropped(i) + read(i) + throughLockAndFinally(i) + rows(i);
        System.out.println(sum + " " + finallies);
    }
}
