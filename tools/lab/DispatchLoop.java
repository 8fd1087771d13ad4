/**
 * The loops that the lab times. One cell of the dispatch experiment is
 * {@code DispatchLoop WARM_PASSES MILLISECONDS CALL RECEIVERS ORDER SEED}; a replay generates its own loops and classes.
 * For each loop it prints a checksum, and the picoseconds that a call took in the fastest pass. It is kept to plain
 * Java, with no lambdas or concatenation, because hundreds of processes run it.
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

    /** A call site, and the receivers that it gets in each pass. */
    abstract static class Loop {
        Base[] receivers;
        int checksum;
        long best = Long.MAX_VALUE;

        abstract int pass(Base[] receivers, int x);
    }

    static Loop builtIn(char call, Base[] receivers) {
        Loop loop = new Loop() {
            @Override int pass(Base[] receivers, int x) {
                return switch (call) {
                    case 'v' -> virtualLoop(receivers, x);
                    case 'i' -> interfaceLoop(receivers, x);
                    case 'd' -> directLoop(receivers, x);
                    default -> emptyLoop(receivers, x);
                };
            }
        };
        loop.receivers = receivers;
        return loop;
    }

    abstract static class Recorded extends Loop {
        /** At the lab's threshold, too few to have a loop compiled, and enough to have a method compiled. */
        static final int SAMPLES = 1024, CALLS_OF_EACH = 256;

        /** An object of each class, in the recording's order. */
        abstract Base[] classes();

        /** The file has a byte for each call. */
        void read(String file) throws java.io.IOException {
            Base[] classes = classes();
            byte[] indexes;
            try (var in = new java.io.FileInputStream(file)) {
                indexes = in.readAllBytes();
            }
            receivers = new Base[indexes.length];
            for (int i = 0; i < indexes.length; i++) receivers[i] = classes[indexes[i] & 0xff];
            settle(classes);
        }

        /** The site's profile is made from the whole recording, and a rare class causes no compile later. */
        private void settle(Base[] classes) {
            Base[] sample = new Base[SAMPLES];
            for (int i = 0; i < SAMPLES; i++) sample[i] = receivers[(int) (i * 2654435761L % receivers.length)];
            pass(classes, pass(sample, 0));
            for (Base each : classes) {
                for (int i = 0; i < CALLS_OF_EACH; i++) each.step(i);
            }
        }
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
    static int warmUp(Loop loop) {
        int checksum = 0;
        for (int start = 0; start < loop.receivers.length; start += SLICE) {
            Base[] slice = new Base[Math.min(SLICE, loop.receivers.length - start)];
            System.arraycopy(loop.receivers, start, slice, 0, slice.length);
            checksum = loop.pass(slice, checksum);
        }
        return checksum;
    }

    /** The loops take turns. */
    static void measure(Loop[] loops, String[] args) {
        for (Loop loop : loops) {
            loop.checksum = warmUp(loop);
            for (int i = Integer.parseInt(args[0]); i > 0; i--) loop.pass(loop.receivers, 0);
        }

        Timing.begin();
        long budget = Long.parseLong(args[1]) * 1_000_000;
        for (int passes = 0; budget > 0; passes++) {
            for (Loop loop : loops) {
                long start = System.nanoTime();
                int result = loop.pass(loop.receivers, 0);
                long elapsed = System.nanoTime() - start;
                if (result != loop.checksum) throw new AssertionError("a pass gave another result");
                loop.best = Math.min(loop.best, elapsed);
                if (passes >= 2) budget -= elapsed;
            }
        }
        for (Loop loop : loops) {
            System.out.println(loop.checksum);
            System.out.println(loop.best == Long.MAX_VALUE ? 0 : loop.best * 1000 / loop.receivers.length);
        }
    }

    /** The arguments end with a file for each site. */
    static void replay(Recorded[] sites, String[] args) throws java.io.IOException {
        Loop[] loops = new Loop[sites.length + 1];
        for (int i = 0; i < sites.length; i++) {
            sites[i].read(args[2 + i]);
            loops[i] = sites[i];
        }
        // Random calls between the passes, so that the predictor forgets even a short recording.
        loops[sites.length] = builtIn('v', arrange(16, 'r', 1));
        measure(loops, args);
    }

    public static void main(String[] args) {
        Base[] receivers = arrange(Integer.parseInt(args[3]), args[4].charAt(0), Long.parseLong(args[5]));
        measure(new Loop[] {builtIn(args[2].charAt(0), receivers)}, args);
    }
}
