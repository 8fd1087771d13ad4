import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A random Java program that always ends: a class hierarchy, and methods of loops, arrays, calls and exceptions. Its
 * run() returns a checksum of all that they computed. Receivers change and rare paths open only after the methods are
 * hot. Each statement has lines of its own, so that a shrinker can delete it.
 */
final class RandomProgram {
    private static final int ROUNDS = 120;

    private final Random random;
    private final RandomExpressions expression;
    private final List<String> lines = new ArrayList<>();
    private int names;

    private RandomProgram(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        expression = new RandomExpressions(random);
    }

    /** The lines of the class {@code name}, which needs {@link RandomObjects#IMPORTS}. */
    static List<String> generate(long seed, String name) {
        RandomProgram program = new RandomProgram(seed);
        program.add("final class " + name + " {");
        program.state();
        program.hierarchy();
        program.lines.addAll(program.expression.objects.declarations());
        program.lines.addAll(new RandomLoops(program.random).declarations());
        program.lines.addAll(new RandomOffsets(program.random).declarations());
        for (int i = 0; i < 4; i++) program.staticMethod("m" + i);
        program.driver();
        program.add("}");
        return program.lines;
    }

    private void add(String line) {
        lines.add(line);
    }

    /** Fills in T with each primitive type, and t with its letter. */
    private void forEachType(String template) {
        for (String type : RandomExpressions.TYPES) add(template.replace("$T", type).replace("$t", RandomExpressions.letter(type)));
    }

    private void state() {
        add("static int round; static long sum; static C0[] objects = new C0[8];");
        forEachType("static $T $tStatic; static $T[] $tArray = new $T[" + RandomExpressions.ARRAY_LENGTH + "];");
        add(RandomBoxes.DECLARATIONS);
        add("static void mix(long value) { sum = sum * 31 + value; }");
        add("static void mix(double value) { mix(Double.doubleToLongBits(value)); }");
        add("static void mix(boolean value) { mix(value ? 1 : 2); }");
    }

    private RandomExpressions.Method signature(String name, boolean isVirtual, int cost) {
        List<String> parameters = new ArrayList<>();
        for (int i = random.nextInt(random.nextInt(4) == 0 ? 12 : 4); i > 0; i--) parameters.add(expression.anyType());
        return new RandomExpressions.Method(name, expression.anyType(), parameters, isVirtual, cost);
    }

    private static String header(RandomExpressions.Method method) {
        StringBuilder text = new StringBuilder(method.result() + " " + method.name() + "(C0 a, C0 b");
        for (int i = 0; i < method.parameters().size(); i++) text.append(", " + method.parameters().get(i) + " p" + i);
        return text + ")";
    }

    private void hierarchy() {
        List<RandomExpressions.Method> virtuals = List.of(signature("v0", true, 6), signature("v1", true, 6), signature("v2", true, 6));
        add("interface Marker {}");
        add("interface Face {");
        for (var method : virtuals) add(header(method) + ";");
        add("}");
        for (int k = 0; k < RandomExpressions.CLASSES; k++) {
            if (k == 0) {
                add("static class C0 implements Face {");
                add("C0 next = this; int add(int value) { return i += value; } int mark() { return i; }");
                add("C0(int value) { " + leak() + "i = value; " + leak() + "}");
                forEachType("$T $t;");
            } else {
                add("static class C" + k + " extends C" + random.nextInt(k) + (random.nextInt(3) == 0 ? " implements Marker {" : " {"));
                add("final int mark; C" + k + "(int value) { super(value + " + k + "); " + leak() + "mark = value; }");
                if (random.nextBoolean()) add("int mark() { return mark; } int add(int value) { return super.add(value) + mark; }");
            }
            for (var method : virtuals) if (k == 0 || random.nextInt(3) == 0) virtualMethod(method, k != 0);
            add("}");
        }
        expression.callable.addAll(virtuals);
    }

    /** Sometimes a constructor publishes its object, or calls a method that reads a field which is not yet set. */
    private String leak() {
        return random.nextInt(4) != 0 ? "" : expression.pick(List.of("mix(mark()); ", "objects[5] = this; ", "mix(viaField(this).mark()); "));
    }

