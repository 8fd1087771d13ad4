import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The classes of the program that Changes runs, and their variants. In a text, [[a|b]] is a choice, which at first is a.
 * An option that starts with ! breaks other classes. Each variant is compiled against the first variants of the rest.
 */
final class ChangingProgram {
    private static final Pattern CHOICE = Pattern.compile("\\[\\[(.*?)]]", Pattern.DOTALL);
    private static final Pattern NAME = Pattern.compile("(?:class|interface|enum|record) (\\w+)");
    private static final String IMPORTS = "import java.lang.invoke.*; import java.net.*; import java.nio.file.*; import java.util.function.*;";
    private static final String TEXTS = """
        public class Main {
            static int turns = Integer.getInteger("turns");
            static Object part(int number, String plugins) throws Throwable {
                switch (number) {
                    case 0: return Calls.run(turns);
                    case 1: return Fields.run(turns);
                    case 2: return Types.run(turns);
                    case 3: return Constants.run(turns);
                    case 4: return Lambdas.run(turns);
                    case 5: return Catches.run(turns);
                    default: return Loaders.run(turns, plugins);
                }
            }
            public static void main(String[] args) {
                for (int number = 0; number < 14; number++) {
                    try {
                        System.out.println(part(number % 7, args[0]));
                    } catch (Throwable e) {
                        System.out.println("failed: " + e.toString().replaceAll("@[0-9a-f]+", "") + " at " + e.getStackTrace()[0]);
                    }
                }
                System.exit([[0|3]]);
            }
        }

        public interface Shape {
            int area();
            [[|default int extra() { return 5; }]]
            default int sides() { return [[3|4]]; }
            static int unit() { return [[1|2]]; }
        }

        public interface Marked { [[|default int mark() { return 1; }|!default int sides() { return 9; }]] }

        public [[|!abstract|!final]] class Base implements Shape {
            [[|long pad = 9;|byte pad = 1; Object other = "other";]]
            public [[int|volatile int|final int|!static int|!long]] size = [[2|3]];
            [[public|!private]] Object label = "[[left|west]]";
            [[|public int first() { return 1; }]]
            public int area() { return (int) size * [[5|7]]; }
            [[public|public synchronized|!private|!public static|!public final]] int weight() { return [[11|13]]; }
            public int tone() { return [[1|2]]; }
        }

        public class Middle extends Base {
            [[|int size = 40;|double depth = 1.5;]]
            [[|public int tone() { return 17; }|public int sides() { return 8; }]]
            public int weight() { return [[19|23]]; }
        }

        public class Circle [[extends Base|extends Middle|extends Square|!implements Shape]] {
            [[|Object centre = "centre";]]
            public int radius = [[4|6]];
            public int area() { return radius * [[3|radius]]; }
        }

        public class Square extends [[Middle|Base]] [[implements Marked|]] {
            static { [[|System.out.println("Square is initialized");]] }
            [[public int area() { return super.area() + 1; }||!public native int area();]]
        }

        public class Late extends Base { public int tone() { return [[100|200]]; } }

        public class Calls {
            static int call(Shape shape) { return shape.area() * [[31|37]] + shape.sides() + Shape.unit(); }
            static int call(Base base) { return base.weight() + base.tone(); }
            static Object run(int turns) throws Exception {
                Base[] bases = {new Base(), new Circle(), new Square(), new [[Middle|Base]]()};
                int sum = 0;
                for (int i = 0; i < turns; i++) {
                    if (i == turns / 2 && Boolean.getBoolean("late")) bases[1] = (Base) Class.forName("Late").getConstructor().newInstance();
                    sum = sum * 3 + call((Shape) bases[i & 3]) + call(bases[i % [[2|3]]]) + other.Remote.twice(i);
                }
                return "calls " + sum;
            }
        }

        package other;
        [[public|!]] class Remote { [[public|!protected|!]] static int twice(int x) { return [[x + x|x * 2 + 1]]; } }

        public record Point([[int x, int y|int y, int x]]) {}

        public enum Colour { [[RED, GREEN|GREEN, RED|BLUE, RED, GREEN]] }

        public class Fields {
            [[|static long before = 1;]]
            static Circle kept;
            static int read(int i) {
                kept = new Circle();
                kept.radius += i;
                return kept.radius + kept.size + ((String) kept.label).charAt(0) + new Point(i, 1).x() + Colour.RED.ordinal();
            }
            static Object run(int turns) {
                long sum = 0;
                for (int i = 0; i < turns; i++) sum += read(i);
                return "fields " + sum + " " + new Point(1, 2) + " " + Circle.class.getDeclaredFields().length;
            }
        }

        public class Types {
            static int test(Object object, Object[] array) {
                int found = (object instanceof Middle ? 1 : 0) + (object instanceof Marked ? 2 : 0) + (object instanceof [[Base|Square]] ? 4 : 0);
                if ((found & 1) != 0) array[0] = object;
                return found + object.getClass().getSuperclass().getName().length();
            }
            static Object run(int turns) {
                Object[] objects = {new Circle(), new Square(), "text"}, array = new Middle[1];
                int sum = 0;
                for (int i = 0; i < turns; i++) sum = sum * 5 + test(objects[i % 3], array);
                return "types " + sum;
            }
        }

        public class Config {
            static [[final|]] int SCALE = Integer.getInteger("scale", [[3|4]]);
            static final boolean FAST = Boolean.getBoolean("fast");
            static final String NAME = System.getProperty("name", "[[a|b]]") + System.getenv("WORD");
            static final double RATE = Runtime.getRuntime().maxMemory() > 48 << 20 ? 0.5 : 0.25;
            static final int[] TABLE = new int[SCALE + 1];
            static final Shape CHOSEN = FAST ? new Circle() : new Square();
            static final Point ORIGIN = new Point(SCALE, 1);
            static final IntUnaryOperator STEP = Lambdas.adding(SCALE);
            static final MethodHandle HANDLE;
            static {
                System.out.println("Config is initialized in " + java.util.Locale.getDefault());
                try {
                    HANDLE = MethodHandles.insertArguments(MethodHandles.lookup().findStatic(Math.class, FAST ? "min" : "[[max|addExact]]",
                        MethodType.methodType(int.class, int.class, int.class)), 0, SCALE);
                } catch (ReflectiveOperationException e) {
                    throw new IllegalStateException(e);
                }
            }
        }

        public class Constants {
            static int asserted;
            static int fold(int i) throws Throwable {
                assert ++asserted > 0;
                return (Config.FAST ? i * Config.SCALE : i / Config.SCALE) + Config.NAME.hashCode() + (int) (i * Config.RATE)
                    + Config.TABLE.length + Config.TABLE[i % (Config.SCALE + 1)]++ + Config.CHOSEN.area() + Config.ORIGIN.x()
                    + Config.STEP.applyAsInt(i) + (int) Config.HANDLE.invokeExact(i) + Integer.bitCount(i * [[7|9]]);
            }
            static Object run(int turns) throws Throwable {
                int sum = 0;
                for (int i = 0; i < turns; i++) sum = sum * 7 + fold(i);
                return "constants " + sum + " " + asserted;
            }
        }

        public class Lambdas {
            [[|static IntUnaryOperator unused() { return x -> -x; }]]
            static IntUnaryOperator adding(int amount) { return [[x -> x + amount|x -> x - amount|x -> x + 1]]; }
            static String join(int i, Object word) { return "[[<|(]]" + i + [[word|(long) i|(char) (65 + i % 9)]] + "[[>|)]]"; }
            static Object run(int turns) {
                ToIntFunction<Base> measure = [[Base::area|Base::weight|Shape::sides]];
                Supplier<Base> make = [[Square|Circle]]::new;
                IntBinaryOperator mix = [[Integer::sum|Math::max|(a, b) -> a ^ b]];
                int sum = 0;
                for (int i = 0; i < turns; i++) {
                    sum += mix.applyAsInt(adding(i).applyAsInt(3), measure.applyAsInt(make.get()));
                    if (i % 4 == 0) sum += join(i, "[[one|two]]").hashCode();
                }
                return "lambdas " + sum + join(1, null);
            }
        }

        public class Trouble [[extends IllegalStateException|extends IllegalArgumentException|!]] {
            [[|
            ]] static void check(int i) { if (i % [[64|96]] == 0) Integer.parseInt("x"); }
        }

        public class Catches {
            static int attempt(int i) {
                try {
                    if (i % 100 == 0) throw new Trouble();
                    Trouble.check(i);
                    return 1000 / (i % [[50|70]]);
                } catch (NumberFormatException e) {
                    for (StackTraceElement frame : e.getStackTrace()) if (frame.getMethodName().equals("check")) return frame.getLineNumber();
                    throw e;
                } catch (IllegalStateException e) {
                    return 2;
                } catch ([[RuntimeException|Exception]] e) {
                    return 3;
                }
            }
            static Object run(int turns) {
                int sum = 0;
                for (int i = 0; i < turns; i++) sum = sum * 3 + attempt(i);
                return "catches " + sum;
            }
        }

        public class Patching extends URLClassLoader {
            final Path folder;
            Patching(Path folder) throws Exception {
                super(new URL[] {folder.toUri().toURL()});
                this.folder = folder;
            }
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                if (!name.equals("Helper")) return super.findClass(name);
                try {
                    String text = new String(Files.readAllBytes(folder.resolve("Helper.class")), "ISO-8859-1");
                    byte[] bytes = text.replace("mark-?", "mark-" + System.getProperty("name", "[[p|q]]")).getBytes("ISO-8859-1");
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (java.io.IOException e) {
                    throw new ClassNotFoundException(name);
                }
            }
        }

        public class Loaders {
            static Shape[] shapes;
            static Object run(int turns, String plugins) throws Exception {
                if (shapes == null) {
                    URL folder = Path.of(plugins).toUri().toURL(), jar = Path.of(plugins + ".jar").toUri().toURL();
                    ClassLoader[] loaders = {new URLClassLoader(new URL[] {[[folder|jar]]}), new URLClassLoader(new URL[] {jar, folder}),
                        new Patching(Path.of(plugins))};
                    Shape[] made = new Shape[3];
                    for (int i = 0; i < 3; i++) made[i] = (Shape) loaders[i].loadClass("Plugin").getConstructor().newInstance();
                    shapes = made;
                }
                int sum = 0;
                for (int i = 0; i < turns; i++) sum = sum * 3 + shapes[i % 3].area();
                Class<?> plugin = shapes[1].getClass();
                return "loaders " + sum + " " + plugin.getClassLoader().getName() + " "
                    + plugin.getProtectionDomain().getCodeSource().getLocation() + " "
                    + Base.class.getProtectionDomain().getCodeSource().getLocation();
            }
        }

        public class Plugin extends [[Base|Middle]] {
            [[|long own = 5;]]
            final IntSupplier helped = [[Helper::help|() -> Helper.help() + 1]];
            public int area() { return helped.getAsInt() * [[2|3]] + size + weight(); }
        }

        public class Helper {
            static int calls;
            [[|!private]] static int help() { return "mark-?".charAt(5) + calls++ * [[1|5]]; }
        }
        """;

