import java.util.Random;

/** The remainder of doubles and floats, for every gap between the exponents. */
public class FloatingRemainders {
    public static void main(String[] args) {
        double[] edges = {0, Double.MIN_VALUE, Double.MIN_NORMAL, 0x1p-971, 0x1.8p-970, Float.MIN_VALUE, 0.1, 1, 7.5, 0x1p53, 1e300,
            Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN};
        for (double a : edges) {
            for (double b : edges) System.out.println(a % b + " " + -a % b + " " + a % -b + " " + (float) a % (float) -b);
        }
        Random random = new Random(1);
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            double a = Double.longBitsToDouble(random.nextLong() << random.nextInt(2) * random.nextInt(12) & -1L << random.nextInt(53));
            double b = Math.scalb(random.nextBoolean() ? random.nextDouble() : random.nextInt(99), Math.getExponent(a) - random.nextInt(i % 9 == 0 ? 2000 : 70));
            sum = sum * 31 + Double.doubleToLongBits(a % b) + Float.floatToIntBits((float) a % (float) b);
        }
        System.out.println(sum);
    }
}