    /** One line, and small enough to be inlined. */
    private void virtualMethod(RandomExpressions.Method method, boolean overrides) {
        StringBuilder arguments = new StringBuilder("b, a");
        StringBuilder body = new StringBuilder("i += " + random.nextInt(9) + "; ");
        for (int i = 0; i < method.parameters().size(); i++) {
            arguments.append(", p" + i);
            if (random.nextBoolean()) body.append(RandomExpressions.letter(method.parameters().get(i)) + " = p" + i + "; ");
        }
        if (random.nextInt(6) == 0) body.append("if " + expression.rare() + " throw new IllegalStateException(); ");
        String result = overrides && random.nextInt(4) == 0 ? "super." + method.name() + "(" + arguments + ")"
            : method.result().equals("boolean") ? "i > a.i" : "(" + method.result() + ") (i * " + random.nextInt(99) + " + " + expression.pick("a.i b.l d") + ")";
        add("public " + (random.nextInt(8) == 0 ? "synchronized " : "") + header(method) + " { " + body + "return " + result + "; }");
    }

    private void staticMethod(String name) {
        RandomExpressions.Method method = signature(name, false, 0);
        expression.cost = 20;
        add("static " + header(method) + " {");
        for (String type : RandomExpressions.TYPES) {
            String letter = RandomExpressions.letter(type);
            add(type + " " + letter + "0 = " + letter + "Static, " + letter + "1 = " + expression.literal(type) + ";");
        }
        add("C0 fresh = new " + expression.anyClass() + "(round);");
        add(RandomBoxes.VARIABLES);
        for (int i = 0; i < method.parameters().size(); i++) add(RandomExpressions.letter(method.parameters().get(i)) + i % 2 + " = p" + i + ";");
        for (int i = 1 + random.nextInt(7); i > 0; i--) statement(3, method.result());
        for (String type : RandomExpressions.TYPES) if (random.nextInt(3) != 0) add("mix(" + expression.variable(type) + ");");
        add("return " + expression.of(method.result(), 2) + ";");
        add("}");
        expression.callable.add(new RandomExpressions.Method(name, method.result(), method.parameters(), false, expression.cost));
    }

    private void block(String opening, int depth, String result) {
        add(opening + " {");
        for (int i = 1 + random.nextInt(3); i > 0; i--) statement(depth - 1, result);
        add("}");
    }

    private void statement(int depth, String result) {
        expression.cost += expression.repeats;
        switch (depth == 0 ? 99 : random.nextInt(20)) {
            case 0, 1, 2, 3 -> loop(depth, result);
            case 4, 5 -> {
                block("if (" + expression.of("boolean", 2) + ")", depth, result);
                if (random.nextBoolean()) block("else", depth, result);
            }
            case 6, 7 -> {
                block("try", depth, result);
                String caught = expression.pick("RuntimeException RuntimeException ArithmeticException IndexOutOfBoundsException");
                String name = "e" + names++;
                boolean catches = random.nextInt(4) != 0;
                block(catches ? "catch (" + caught + " " + name + ")" : "finally", 1, result);
                if (catches && random.nextBoolean()) lines.add(lines.size() - 1, "mix((" + name + ".getStackTrace()[0] + " + name + ".toString()).hashCode());");
            }
            case 8 -> {
                int stride = expression.pick(List.of(1, 1, 100));
                add("switch (" + expression.of("int", 1) + " % 5 * " + stride + ") {");
                for (int key = -1; key < 3; key++) block(key == 2 ? "default:" : "case " + key * stride + ":", 1, result);
                add("}");
            }
            case 19 -> {
                add("switch ((" + expression.of("int", 1) + " + round * round) * 0x9e3779b9 >>> 28) {");
                for (int key = 1; key < 14; key++) add("case " + key + ": i0 = i0 * 3 + " + key + (random.nextInt(4) == 0 ? ";" : "; break;"));
                block("default:", 1, result);
                add("}");
            }
            case 9 -> block("synchronized (" + expression.pick("a b fresh") + ")", depth, result);
            default -> add(simpleStatement(result));
        }
    }

