// needs: 21
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

/** Each kind of member, with right and wrong arguments: the results, the errors' words, and the frames between. */
public class ReflectionThroughHandles {
    static final Object[] VALUES = {null, true, (byte) -1, 'c', (short) 300, 70_000, 1L << 40, 1.5f, 2.25, "text", new int[0]};

    interface Named {
        default String name() { return "default"; }
        private String secret() { return "secret"; }
        static String shared() { return "shared"; }
    }

    static class Base implements Named {
        boolean z; byte b; char c; short s; int i; volatile long j; float f; double d; CharSequence text; int[] numbers;
        static long counter;
        static final String CONSTANT = "constant";
        final int fixed = Integer.parseInt("1");

        Base() {}
        private Base(long j) { this.j = j; }
        Base(boolean z, char c, double d, CharSequence text) { this.z = z; this.c = c; this.d = d; this.text = text; }

        private String own() { return "base"; }
        String inherited() { return "base"; }
        static boolean z(boolean value) { return value; }
        static byte b(byte value) { return value; }
        static char c(char value) { return value; }
        static short s(short value) { return value; }
        static int i(int value) { return value; }
        static long j(long value) { return value; }
        static float f(float value) { return value; }
        static double d(double value) { return value; }
        static void text(CharSequence value) { value.length(); }
        static int numbers(int... values) { return values.length; }
        String three(long a, Object b, double c) { return a + " " + b + " " + c; }
        static String five(long a, String b, double c, int d, char e) { return a + b + c + d + e; }
        static Object frames() { return Arrays.asList(new Throwable().getStackTrace()).subList(0, 3); }

        @Override public String toString() { return z + " " + c + " " + j + " " + d + " " + text; }
    }

    static class Heir extends Base {
        String own() { return "heir"; }
        @Override String inherited() { return "heir"; }
        @Override public String name() { return "heir"; }
    }

    static class Broken {
        static int value = Integer.parseInt("none");
        static void run() {}
    }

    record Point(int x) {}

    static String outcome(Callable<Object> step) {
        try {
            Object result = step.call();
            return result instanceof int[] ? "numbers" : result + (result == null ? "" : ":" + result.getClass().getSimpleName());
        } catch (InvocationTargetException thrown) {
            return "threw " + thrown.getCause().getClass();
        } catch (NullPointerException | LinkageError failure) {
            return failure.getClass().getName();
        } catch (Exception refusal) {
            return refusal + " <- " + refusal.getCause();
        }
    }

    static void show(Callable<Object> step) {
        String first = outcome(step);
        for (int round = 0; round < 3; round++) {
            if (!outcome(step).equals(first)) first += " (changed)";
        }
        System.out.println(first);
    }

    static Method method(Class<?> type, String name) {
        Method found = Arrays.stream(type.getDeclaredMethods()).filter(each -> each.getName().equals(name)).findAny().get();
        found.setAccessible(true);
        return found;
    }

    public static void main(String[] args) throws Exception {
        for (String name : "z b c s i j f d text numbers".split(" ")) {
            for (Object value : VALUES) show(() -> method(Base.class, name).invoke(null, new Object[] {value}));
        }
        Heir heir = new Heir();
        for (Object receiver : new Object[] {heir, new Base(), "wrong", null}) {
            for (String name : List.of("own", "inherited")) show(() -> method(Base.class, name).invoke(receiver));
            for (String name : List.of("name", "secret", "shared")) show(() -> method(Named.class, name).invoke(receiver));
        }
        show(() -> method(Base.class, "three").invoke(heir, 1, "b", 'c'));
        show(() -> method(Base.class, "three").invoke(heir, 1));
        show(() -> method(Base.class, "five").invoke(null, 1, "b", 3f, (byte) 4, 'e'));
        show(() -> method(Base.class, "five").invoke(null, 1, 2, 3f, (byte) 4, 'e'));
        show(() -> method(Base.class, "frames").invoke(null));
        show(() -> Object.class.getMethod("getClass").invoke(new int[0]));
        show(() -> Class.class.getMethod("forName", String.class).invoke(null, "ReflectionThroughHandles$Base"));
        show(() -> MethodHandles.class.getMethod("lookup").invoke(null));
        show(() -> Field.class.getMethod("get", Object.class).invoke(Base.class.getDeclaredField("fixed"), heir));
        String captured = "captured" + args.length;
        Supplier<String> lambda = () -> captured;
        show(() -> method(lambda.getClass(), "get").invoke(lambda));

        Constructor<?>[] constructors = Base.class.getDeclaredConstructors();
        Arrays.sort(constructors, Comparator.comparing(Constructor::getParameterCount));
        for (Constructor<?> constructor : constructors) {
            for (Object[] arguments : new Object[][] {{}, {7}, {"7"}, {true, 'c', 1, "text"}, {true, 'c', 1, 2}}) {
                show(() -> constructor.newInstance(arguments));
            }
        }

        Field[] fields = Base.class.getDeclaredFields();
        Arrays.sort(fields, Comparator.comparing(Field::getName));
        for (Field field : fields) {
            field.setAccessible(true);
            for (Object value : VALUES) show(() -> { field.set(heir, value); return field.get(heir); });
            show(() -> field.getDouble(heir));
            show(() -> field.get("wrong"));
            show(() -> field.get(null));
        }
        Field x = Point.class.getDeclaredField("x");
        x.setAccessible(true);
        show(() -> { x.set(new Point(1), 2); return null; });
        System.out.println(outcome(() -> Broken.class.getDeclaredField("value").get(null)));
        System.out.println(outcome(() -> method(Broken.class, "run").invoke(null)));
    }
}
