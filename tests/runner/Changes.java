import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Changes a program's classes, jars, class path and flags between runs that share a cache, and compares each run with
 * one that has no cache. A file is rewritten in place and keeps its time stamp, and a jar keeps its size too.
 */
final class Changes {
    private static final boolean BRIEF = Boolean.getBoolean("brief");
    private static final int STEPS = BRIEF ? 2 : 6;
    /** Enough for every kind of entry to be written, and then to be read. */
    private static final int FIRST_RUNS = 5, LATER_RUNS = 3;
    private static final FileTime TIME = FileTime.fromMillis(1_000_000_000_000L);
    private static final int JAR_BYTES = 60_000;
    private static final List<String> PLUGIN_PLACES = List.of("plugins", "plugins.jar");
    /** However busy the machine is, code is then compiled before the program ends. */
    private static final String SURELY_COMPILED = "--jit-sync --saved-code=on";

    /** In each row, the first stands until it is changed. Those with no dash are environment variables. */
    private static final List<List<String>> INPUTS = List.of(
        List.of("", "-ea", "-ea:Config"),
        List.of("", "-Dscale=5", "-Dscale=8"),
        List.of("", "-Dfast=true"),
        List.of("", "-Dname=x", "-Dname=y"),
        List.of("", "-Dlate=true"),
        List.of("", "-Duser.language=de"),
        List.of("WORD=one", "WORD=two"));
    private static final List<List<String>> TUNINGS = List.of(
        List.of("", SURELY_COMPILED, "--saved-code=off", "-Xint"),
        List.of("--jit-threshold=500", "--jit-threshold=50", ""),
        List.of("", "--dispatch=vtable", "--dispatch=mono", "--dispatch=poly", "--dispatch=global"),
        List.of("", "--inline=off", "--devirtualize=none", "--jit-tier=quick", "--jit-tier=full"),
        List.of("", "-Xmx32m", "-Xmx64m", Mode.WIDE.strip()),
        List.of("", "-esa", "--finalization=disabled", "--add-opens=java.base/java.lang=ALL-UNNAMED"),
        List.of("", Mode.BASELINE.strip()));

    private final String demi;
    private final ChangingProgram program;
    private final Path work;
    private final Random random;
    private final List<String> path = new ArrayList<>(List.of("front", "library.jar", "classes"));
    /** The classes in each folder and jar, by name. */
    private final Map<String, Map<String, ChangingProgram.Variant>> places = new TreeMap<>();
    private final Map<List<String>, String> settings = new LinkedHashMap<>();
    /** If so, the path is in a manifest, and the command is the same whatever its order. */
    private boolean runsJar;
    private boolean compresses;
    /** What is broken lasts for one step, since it hides much of the program. */
    private final List<Runnable> repairs = new ArrayList<>();
    private final List<String> history = new ArrayList<>();

    /** Arguments: demi, and perhaps the first seed. DEMI_CHANGE_SEEDS asks for more seeds than the usual few. */
    public static void main(String[] args) throws Exception {
        int first = args.length > 1 ? Integer.parseInt(args[1]) : 0, failed = 0;
        int count = Integer.parseInt(System.getenv().getOrDefault("DEMI_CHANGE_SEEDS", "2"));
        Path sources = Files.createTempDirectory("demi-changes");
        ChangingProgram program = new ChangingProgram(sources);
        for (int seed = first; seed < first + count; seed++) {
            Changes changes = new Changes(args[0], program, seed);
            String failure = changes.firstFailure();
            if (failure.isEmpty()) {
                Outcome.delete(changes.work);
            } else {
                failed++;
                System.out.println("FAIL seed " + seed + " after\n  " + String.join("\n  ", changes.history) + "\n" + failure);
            }
        }
        Outcome.delete(sources);
        System.out.println(count - failed + " passed, " + failed + " failed");
        System.exit(failed == 0 ? 0 : 1);
    }

    private Changes(String demi, ChangingProgram program, int seed) throws Exception {
        this.demi = demi;
        this.program = program;
        work = Files.createTempDirectory("demi-changes");
        // Neighbouring seeds would start with nearly the same numbers.
        random = new Random(new SplittableRandom(seed).nextLong());
        for (List<String> names : List.of(path, PLUGIN_PLACES)) names.forEach(place -> places.put(place, new TreeMap<>()));
        for (ChangingProgram.Variant variant : program.first) {
            boolean isPlugin = ChangingProgram.PLUGINS.contains(variant.name());
            for (String place : isPlugin ? PLUGIN_PLACES : List.of(pick(path.subList(1, 3)))) places.get(place).put(variant.name(), variant);
        }
        for (List<List<String>> rows : List.of(INPUTS, TUNINGS)) rows.forEach(row -> settings.put(row, row.get(0)));
        if (seed % 2 == 1) settings.put(TUNINGS.get(0), SURELY_COMPILED);
        runsJar = random.nextBoolean();
    }

    /** Empty if there is none. Otherwise the files and the cache stay as they were then. */
    private String firstFailure() throws Exception {
        for (int step = 0; step <= STEPS; step++) {
            repairs.forEach(Runnable::run);
            repairs.clear();
            for (int i = step == 0 ? 0 : 1 + random.nextInt(3); i > 0; i--) history.add("step " + step + ": " + change());
            writeFiles();
            Outcome right = Outcome.of(command("--no-cache"), "");
            if (step == 0 && (!right.status().equals("status 0") || right.out().contains("failed"))) return "the program fails: " + right;
            for (int run = 1; run <= (step == 0 ? FIRST_RUNS : LATER_RUNS); run++) {
                String difference = Outcome.of(command(""), "").differenceFrom(right, true);
                if (!difference.isEmpty()) return "run " + run + " of " + String.join(" ", command("")) + "\n" + difference;
            }
        }
        return Files.isDirectory(work.resolve("cache/demi")) ? "" : "no run made a cache";
    }

