package demilab;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The times of one process, slice by slice, and whether they have stopped changing. The first quarter of the slices is
 * left to warming up, and the other three must lie at one level. So the longer a benchmark takes to get there, the
 * longer it must stay, and one that keeps getting faster or slower never passes.
 */
final class SteadyState {
    static final int FEWEST_SLICES = 12;
    /** The most that the highest level may be, as a multiple of the lowest. */
    static final double TOLERANCE = 1.05;
    /** In bytes a nanosecond. While a heap grows faster than this, the first touches of its pages add to the time. */
    static final double MOST_GROWTH = 0.01;

    /**
     * {@code bestPace} is the nanoseconds an operation took in the slice's fastest batch. It shows the speed of the
     * code even on a busy machine, whose other work only ever adds time.
     */
    record Slice(long nanos, long operations, double bestPace, long residentBytes) {}

    final List<Slice> slices = new ArrayList<>();

    /** True now and then as the series grows. Looking after every slice would find a level by chance. */
    boolean isTimeToLook() { return slices.size() % Math.max(4, Integer.highestOneBit(slices.size()) / 4) == 0; }

    boolean isSettled() {
        if (slices.size() < FEWEST_SLICES) return false;
        double second = level(2), third = level(3), fourth = level(4);
        return Math.max(second, Math.max(third, fourth)) <= TOLERANCE * Math.min(second, Math.min(third, fourth))
            && isMemorySteady();
    }

    /** The mean of the second half, so that collections count; without the few slices in which the memory grew. */
    double nanosPerOperation() {
        List<Slice> steady = isMemorySteady() ? withoutGrowth() : quarters(3, 4);
        double operations = 0;
        for (Slice slice : steady) operations += slice.operations;
        return nanosOf(steady) / operations;
    }

    /** The time before the first slice that came within a tenth of that mean. */
    long warmUpNanos() {
        double near = 1.1 * nanosPerOperation();
        int first = 0;
        while (slices.get(first).nanos > near * slices.get(first).operations) first++;
        return nanosOf(slices.subList(0, first));
    }

    /** The lower quartile of a quarter's paces. */
    private double level(int quarter) {
        List<Slice> part = quarters(quarter, quarter);
        double[] paces = new double[part.size()];
        for (int i = 0; i < paces.length; i++) paces[i] = part.get(i).bestPace;
        Arrays.sort(paces);
        return paces[paces.length / 4];
    }

    private boolean isMemorySteady() { return 4 * withoutGrowth().size() >= 3 * quarters(3, 4).size(); }

    /** Of the second half. */
    private List<Slice> withoutGrowth() {
        List<Slice> kept = new ArrayList<>();
        long peak = 0;
        for (int i = 0; i < slices.size(); i++) {
            Slice slice = slices.get(i);
            if (i >= slices.size() / 2 && slice.residentBytes - peak <= MOST_GROWTH * slice.nanos) kept.add(slice);
            peak = Math.max(peak, slice.residentBytes);
        }
        return kept;
    }

    private List<Slice> quarters(int first, int last) {
        return slices.subList(slices.size() * (first - 1) / 4, slices.size() * last / 4);
    }

    private static long nanosOf(List<Slice> part) {
        long nanos = 0;
        for (Slice slice : part) nanos += slice.nanos;
        return nanos;
    }
}
