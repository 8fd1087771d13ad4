package demilab;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * {@code LoopWriter CLASS SOURCE LIST} writes the source of the loops that call a class's methods. They are plain
 * calls, because the cost of one through a method handle depends on the flags that are being compared. LIST gets a line
 * for each method: its name, and "public", "main" or "other".
 */
final class LoopWriter {
    /** Reading {@code one} forbids keeping a field's value from one call to the next. */
    static final String LOOP = """
        public static final class %s extends demilab.Harness.Loop {
            %s target;
            %s
            @Override public void aimAt(java.lang.Object subject) { target = (%2$s) subject; }
            @Override public java.lang.Object run(int count) throws java.lang.Throwable {
                %s;
                for (int i = 0; i < count; i += one) %s;
                return %s;
            }
        }
        """;

    /** How a kind of result is consumed, and a method that gives one at no cost. */
    record Sink(String before, String each, String after, String empty) {
        static Sink of(Class<?> type) {
            if (type == void.class) return new Sink("", "%s", "null", "void empty() {}");
            if (type == boolean.class)
                return new Sink("long sum = 0", "sum += %s ? 1 : 0", "sum != 0", "boolean empty() { return true; }");
            if (type == double.class || type == float.class)
                return new Sink("double sum = 0", "sum += %s", "sum", "double empty() { return 1; }");
            if (type.isPrimitive()) return new Sink("long sum = 0", "sum += %s", "sum", "long empty() { return 1; }");
            // Any result may be the only one in its element, so each must be built. A young array has a cheap barrier.
            return new Sink("java.lang.Object[] results = kept = new java.lang.Object[2]", "results[one] = %s",
                "results[1]", "java.lang.Object empty() { return this; }");
        }

        String loop(String name, String targetType, String call) {
            return LOOP.formatted(name, targetType, empty, before, each.formatted(call), after);
        }
    }

    public static void main(String[] args) throws IOException {
        StringBuilder source = new StringBuilder(), list = new StringBuilder();
        try {
            Class<?> type = Class.forName(args[0], false, LoopWriter.class.getClassLoader());
            String owner = type.getCanonicalName();
            if (!type.getPackageName().isEmpty()) source.append("package " + type.getPackageName() + ";\n");
            source.append("public final class " + Harness.LOOPS + " {\n");
            int index = 0;
            for (Method method : Harness.methodsOf(type)) {
                boolean isMain = method.getParameterCount() > 0;
                String receiver = Modifier.isStatic(method.getModifiers()) ? owner : "target";
                String call = receiver + "." + method.getName() + (isMain ? "(target)" : "()");
                Sink sink = Sink.of(method.getReturnType());
                source.append(sink.loop("time" + index, isMain ? "java.lang.String[]" : owner, call));
                source.append(sink.loop("floor" + index++, "java.lang.Object", "empty()"));
                String kind = isMain ? "main" : Modifier.isPublic(method.getModifiers()) ? "public" : "other";
                list.append(method.getName() + " " + kind + "\n");
            }
        } catch (ClassNotFoundException | LinkageError error) {
            System.err.println("demi: cannot load " + args[0] + ": " + error);
            System.exit(1);
        }
        Files.writeString(Path.of(args[1]), source + "}\n");
        Files.writeString(Path.of(args[2]), list);
    }
}
