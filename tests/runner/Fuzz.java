import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Compares compiled code with the interpreter on random programs, and shrinks each program on which they differ. */
final class Fuzz {
    /** Starting a compiler or a VM costs more than a program does, so they share. */
    private static final int BATCH = 25;
    private static final List<String> MODES = List.of(
        Mode.VERIFIED,
        Mode.VERIFIED + "--jit-tier=quick",
        Mode.VERIFIED + Mode.WIDE + "--deopt-stress -Xmx8m",
        Mode.VERIFIED + "--dispatch=poly --pic-size=2 --inline=off",
        Mode.BASELINE + Mode.VERIFIED + Mode.WIDE + "--jit-tier=full -Xmx8m");

    private final String demi;
    private final Path work = Files.createTempDirectory("demi-fuzz");

    private Fuzz(String demi) throws Exception {
        this.demi = demi;
    }

    /** Arguments: demi, a folder for the programs that fail, the first seed, and the number of programs. */
    public static void main(String[] args) throws Exception {
        if (args.length != 4) throw new IllegalArgumentException("give the first seed, and the number of programs");
        Fuzz fuzz = new Fuzz(args[0]);
        long first = Long.parseLong(args[2]), count = Long.parseLong(args[3]), failed = 0;
        for (long start = first; start < first + count; start += BATCH) {
            failed += fuzz.checkBatch(LongStream.range(start, Math.min(start + BATCH, first + count)).toArray(), Path.of(args[1]));
        }
        Outcome.delete(fuzz.work);
        System.out.println(count - failed + " passed, " + failed + " failed");
        System.exit(failed == 0 ? 0 : 1);
    }

    /** A batch runs in the first mode, and in one of the others. Returns the number of programs that fail. */
    private int checkBatch(long[] seeds, Path failures) throws Exception {
        List<String> lines = new ArrayList<>();
        for (long seed : seeds) lines.addAll(RandomProgram.generate(seed, "P" + seed));
        build(lines, seeds);
        Outcome right = run("-Xint");
        if (!right.status().equals("status 0")) throw new IllegalStateException("the interpreter fails: " + right);
        for (String mode : List.of(MODES.get(0), MODES.get(1 + (int) (seeds[0] / BATCH % (MODES.size() - 1))))) {
            Outcome outcome = run(mode);
            if (outcome.equals(right)) continue;
            List<String> agreed = outcome.out().lines().filter(right.out().lines().toList()::contains).toList();
            int index = 0;
            while (index < Math.min(agreed.size(), seeds.length - 1) && agreed.get(index).startsWith(seeds[index] + " ")) index++;
            Path saved = Files.createDirectories(failures.resolve("seed" + seeds[index])).resolve("Main.java");
            System.out.println("FAIL seed " + seeds[index] + " with " + mode + ": " + saved + "\n" + outcome.differenceFrom(right, false));
            shrink(seeds[index], mode);
            Files.write(saved, Files.readAllBytes(work.resolve("Main.java")));
            return Math.max(1, outcome.status().equals(right.status()) ? seeds.length - agreed.size() : 1);
        }
        return 0;
    }

    private void build(List<String> programs, long... seeds) throws Exception {
        List<String> lines = new ArrayList<>(List.of(RandomObjects.IMPORTS));
        lines.addAll(programs);
        lines.add("public class Main { public static void main(String[] args) {");
        for (long seed : seeds) lines.add("System.out.print(\"" + seed + " \"); System.out.println(P" + seed + ".run());");
        lines.add("} }");
        Javac.compile(List.of(Files.write(work.resolve("Main.java"), lines)), work, work.toString(), List.of());
    }

    private Outcome run(String mode) throws Exception {
        List<String> command = Mode.launcher(demi, mode);
        command.addAll(List.of("-cp", work.toString(), "Main"));
        return Outcome.of(command, "");
    }

    /** Deletes lines and blocks, last first, for as long as the program still fails. Leaves it built. */
    private void shrink(long seed, String mode) throws Exception {
        List<String> lines = RandomProgram.generate(seed, "P" + seed);
        boolean wanted = !Boolean.getBoolean("noshrink") && fails(lines, seed, mode);
        for (int depth = 1; wanted && depth < 7; depth++) {
            for (int start = lines.size() - 1; start > 0; start--) {
                if (depthAt(lines, start) != depth || lines.get(start).equals("}")) continue;
                int end = start + 1;
                while (depthAt(lines, end) > depth) end++;
                while (lines.get(end).matches("(else|catch|finally)\\b.*")) {
                    do end++; while (depthAt(lines, end) > depth);
                }
                List<String> fewer = new ArrayList<>(lines);
                fewer.subList(start, end).clear();
                if (fails(fewer, seed, mode)) lines = fewer;
            }
        }
        build(lines, seed);
    }

    private static int depthAt(List<String> lines, int index) {
        return lines.subList(0, index).stream().mapToInt(line -> line.endsWith("{") ? 1 : line.equals("}") ? -1 : 0).sum();
    }

    private boolean fails(List<String> lines, long seed, String mode) throws Exception {
        try {
            build(lines, seed);
        } catch (IllegalArgumentException doesNotCompile) {
            return false;
        }
        Outcome right = run("-Xint");
        return right.status().equals("status 0") && !run(mode).equals(right);
    }
}
