import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.*;
import java.util.function.DoubleUnaryOperator;

/** Math keeps to its specification where the C library and the processor promise something else. */
public class MathOnHardInputs {
    static final Random random = new Random(11);
    static final Map<String, Integer> faults = new TreeMap<>();
    static final double[] SPECIAL = {
        0.0, -0.0, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 1.5, -1.5, 2.5, -2.5, Math.nextDown(0.5), -Math.nextUp(0.5), Math.nextUp(1.0),
        Math.nextDown(1.0), Double.MIN_VALUE, -Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE, -Double.MAX_VALUE, 0x1p31,
        -0x1p31, 0x1p52 + 1, -0x1p52 - 1, 0x1p52 - 0.5, 0x1p53, 0x1p63, -0x1p63, 709.782712893384, 710, -745.13, -746,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN, Double.longBitsToDouble(0x7ff0000000000001L),
        Double.longBitsToDouble(0xfff8000000000123L)};

    static void check(String what, boolean holds) { faults.merge(what, holds ? 0 : 1, Integer::sum); }

    static void same(String what, double got, double wanted) { check(what, Double.compare(got, wanted) == 0); }

    /** Both are within an ulp of the truth. Zeros, infinities and NaNs must be just the same. */
    static void near(String what, double got, double strict) {
        boolean isSpecial = strict == 0 || !Double.isFinite(strict);
        check(what, isSpecial ? Double.compare(got, strict) == 0 : Math.abs(got - strict) <= Math.ulp(strict));
    }

    static void angle(double x) {
        near("sin", Math.sin(x), StrictMath.sin(x));
        near("cos", Math.cos(x), StrictMath.cos(x));
        near("tan", Math.tan(x), StrictMath.tan(x));
    }

    static void unary(double x) {
        angle(x);
        near("exp", Math.exp(x), StrictMath.exp(x));
        near("square", Math.pow(x, 2), StrictMath.pow(x, 2));
        near("root", Math.pow(x, 0.5), StrictMath.pow(x, 0.5));
        near("log", Math.log(x), StrictMath.log(x));
        near("log10", Math.log10(x), StrictMath.log10(x));
        same("floor", Math.floor(x), StrictMath.floor(x));
        same("ceil", Math.ceil(x), StrictMath.ceil(x));
        same("rint", Math.rint(x), StrictMath.rint(x));
        same("abs", Math.abs(x), x <= 0 ? 0 - x : x);
        check("round", Math.round(x) == rounded(x));
        check("round a float", Math.round((float) x) == (int) (double) rounded((float) x));
    }

    static long rounded(double x) {
        if (!(Math.abs(x) < 0x1p52)) return (long) x;
        long whole = (long) x;
        return whole + (x - whole >= 0.5 ? 1 : x - whole < -0.5 ? -1 : 0);
    }

    static void binary(double x, double y) {
        near("pow", Math.pow(x, y), StrictMath.pow(x, y));
        boolean isNaN = x != x || y != y, isLess = Double.compare(x, y) < 0;
        same("min", Math.min(x, y), isNaN ? Double.NaN : isLess ? x : y);
        same("max", Math.max(x, y), isNaN ? Double.NaN : isLess ? y : x);
        same("min of floats", Math.min((float) x, (float) y), (float) Math.min(x, y));
        same("max of floats", Math.max((float) x, (float) y), (float) Math.max(x, y));
        same("fma with zero", Math.fma(x, y, -0.0), x * y);
        same("fma with one", Math.fma(x, 1, y), x + y);
    }

    /** What is left of a product after its rounding is exact, and is lost if the product is rounded first. */
    static void residues(double x, double y) {
        BigDecimal rest = new BigDecimal(x).multiply(new BigDecimal(y)).subtract(new BigDecimal(x * y));
        check("fma", new BigDecimal(Math.fma(x, y, -(x * y))).compareTo(rest) == 0);
        float a = (float) x, b = (float) y;
        same("fma of floats", Math.fma(a, b, -(a * b)), (double) a * b - a * b);
    }