    /** These are for the program's own class loaders. */
    static final List<String> PLUGINS = List.of("Plugin", "Helper");

    /** A class, by its path without ".class", and which option of each choice it has. */
    record Variant(String name, String text, List<Integer> choices) {
        private List<List<String>> options() {
            return CHOICE.matcher(text).results().map(choice -> List.of(choice.group(1).split("\\|", -1))).toList();
        }

        /** Differs in one choice. */
        Variant changed(Random random) {
            List<Integer> next = new ArrayList<>(choices);
            int index = random.nextInt(next.size()), count = options().get(index).size();
            next.set(index, (next.get(index) + 1 + random.nextInt(count - 1)) % count);
            return new Variant(name, text, next);
        }

        /** With the first option in place of each that breaks something. */
        Variant mended() {
            List<Integer> next = new ArrayList<>(choices);
            for (int i = 0; i < next.size(); i++) {
                if (options().get(i).get(next.get(i)).startsWith("!")) next.set(i, 0);
            }
            return new Variant(name, text, next);
        }

        String source() {
            Iterator<List<String>> options = options().iterator();
            Iterator<Integer> chosen = choices.iterator();
            String source = CHOICE.matcher(text).replaceAll(
                choice -> Matcher.quoteReplacement(options.next().get(chosen.next()).replaceFirst("^!", "")));
            return name.contains("/") ? source : IMPORTS + source;
        }

