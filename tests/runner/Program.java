import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** One test program, in the format that tests/programs/README.md describes. */
final class Program {
    private static final Pattern OPTION = Pattern.compile("(?m)^// (vm|args|main|jars|javac|stdin|stderr|exit|needs|until): (.*)$");
    private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|(\\S+)");
    private static final String ASM = "jdk.internal.org.objectweb.asm";
    private static final boolean HAS_ASM = Object.class.getModule().getPackages().contains(ASM);
    private static final List<String> OPEN_ASM = List.of("--add-exports", "java.base/" + ASM + "=ALL-UNNAMED");
    private static final String DEBIAN_LIBRARIES = "-Djava.library.path=/usr/lib/x86_64-linux-gnu/jni:/usr/lib/jni";
    static final int RELEASE = Runtime.version().feature();

    final String group;
    final String name;
    private final Path path;
    private final Map<String, String> options = new HashMap<>();
    /** Named for the program's text and the JDK, so that what is in it is never stale. */
    private final Path work;
    private boolean borrowsAsm;

    Program(Path path, Path cache) throws Exception {
        this.path = path;
        group = path.getParent().getFileName().toString();
        name = path.getFileName().toString().replace(".java", "");
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        digest.update(Runtime.version().toString().getBytes());
        for (Path source : sourcesIn(path)) {
            String text = Files.readString(source);
            borrowsAsm |= !HAS_ASM && text.contains(ASM);
            digest.update((path.relativize(source) + text).getBytes());
            OPTION.matcher(text).results().forEach(option -> options.put(option.group(1), option.group(2)));
        }
        work = cache.resolve(name + "-" + HexFormat.of().formatHex(digest.digest(), 0, 6));
    }

    boolean suitsJdk() {
        return Integer.parseInt(options.getOrDefault("needs", "0")) <= RELEASE
            && RELEASE <= Integer.parseInt(options.getOrDefault("until", "" + RELEASE));
    }

    boolean comparesErr() {
        return options.containsKey("stderr");
    }

    Outcome run(List<String> launcher) throws Exception {
        List<String> command = new ArrayList<>(launcher);
        command.addAll(words("vm"));
        command.addAll(List.of("-cp", classPath(), options.getOrDefault("main", Files.isDirectory(path) ? "Main" : name)));
        command.addAll(words("args"));
        return Outcome.of(command, options.getOrDefault("stdin", "").replace("\\n", "\n"));
    }

    /** Builds the program and runs it on java, unless an earlier run has. */
    Outcome rightOutcome() throws Exception {
        Path saved = work.resolve("outcome");
        if (Files.exists(saved)) {
            try (var in = new ObjectInputStream(Files.newInputStream(saved))) {
                return (Outcome) in.readObject();
            }
        }
        build();
        // Only Debian's own java knows where the native parts of its jars are.
        Outcome outcome = run(options.containsKey("jars") ? List.of(Outcome.JAVA, DEBIAN_LIBRARIES) : List.of(Outcome.JAVA));
        if (!outcome.status().equals("status " + options.getOrDefault("exit", "0")) || outcome.out().isEmpty()) {
            throw new IllegalArgumentException("on java it prints nothing, or gives " + outcome.status() + "\n" + outcome.err());
        }
        Path draft = work.resolve("draft");
        try (var out = new ObjectOutputStream(Files.newOutputStream(draft))) {
            out.writeObject(outcome);
        }
        Files.move(draft, saved);
        return outcome;
    }

    private void build() throws Exception {
        if (Files.exists(work)) Outcome.delete(work);
        Files.createDirectories(classes());
        if (borrowsAsm) borrowAsm();
        for (Path step : Files.isDirectory(path) ? list(path) : List.of(path)) {
            if (Files.exists(step.resolve("Forge.java"))) {
                forge(step);
            } else {
                Javac.compile(sourcesIn(step), classes(), classPath(), javacFlags());
            }
        }
    }

    private List<String> javacFlags() {
        List<String> flags = new ArrayList<>(words("javac"));
        if (words("vm").contains("--enable-preview")) flags.addAll(List.of("--enable-preview", "-source", "" + RELEASE));
        // Exporting the package from java.base would hide the copy.
        int export = Collections.indexOfSubList(flags, OPEN_ASM);
        if (borrowsAsm && export >= 0) flags.subList(export, export + OPEN_ASM.size()).clear();
        // That ASM reads no newer class file.
        if (borrowsAsm && !flags.contains("--release")) flags.addAll(List.of("-source", "17", "-target", "17"));
        return flags;
    }

    /** Copies the ASM of an older JDK among the program's classes. */
    private void borrowAsm() throws Exception {
        try (var image = FileSystems.newFileSystem(URI.create("jrt:/"), Map.of("java.home", System.getProperty("asm.home")))) {
            Path module = image.getPath("/modules/java.base");
            try (var files = Files.walk(module.resolve(ASM.replace('.', '/')))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    Path copy = classes().resolve(module.relativize(file).toString());
                    Files.createDirectories(copy.getParent());
                    Files.copy(file, copy);
                }
            }
        }
    }

    private void forge(Path step) throws Exception {
        Path tool = Files.createDirectory(work.resolve("forge" + step.getFileName()));
        Javac.compile(sourcesIn(step), tool, classPath(), HAS_ASM ? OPEN_ASM : List.of());
        try (var loader = new URLClassLoader(new URL[] {tool.toUri().toURL(), classes().toUri().toURL()}, ClassLoader.getPlatformClassLoader())) {
            var main = loader.loadClass("Forge").getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) new String[] {classes().toString()});
        }
    }

    private Path classes() {
        return work.resolve("classes");
    }

    private String classPath() {
        return words("jars").stream().reduce(classes().toString(), (found, jar) -> found + ":/usr/share/java/" + jar + ".jar");
    }

    private List<String> words(String option) {
        return WORD.matcher(options.getOrDefault(option, "")).results()
            .map(word -> word.group(1) != null ? word.group(1) : word.group(2)).toList();
    }

    static List<Path> list(Path folder) throws Exception {
        try (var entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }

    private static List<Path> sourcesIn(Path path) throws Exception {
        try (var files = Files.walk(path)) {
            return files.filter(file -> file.toString().endsWith(".java")).sorted().toList();
        }
    }
}
