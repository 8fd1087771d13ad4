import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs test programs on java, and on demi in each mode, and lists the differences. */
final class RunPrograms {
    /** Arguments: demi, the programs' folder, a folder for what is built; then groups, programs, and --all-modes. */
    public static void main(String[] args) throws Exception {
        List<String> chosen = new ArrayList<>(List.of(args).subList(3, args.length));
        boolean allModes = chosen.remove("--all-modes");
        List<Mode> all = Mode.all(args[0]);
        int passed = 0, failed = 0;
        for (Path group : Program.list(Path.of(args[1]))) {
            if (!Files.isDirectory(group)) continue;
            for (Path path : Program.list(group)) {
                Program program = new Program(path, Path.of(args[2]));
                if (!chosen.isEmpty() && !chosen.contains(program.group) && !chosen.contains(program.name)) continue;
                if (!program.suitsJdk()) continue;
                long start = System.nanoTime();
                String failure = check(program, args[0], allModes ? all : Mode.usualFor(program.group, all));
                System.out.printf("%s %s/%s (%.1f s) %s%n", failure.isEmpty() ? "ok  " : "FAIL", program.group,
                    program.name, (System.nanoTime() - start) / 1e9, failure);
                if (failure.isEmpty()) passed++; else failed++;
            }
        }
        System.out.println(passed + " passed, " + failed + " failed");
        System.exit(failed == 0 && passed > 0 ? 0 : 1);
    }

    private static String check(Program program, String demi, List<Mode> modes) throws Exception {
        Outcome right;
        try {
            right = program.rightOutcome();
        } catch (IllegalArgumentException broken) {
            return "the program is broken: " + broken.getMessage();
        }
        for (Mode mode : modes) {
            for (int run = 1; run <= mode.runs(); run++) {
                String difference = program.run(Mode.launcher(demi, mode.settings())).differenceFrom(right, program.comparesErr());
                if (!difference.isEmpty()) return mode.settings() + (run > 1 ? " in run " + run : "") + "\n" + difference;
            }
        }
        return "";
    }
}
