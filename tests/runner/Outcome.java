import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** How a process ended, and what it printed. */
record Outcome(String status, String out, String err) implements Serializable {
    static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final int SECONDS = Integer.getInteger("timeout", 180);

    /** Runs a command in an empty folder. */
    static Outcome of(List<String> command, String input) throws Exception {
        Path scratch = Files.createTempDirectory("demi-test");
        try {
            Path out = scratch.resolve("out"), err = scratch.resolve("err");
            ProcessBuilder builder = new ProcessBuilder(command)
                .directory(Files.createDirectory(scratch.resolve("work")).toFile())
                .redirectInput(Files.writeString(scratch.resolve("in"), input).toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
            builder.environment().put("TZ", "UTC");
            Process process = builder.start();
            boolean ended = process.waitFor(SECONDS, TimeUnit.SECONDS);
            String status = ended ? "status " + process.exitValue() : "no end in " + SECONDS + " s";
            process.destroyForcibly().waitFor();
            return new Outcome(status, new String(Files.readAllBytes(out)), new String(Files.readAllBytes(err)));
        } finally {
            delete(scratch);
        }
    }

    static void delete(Path folder) throws Exception {
        try (var paths = Files.walk(folder)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) Files.delete(path);
        }
    }

    /** The first difference from the right outcome, or the empty string. */
    String differenceFrom(Outcome right, boolean withErr) {
        String found = firstDifference(right.status, status) + firstDifference(right.out, out)
            + (withErr ? firstDifference(right.err, err) : "");
        return found.isEmpty() ? "" : found + String.join("\n", err.lines().limit(8).toList());
    }

    private static String firstDifference(String right, String got) {
        if (right.equals(got)) return "";
        String[] expected = (right + "\n(the end)").split("\n"), actual = (got + "\n(the end)").split("\n");
        int line = Arrays.mismatch(expected, actual);
        return "  expected: " + expected[line] + "\n       got: " + actual[line] + "\n";
    }
}
