/** Loops that are copied for each value of a flag or class of a receiver, and paths that skip tests they have passed. */
public class VersionedLoopsAndPaths {
    interface Step { long apply(long sum, int value); default int bonus() { return 1; } }
    interface Marked { int mark(); }
    record Add(int by) implements Step { public long apply(long sum, int value) { return sum + value + by; } }
    record Scale(int by) implements Step, Marked {
        public long apply(long sum, int value) { return sum * by + value; }
        public int mark() { return 5; }
    }
    record Divide(int by) implements Step {
        public long apply(long sum, int value) { return sum + 1000 / (value - by); }
        public int bonus() { return 7; }
    }
    record Late() implements Step, Marked {
        public long apply(long sum, int value) { return sum ^ value; }
        public int mark() { return 9; }
    }

    static int reached;

    static long fold(int[] values, int count, Step step, boolean doubles, Object filter) {
        long sum = 1;
        for (int i = 0; i < count; i++) {
            reached = i;
            sum = step.apply(sum, doubles ? 2 * values[i] : values[i]);
            if (filter instanceof Marked marked) sum += marked.mark();
        }
        return sum;
    }

    static long visit(Step[] steps) {
        long sum = 0;
        for (Step step : steps) {
            sum = step.apply(sum, 3) + step.bonus();
            if (step instanceof Marked marked) sum += marked.mark();
            if (step.getClass() == Add.class) sum--;
        }
        return sum;
    }

    static void attempt(String name, java.util.function.LongSupplier work) {
        try {
            System.out.println(name + " " + work.getAsLong());
        } catch (RuntimeException e) {
            System.out.println(name + " " + e.getClass().getSimpleName() + " at " + reached);
        }
    }

    public static void main(String[] args) {
        int[] values = java.util.stream.IntStream.range(0, 40).toArray();
        Step[] steps = {new Add(2), new Scale(3), new Divide(-1), new Scale(5), new Add(1), new Divide(-7)};
        Object[] filters = {null, "text", new Scale(1), "more", new Scale(2)};
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum = sum * 3 + fold(values, 40, steps[i % 6], i % 7 < 3, filters[i % 5]) + visit(steps);
        System.out.println(sum);
        attempt("no rounds, no step", () -> fold(values, 0, null, true, null));
        attempt("no step", () -> fold(values, 40, null, true, null));
        attempt("past the end", () -> fold(values, 41, steps[1], false, filters[2]));
        attempt("by zero", () -> fold(values, 40, new Divide(34), true, filters[1]));
        attempt("new class", () -> fold(values, 40, new Late(), false, new Late()));
        steps[3] = new Late();
        attempt("new class on a path", () -> visit(steps));
        steps[4] = null;
        attempt("null on a path", () -> visit(steps));
    }
}
