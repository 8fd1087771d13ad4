/** Code that loads a constant object right after a call is invalidated in that call, and then the heap is collected. */
public class InvalidatedCodeHoldsReferences {
    static class Base {
        int value() { return 1; }
    }

    static class Late extends Base {
        @Override int value() { return 2; }
    }

    static Base receiver = new Base();
    static Object kept;

    static void maybeChange(int round) {
        // Too large and too recursive to be inlined, so the caller's frame waits at a real call.
        if (round < 0) maybeChange(round + 1);
        if (round != 40_000) return;
        try {
            receiver = (Base) Class.forName("InvalidatedCodeHoldsReferences$Late").getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException error) {
            throw new AssertionError(error);
        }
        System.gc();
        System.gc();
    }

    static int step(int round) {
        maybeChange(round % 2 == 1 ? -3 : round);
        kept = "a constant";
        return receiver.value();
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 50_000; round++) sum += step(round);
        System.out.println(sum + " " + kept);
    }
}
