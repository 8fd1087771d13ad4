/** An in-place fast Fourier transform, forwards and back: strided loops over arrays of doubles. */
public class FourierTransform implements Harness.Benchmark {
    private static final int BITS = 12, SIZE = 1 << BITS;

    private final double[] cosines = new double[SIZE / 2], sines = new double[SIZE / 2];

    public FourierTransform() {
        for (int i = 0; i < SIZE / 2; i++) {
            cosines[i] = StrictMath.cos(2 * Math.PI * i / SIZE);
            sines[i] = StrictMath.sin(2 * Math.PI * i / SIZE);
        }
    }

    private static void reorder(double[] values) {
        for (int i = 0; i < SIZE; i++) {
            int j = Integer.reverse(i) >>> (32 - BITS);
            if (j <= i) continue;
            double held = values[i];
            values[i] = values[j];
            values[j] = held;
        }
    }

    private void transform(double[] real, double[] imaginary) {
        reorder(real);
        reorder(imaginary);
        for (int half = 1; half < SIZE; half *= 2) {
            int stride = SIZE / (2 * half);
            for (int start = 0; start < SIZE; start += 2 * half) {
                for (int i = start, k = 0; i < start + half; i++, k += stride) {
                    double re = real[i + half] * cosines[k] + imaginary[i + half] * sines[k];
                    double im = imaginary[i + half] * cosines[k] - real[i + half] * sines[k];
                    real[i + half] = real[i] - re;
                    imaginary[i + half] = imaginary[i] - im;
                    real[i] += re;
                    imaginary[i] += im;
                }
            }
        }
    }

    @Override public long run() {
        double[] real = new double[SIZE], imaginary = new double[SIZE];
        for (int i = 0; i < SIZE; i++) real[i] = i % 17 - 8;
        long checksum = 0;
        for (int round = 0; round < 150; round++) {
            transform(real, imaginary);
            checksum = checksum * 31 + Double.doubleToLongBits(real[round]);
            transform(imaginary, real);
            for (int i = 0; i < SIZE; i++) {
                real[i] /= SIZE;
                imaginary[i] /= SIZE;
            }
        }
        return checksum;
    }
}