    /** Makes one, and describes it. */
    private String change() {
        String place = pick(List.copyOf(places.keySet()));
        Map<String, ChangingProgram.Variant> classes = places.get(place);
        // A place is chosen as often as it has classes.
        if (random.nextInt(program.first.size()) >= classes.size()) return change();
        ChangingProgram.Variant variant = pick(List.copyOf(classes.values()));
        switch (random.nextInt(16)) {
            case 0, 1, 2: return changeSetting(pick(INPUTS));
            case 3, 4: return changeSetting(pick(TUNINGS));
            case 5:
                Collections.shuffle(path, random);
                return "the path is " + path;
            case 6:
                if (random.nextBoolean()) return (runsJar = !runsJar) ? "with -jar" : "with -cp";
                return (compresses = !compresses) ? "jars are compressed" : "jars are stored";
            case 7:
                classes.remove(variant.name());
                boolean isLast = places.values().stream().noneMatch(others -> others.containsKey(variant.name()));
                if (isLast || PLUGIN_PLACES.contains(place)) repairs.add(() -> classes.putIfAbsent(variant.name(), variant.mended()));
                return place + " loses " + variant.name();
            case 8, 9: return put(pick(path), variant.changed(random));
            default: return put(place, variant.changed(random));
        }
    }

    private String changeSetting(List<String> row) {
        String old = settings.get(row);
        settings.put(row, pick(row.stream().filter(setting -> !setting.equals(old)).toList()));
        return "'" + old + "' becomes '" + settings.get(row) + "'";
    }

    private String put(String place, ChangingProgram.Variant variant) {
        places.get(place).put(variant.name(), variant);
        repairs.add(() -> places.get(place).computeIfPresent(variant.name(), (name, latest) -> latest.mended()));
        return place + " gets " + variant;
    }

    private <T> T pick(List<T> list) {
        return list.get(random.nextInt(list.size()));
    }

    private List<String> command(String flag) {
        List<String> words = List.of((String.join(" ", settings.values()) + " -Dturns=6000 " + flag).strip().split(" +"));
        List<String> command = new ArrayList<>(List.of("env", "XDG_CACHE_HOME=" + work.resolve("cache")));
        words.stream().filter(word -> !word.startsWith("-")).forEach(command::add);
        command.add(demi);
        words.stream().filter(word -> word.startsWith("-")).forEach(command::add);
        command.addAll(runsJar ? List.of("-jar", work.resolve("main.jar").toString())
            : List.of("-cp", String.join(":", path.stream().map(place -> work.resolve(place).toString()).toList()), "Main"));
        command.add(work.resolve("plugins").toString());
        return command;
    }

    private void writeFiles() throws Exception {
        for (var place : places.entrySet()) {
            Map<String, byte[]> files = new TreeMap<>();
            for (var variant : place.getValue().values()) files.put(variant.name() + ".class", program.bytesOf(variant));
            Path target = work.resolve(place.getKey());
            if (place.getKey().endsWith(".jar")) write(target, jarOf(files));
            else writeFolder(target, files);
        }
        String classPath = String.join(" ", path.stream().map(place -> place.endsWith(".jar") ? place : place + "/").toList());
        String manifest = "Manifest-Version: 1.0\nMain-Class: Main\nClass-Path: " + classPath + "\n";
        write(work.resolve("main.jar"), jarOf(Map.of("META-INF/MANIFEST.MF", manifest.getBytes())));
    }

    private void writeFolder(Path folder, Map<String, byte[]> files) throws Exception {
        Files.createDirectories(folder.resolve("other"));
        for (ChangingProgram.Variant variant : program.first) {
            String name = variant.name() + ".class";
            if (files.containsKey(name)) write(folder.resolve(name), files.get(name));
            else Files.deleteIfExists(folder.resolve(name));
        }
        Files.setLastModifiedTime(folder, TIME);
    }

    /** A file that stays the same is not touched, so that what was saved of it may be used. */
    private static void write(Path file, byte[] bytes) throws Exception {
        if (Files.exists(file) && Arrays.equals(Files.readAllBytes(file), bytes)) return;
        Files.setLastModifiedTime(Files.write(file, bytes), TIME);
    }

    private byte[] jarOf(Map<String, byte[]> files) throws Exception {
        return zip(files, " ".repeat(JAR_BYTES - zip(files, "").length));
    }

    private byte[] zip(Map<String, byte[]> files, String comment) throws Exception {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            zip.setComment(comment);
            for (var file : files.entrySet()) {
                var entry = new ZipEntry(file.getKey());
                var sum = new CRC32();
                sum.update(file.getValue());
                entry.setMethod(compresses ? ZipEntry.DEFLATED : ZipEntry.STORED);
                entry.setTime(TIME.toMillis());
                entry.setSize(file.getValue().length);
                entry.setCrc(sum.getValue());
                zip.putNextEntry(entry);
                zip.write(file.getValue());
            }
        }
        return bytes.toByteArray();
    }
}