        @Override
        public String toString() {
            return name + choices;
        }
    }

    final List<Variant> first = Arrays.stream(TEXTS.split("\n\n")).map(ChangingProgram::firstVariant).toList();
    private final Map<Variant, byte[]> compiled = new HashMap<>();
    private final Path work;

    ChangingProgram(Path work) throws Exception {
        this.work = work;
        compile(first, "first");
    }

    byte[] bytesOf(Variant variant) throws Exception {
        if (!compiled.containsKey(variant)) compile(List.of(variant), "later");
        return compiled.get(variant);
    }

    private static Variant firstVariant(String text) {
        String name = NAME.matcher(text).results().findFirst().orElseThrow().group(1);
        return new Variant(text.startsWith("package other;") ? "other/" + name : name, text,
            CHOICE.matcher(text).results().map(choice -> 0).toList());
    }

    private void compile(List<Variant> variants, String folder) throws Exception {
        List<Path> sources = new ArrayList<>();
        for (Variant variant : variants) {
            sources.add(Files.writeString(work.resolve(Path.of(variant.name + ".java").getFileName()), variant.source()));
        }
        Path out = Files.createDirectories(work.resolve(folder));
        Javac.compile(sources, out, work.resolve("first").toString(), List.of());
        for (Variant variant : variants) compiled.put(variant, Files.readAllBytes(out.resolve(variant.name + ".class")));
    }
}
