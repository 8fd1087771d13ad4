/**
 * One cell of the dispatch experiment: {@code DispatchLoop CALL RECEIVERS ORDER SEED WARM_PASSES MILLISECONDS}.
 * Prints a checksum, and the picoseconds that a call took in the fastest pass. It is kept to plain Java, with no
 * lambdas or concatenation, because hundreds of processes run it.
 */
final class DispatchLoop {
    /** Too many calls for a branch predictor to learn their order. They share a few objects, which stay in the cache. */
    static final int CALLS = 131_072;
    static final int SLICE = 64;

    interface Stepper { int step(int x); }

    abstract static class Base implements Stepper {
        @Override public abstract int step(int x);
        final int fixedStep(int x) { return x + 1; }
    }

    static class R1 extends Base { @Override public int step(int x) { return x + 1; } }
    static class R2 extends Base { @Override public int step(int x) { return x + 2; } }
    static class R3 extends Base { @Override public int step(int x) { return x + 3; } }
    static class R4 extends Base { @Override public int step(int x) { return x + 4; } }
    static class R5 extends Base { @Override public int step(int x) { return x + 5; } }
    static class R6 extends Base { @Override public int step(int x) { return x + 6; } }
    static class R7 extends Base { @Override public int step(int x) { return x + 7; } }
    static class R8 extends Base { @Override public int step(int x) { return x + 8; } }
    static class R9 extends Base { @Override public int step(int x) { return x + 9; } }
    static class R10 extends Base { @Override public int step(int x) { return x + 10; } }
    static class R11 extends Base { @Override public int step(int x) { return x + 11; } }
    static class R12 extends Base { @Override public int step(int x) { return x + 12; } }
    static class R13 extends Base { @Override public int step(int x) { return x + 13; } }
    static class R14 extends Base { @Override public int step(int x) { return x + 14; } }
    static class R15 extends Base { @Override public int step(int x) { return x + 15; } }
    static class R16 extends Base { @Override public int step(int x) { return x + 16; } }

    /** Loading it tells a reader of the VM's events that timing has begun. */
    static final class Timing {
        static void begin() {}
    }

    // Each result is the next call's argument, so no call is dead.
    static int virtualLoop(Base[] receivers, int x) {
        for (Base receiver : receivers) x = receiver.step(x);
        return x;
    }

    static int interfaceLoop(Stepper[] receivers, int x) {
        for (Stepper receiver : receivers) x = receiver.step(x);
        return x;
    }

    static int directLoop(Base[] receivers, int x) {
        for (Base receiver : receivers) x = receiver.fixedStep(x);
        return x;
    }

    static int emptyLoop(Base[] receivers, int x) {
        for (Base receiver : receivers) if (receiver != null) x++;
        return x;
    }

    static int pass(char call, Base[] receivers, int x) {
        return switch (call) {
            case 'v' -> virtualLoop(receivers, x);
            case 'i' -> interfaceLoop(receivers, x);
            case 'd' -> directLoop(receivers, x);
            default -> emptyLoop(receivers, x);
        };
    }

    /** In turn, at random, or skewed: the first class nine times in ten, and the others at random. */
    static Base[] arrange(int classes, char order, long seed) {
        Base[] all = {
            new R1(), new R2(), new R3(), new R4(), new R5(), new R6(), new R7(), new R8(),
            new R9(), new R10(), new R11(), new R12(), new R13(), new R14(), new R15(), new R16(),
        };
        Base[] receivers = new Base[CALLS];
        for (int i = 0; i < CALLS; i++) {
            seed = seed * 6364136223846793005L + 1442695040888963407L;
            int random = (int) (seed >>> 33);
            int skewed = classes == 1 || random % 10 != 0 ? 0 : 1 + random / 10 % (classes - 1);
            receivers[i] = all[order == 'c' ? i % classes : order == 'r' ? random % classes : skewed];
        }
        return receivers;
    }

    /** One pass as many short loops, so that the loop's method is compiled whole, not entered in the middle. */
    static int warmUp(char call, Base[] receivers) {
        Base[] slice = new Base[SLICE];
        int checksum = 0;
        for (int start = 0; start < CALLS; start += SLICE) {
            System.arraycopy(receivers, start, slice, 0, SLICE);
            checksum = pass(call, slice, checksum);
        }
        return checksum;
    }

    public static void main(String[] args) {
        char call = args[0].charAt(0);
        Base[] receivers = arrange(Integer.parseInt(args[1]), args[2].charAt(0), Long.parseLong(args[3]));

        int checksum = warmUp(call, receivers);
        for (int i = Integer.parseInt(args[4]); i > 0; i--) pass(call, receivers, 0);

        Timing.begin();
        long best = Long.MAX_VALUE, budget = Long.parseLong(args[5]) * 1_000_000;
        for (int passes = 0; budget > 0; passes++) {
            long start = System.nanoTime();
            int result = pass(call, receivers, 0);
            long elapsed = System.nanoTime() - start;
            if (result != checksum) throw new AssertionError("a pass gave another result");
            best = Math.min(best, elapsed);
            if (passes >= 2) budget -= elapsed;
        }
        System.out.println(checksum);
        System.out.println(best * 1000 / CALLS);
    }
}
