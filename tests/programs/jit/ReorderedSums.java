import java.util.Arrays;

/** Products of matrices whose sums are made side by side or stored late, until a row is short, missing or shared. */
public class ReorderedSums {
    static final int SIZE = 23;

    interface Product {
        void multiply(double[][] a, double[][] b, double[][] c, int terms);
    }

    /** Each has its own code, so that each fault meets code that still guesses. */
    static final Product[] PRODUCTS = {
        (a, b, c, terms) -> { for (int i = 0; i < SIZE; i++) for (int j = 0; j < SIZE; j++) for (int k = 0; k < terms; k++) c[i][j] += a[i][k] * b[k][j]; },
        (a, b, c, terms) -> { for (int i = 0; i < SIZE; i++) for (int j = 0; j < SIZE; j++) for (int k = 0; k < terms; k++) c[i][j] -= a[i][k] * b[k][j]; },
        (a, b, c, terms) -> { for (int i = 0; i < SIZE; i++) for (int j = SIZE - 1; j >= 0; j--) for (int k = 0; k < terms; k++) c[i][j] += a[i][k] / b[k][j]; },
        (a, b, c, terms) -> { for (int i = 0; i < SIZE; i++) for (int j = 0; j < SIZE; j++) { double s = j; for (int k = 0; k < terms; k++) s += a[i][k] * b[k][j]; c[i][j] = s; } },
        (a, b, c, terms) -> { for (int i = 0; i < SIZE; i++) for (int j = 0; j < SIZE; j++) { double s = 0; for (int k = 0; k < terms; k++) s += a[i][k] * b[k][j]; c[i][j] = s; } },
    };

    static double[][] matrix(int seed) {
        double[][] rows = new double[SIZE][SIZE];
        for (int i = 0; i < SIZE * SIZE; i++) rows[i / SIZE][i % SIZE] = 1.0 / (seed + i % 37);
        return rows;
    }

    static String run(Product product, int fault) {
        double[][] a = matrix(1), b = matrix(2), c = matrix(3);
        switch (fault) {
            case 0 -> b[17] = Arrays.copyOf(b[17], 6);
            case 1 -> c[4] = b[9];
            case 2 -> b[11] = null;
            case 3 -> c[5] = a[5];
            case 4 -> c[2] = new double[9];
            default -> { }
        }
        String outcome = "done";
        try {
            product.multiply(a, b, c, fault == 5 ? 0 : SIZE);
        } catch (ArrayIndexOutOfBoundsException | NullPointerException e) {
            outcome = e.getClass().getSimpleName();
        }
        return outcome + " " + Arrays.deepHashCode(c);
    }

    public static void main(String[] args) {
        for (int i = 0; i < PRODUCTS.length; i++) {
            for (int round = 0; round < 60; round++) run(PRODUCTS[i], -1);
            for (int fault = 0; fault < 7; fault++) System.out.println(run(PRODUCTS[i], (i + fault) % 7));
        }
    }
}
