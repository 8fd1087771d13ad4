import java.util.ArrayList;
import java.util.List;

/** A recursion that passes through hot code and cold code in turn goes as deep as any other. */
public class DeepRecursionAcrossTiers {
    interface Step { int take(int depth); }

    static int hot(Step step, int depth) { return depth == 0 ? 0 : step.take(depth - 1) + 1; }

    static class Cold implements Step {
        @Override public int take(int depth) { return hot(this, depth); }
    }

    static int visit(List<Integer> children, int depth) {
        int[] deepest = {0};
        if (depth > 0) children.forEach(child -> deepest[0] = visit(children, depth - 1) + child);
        return deepest[0];
    }

    public static void main(String[] args) {
        List<Integer> children = new ArrayList<>(List.of(1));
        Step[] steps = {depth -> 1, depth -> 2, depth -> 3};
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            sum += hot(steps[i % 3], 1);
            children.forEach(child -> { });
        }
        System.out.println(sum + " " + hot(new Cold(), 3000) + " " + visit(children, 1500));
    }
}
