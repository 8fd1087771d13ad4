// javac: -g
// vm: -Xmx64m
// args: 0 3000
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/**
 * Damages valid classes at random, then loads, verifies and runs each. The arguments are the first seed, the number of
 * mutants, and any seeds to leave out, for a mutant can loop for ever.
 */
public class Main {
    static final String[] SAMPLES = {"Numbers", "Instances", "Modern", "Pair", "Defaults"};
    static final int CALLS = 40;

    public static void main(String[] args) throws Exception {
        byte[][] originals = new byte[SAMPLES.length][];
        for (int i = 0; i < SAMPLES.length; i++) {
            originals[i] = Main.class.getResourceAsStream(SAMPLES[i] + ".class").readAllBytes();
        }
        int first = Integer.parseInt(args[0]);
        for (int seed = first; seed < first + Integer.parseInt(args[1]); seed++) {
            if (Arrays.asList(args).subList(2, args.length).contains(Integer.toString(seed))) continue;
            int sample = seed % SAMPLES.length;
            System.out.println(seed + " " + fate(SAMPLES[sample], mutate(originals[sample], seed)));
        }
    }

    static byte[] mutate(byte[] original, int seed) {
        Random random = new Random(seed * 0x9E3779B97F4A7C15L);
        byte[] bytes = original.clone();
        // Older versions have other rules, and are verified by inference.
        if (random.nextInt(5) == 0) bytes[7] = (byte) (47 + random.nextInt(8));
        int poolEnd = poolEnd(original);
        for (int left = 1 + random.nextInt(5) / 4; left > 0; left--) {
            int at = random.nextInt(8, bytes.length);
            if (random.nextInt(5) > 0) at = random.nextInt(poolEnd, bytes.length);
            if (random.nextBoolean()) at = inCode(original, random);
            switch (random.nextInt(5)) {
                case 0 -> bytes[at] = (byte) random.nextInt(256);
                case 1 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
                case 2 -> bytes[at] = original[inCode(original, random)];
                default -> bytes[at] += random.nextBoolean() ? 1 : -1;
            }
        }
        return bytes;
    }

    static int poolEnd(byte[] bytes) {
        ByteBuffer file = ByteBuffer.wrap(bytes);
        int at = 10;
        for (int left = file.getChar(8) - 1; left > 0; left--) {
            int tag = bytes[at];
            at += switch (tag) {
                case 1 -> 3 + file.getChar(at + 1);
                case 7, 8, 16 -> 3;
                case 15 -> 4;
                case 5, 6 -> 9;
                default -> 5;
            };
            if (tag == 5 || tag == 6) left--;
        }
        return at;
    }

    /** An offset in the bytecode of some method. In these samples Code is a method's first attribute. */
    static int inCode(byte[] bytes, Random random) {
        ByteBuffer file = ByteBuffer.wrap(bytes);
        int at = poolEnd(bytes) + 6;
        at += 2 + 2 * file.getChar(at);
        int chosen = 0;
        int total = 0;
        for (boolean methods : new boolean[] {false, true}) {
            int members = file.getChar(at);
            for (at += 2; members > 0; members--) {
                int attributes = file.getChar(at + 6);
                at += 8;
                int length = methods && attributes > 0 ? file.getInt(at + 10) : 0;
                total += length;
                if (length > 0 && random.nextInt(total) < length) chosen = at + 14 + random.nextInt(length);
                for (; attributes > 0; attributes--) at += 6 + file.getInt(at + 2);
            }
        }
        return chosen;
    }

    static String fate(String name, byte[] bytes) {
        Method run;
        try {
            Class<?> mutant = new Definer().define(name, bytes);
            run = Class.forName(name, true, mutant.getClassLoader()).getDeclaredMethod("run", int.class);
            run.setAccessible(true);
        } catch (LinkageError e) {
            // Which error it is depends on the order of the checks, where there are two faults.
            return "refused";
        } catch (ReflectiveOperationException | RuntimeException e) {
            return "has no entry";
        }
        long digest = 0;
        for (int i = 0; i < CALLS; i++) digest = digest * 31 + outcome(run, i).hashCode();
        return "ran " + digest + " " + outcome(run, 7);
    }

    static String outcome(Method run, int argument) {
        try {
            return String.valueOf(run.invoke(null, argument)).replaceAll("@[0-9a-f]+|Lambda.*|[^ -~]", "");
        } catch (InvocationTargetException e) {
            return e.getCause().getClass().getName();
        } catch (IllegalAccessException | NullPointerException e) {
            return "cannot be called";
        }
    }

    static class Definer extends ClassLoader {
        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }
    }
}