    static BigInteger arctanOfInverse(int n, int bits) {
        BigInteger sum = BigInteger.ZERO, power = BigInteger.ONE.shiftLeft(bits).divide(BigInteger.valueOf(n));
        for (int k = 1; power.signum() != 0; k += 2, power = power.divide(BigInteger.valueOf(-n * n))) {
            sum = sum.add(power.divide(BigInteger.valueOf(k)));
        }
        return sum;
    }

    /** The denominators of the continued fraction of 2^e / (pi/2) give the doubles that are nearest to its multiples. */
    static void anglesNearRightAngles() {
        int bits = 1300;
        BigInteger halfPi = arctanOfInverse(5, bits).shiftLeft(3).subtract(arctanOfInverse(239, bits).shiftLeft(1));
        for (int exponent = -52; exponent <= 971; exponent++) {
            BigInteger above = BigInteger.ONE.shiftLeft(160);
            BigInteger below = BigInteger.ONE.shiftLeft(bits + exponent).mod(halfPi).shiftLeft(160).divide(halfPi);
            for (long before = 0, denominator = 1; below.signum() != 0; ) {
                BigInteger[] step = above.divideAndRemainder(below);
                if (step[0].doubleValue() * denominator + before >= 0x1p53) break;
                before += step[0].longValue() * denominator;
                long next = before;
                before = denominator;
                denominator = next;
                angle(Math.scalb((double) denominator, exponent));
                angle(Math.scalb(-3.0 * denominator, exponent));
                above = below;
                below = step[1];
            }
        }
        for (int turns = 1; turns < 20_000; turns++) angle(turns * (Math.PI / 2));
    }

    /** Finds where a slowly rising function steps to its next value, and looks at the arguments around that. */
    static void rises(String what, DoubleUnaryOperator function, double from, double to) {
        long low = Double.doubleToLongBits(from + random.nextDouble() * (to - from)), high = Double.doubleToLongBits(to);
        double start = function.applyAsDouble(Double.longBitsToDouble(low));
        while (high - low > 1) {
            long middle = low + (high - low) / 2;
            if (function.applyAsDouble(Double.longBitsToDouble(middle)) > start) high = middle;
            else low = middle;
        }
        boolean holds = true;
        double x = Double.longBitsToDouble(low - 8);
        for (int i = 0; i < 16; i++, x = Math.nextUp(x)) holds &= function.applyAsDouble(x) <= function.applyAsDouble(Math.nextUp(x));
        check(what + " is monotonic", holds);
    }

    static void exactResults() {
        for (int n = 0; n <= 22; n++) same("log10 of a power of ten", Math.log10(Double.parseDouble("1e" + n)), n);
        for (long base = -300; base <= 300; base++) {
            double power = 1;
            for (int n = 0; n < 60 && Math.abs(power) <= 0x1p53 - 1; n++, power *= base) same("whole pow", Math.pow(base, n), power + 0.0);
        }
        for (int n = -1074; n <= 1023; n++) same("pow of two", Math.pow(2, n), Math.scalb(1.0, n));
    }

    public static void main(String[] args) {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 1000;
        anglesNearRightAngles();
        exactResults();
        for (int round = 0; round < rounds; round++) {
            double any = Double.longBitsToDouble(random.nextLong()), usual = random.nextGaussian() * 100;
            double special = SPECIAL[round % SPECIAL.length];
            for (double x : new double[] {any, usual, Math.rint(usual) / 2, special}) unary(x);
            for (double y : SPECIAL) binary(special, y);
            binary(Math.abs(usual), random.nextGaussian() * 20);
            residues(usual, random.nextGaussian());
            rises("sin", Math::sin, 1, 1.57);
            rises("cos", x -> -Math.cos(x), 0.001, 1);
            rises("tan", Math::tan, 0.001, 1.5);
            rises("log10", Math::log10, 0.5, 1000);
            rises("exp", Math::exp, 1e-6, 0.1);
            rises("log", Math::log, 1e10, 1e300);
            rises("pow of a base", x -> Math.pow(x, 0.001), 2, 1000);
            rises("pow to an exponent", x -> Math.pow(1.001, x), 0.5, 10);
        }
        System.out.println(faults);
    }
}
