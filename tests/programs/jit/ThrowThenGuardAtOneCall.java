import java.lang.reflect.Method;

/** One call is left twice: by an exception, with an empty operand stack, and then by a failed guard, with its operands. */
public class ThrowThenGuardAtOneCall {
    static long sum;

    static class Adder {
        long add(long a, long b, boolean throwing) {
            if (throwing) throw new IllegalStateException();
            return a + b;
        }
    }

    static class Latecomer extends Adder {
        @Override long add(long a, long b, boolean throwing) { return a - b; }
    }

    static long call(Adder adder, long a, boolean throwing) {
        long b = sum;
        try {
            return a * 3 + adder.add(a + 1, b + 2, throwing);
        } catch (IndexOutOfBoundsException never) {
            return -1;
        }
    }

    static void mix(Adder adder, int round, boolean throwing) {
        try {
            sum = sum * 31 + call(adder, round, throwing);
        } catch (IllegalStateException expected) {
            sum++;
        }
    }

    public static void main(String[] args) throws Exception {
        Adder usual = new Adder(), late = new Latecomer();
        // The throw is compiled and inlined before it has ever passed through call().
        for (int round = 0; round < 100; round++) {
            try {
                usual.add(1, 2, round % 2 == 0);
            } catch (IllegalStateException expected) {
                sum++;
            }
        }
        // Reflection keeps mix() out of this method's own compiled loop.
        Method mix = ThrowThenGuardAtOneCall.class.getDeclaredMethod("mix", Adder.class, int.class, boolean.class);
        for (int round = 0; round < 200; round++) mix.invoke(null, round < 150 ? usual : late, round, round == 100);
        System.out.println(sum);
    }
}