    private void loop(int depth, String result) {
        int trips = Math.min(expression.pick(List.of(3, 8, 17, 37)), 100 / expression.repeats);
        String counter = "k" + names++;
        String limit = random.nextBoolean() ? trips + "" : "round % " + (trips + 1) + (random.nextInt(8) == 0 ? " + (" + expression.rare() + " ? 30 : 0)" : "");
        String range = random.nextInt(4) == 0 ? limit + "; $k > 0; $k -= " : expression.pick("0 1 1") + "; $k " + expression.pick("< < <=") + " " + limit + "; $k += ";
        expression.counters.add(counter);
        expression.repeats *= trips;
        block(("for (int $k = " + range + expression.pick("1 1 1 2 3") + ")").replace("$k", counter), depth, result);
        expression.repeats /= trips;
        expression.counters.remove(counter);
    }

    private String simpleStatement(String result) {
        if (random.nextInt(4) == 0) return RandomBoxes.statement(random, expression);
        String type = expression.anyType();
        return switch (random.nextInt(16)) {
            case 0 -> expression.pick("a b fresh a.next fresh.next objects[7]") + " = " + expression.pick("a b fresh new%C1(round) objects[round&7]").replace('%', ' ') + ";";
            case 1 -> "if (" + expression.of("boolean", 2) + ") " + (expression.counters.isEmpty() ? "return " + expression.of(result, 1) : expression.pick("break continue")) + ";";
            case 2 -> "if " + expression.rare() + " " + expression.pick(List.of("throw new IllegalStateException();", "objects[6] = fresh;", "mix(((C1) b).i);"));
            case 3 -> "mix(" + expression.of(type, 3) + ");";
            case 10 -> "mix(" + expression.objects.use(1) + ");";
            case 4, 5 -> {
                String call = expression.call(expression.pick(expression.callable).result());
                yield call == null ? "i0++;" : "mix(" + call + ");";
            }
            case 6, 7, 8, 9 -> expression.variable(type) + (type.equals("boolean") ? " ^= " : " " + expression.pick("+= += -= *=") + " ") + expression.of(type, 2) + ";";
            default -> expression.variable(type) + " = " + expression.of(type, 3) + ";";
        };
    }

    private void driver() {
        add("static long run() {");
        add("for (int k = 0; k < 8; k++) objects[k] = k % 2 == 0 ? new C0(k) : new " + expression.anyClass() + "(k);");
        for (String type : RandomExpressions.TYPES) {
            String value = type.equals("boolean") ? "k % 3 == 0" : "(" + type + ") (k * " + (random.nextInt(2000) - 1000) / 7.0 + ")";
            add("for (int k = 0; k < " + RandomExpressions.ARRAY_LENGTH + "; k++) " + RandomExpressions.letter(type) + "Array[k] = " + value + ";");
        }
        add("for (round = 0; round < " + ROUNDS + "; round++) {");
        for (int i = 0; i < 3; i++) add("if (round == " + (30 + random.nextInt(70)) + ") objects[" + random.nextInt(8) + "] = new " + expression.anyClass() + "(round);");
        add("Loops.run();");
        add("Offsets.run();");
        for (var method : expression.callable) {
            if (method.isVirtual()) continue;
            StringBuilder call = new StringBuilder(method.name() + "(objects[round & 3], objects[round / 3 & 7]");
            for (String type : method.parameters()) call.append(", " + RandomExpressions.letter(type) + "Array[round % 37]");
            add("try { mix(" + call + ")); } catch (RuntimeException | LinkageError e) { mix(e.getClass().getName().length()); }");
            add("for (C0 object : objects) mix(object != null && Thread.holdsLock(object));");
        }
        add("}");
        forEachType("mix($tStatic); for ($T value : $tArray) mix(value); for (C0 object : objects) if (object != null) mix(object.$t);");
        add("return sum;");
        add("}");
    }
}
