import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * The parts of a random program that tempt a compiler to believe that a value cannot change: records and final fields
 * that are read while their constructor runs, lambdas, method handles, and classes that are initialized in hot code.
 */
final class RandomObjects {
    /** How many of each kind a program has. */
    private static final int COUNT = 2;
    static final String IMPORTS =
        "import java.lang.invoke.*; import static java.lang.invoke.MethodHandles.*; import static java.lang.invoke.MethodType.*;";

    private final Random random;
    private final RandomExpressions expression;
    private final List<String> lines = new ArrayList<>();

    RandomObjects(Random random, RandomExpressions expression) {
        this.random = random;
        this.expression = expression;
    }

    List<String> declarations() {
        lines.add("static Object slot; static final Object[] slots = new Object[2];");
        lines.add("static <T> T viaField(T value) { slot = value; return (T) slot; }");
        lines.add("static <T> T viaArray(T value) { slots[round & 1] = value; return (T) slots[round & 1]; }");
        lines.add("static <T> T viaOptional(T value) { return java.util.Optional.ofNullable(value).orElse(null); }");
        for (int k = 0; k < COUNT; k++) {
            record("R" + k);
            finalFields("F" + k);
            lambda("lambda" + k);
            handle("H" + k);
            lateClass("Late" + k);
            copies("Copy" + k);
        }
        return lines;
    }

    /** An int that one of the declarations computes from random operands. */
    String use(int depth) {
        String first = expression.of("int", depth), second = expression.of("int", 0);
        int k = random.nextInt(COUNT);
        String holder = expression.pick("R R F") + k;
        return switch (random.nextInt(11)) {
            case 10 -> "Copy" + k + ".of(" + first + ", " + second + ")";
            case 0, 1, 2, 3 -> passed("new " + holder + "(" + first + ", " + second + ", " + expression.object() + ")") + "." + reading();
            case 4 -> "(" + holder + ".leaked == null ? 0 : " + holder + ".leaked." + reading() + ")";
            case 5, 6 -> passed("lambda" + k + "(" + second + ", " + expression.object() + ")") + ".applyAsInt(" + first + ")";
            case 7 -> "H" + k + ".call(" + expression.object() + ", " + first + ")";
            default -> "(round > " + (30 + random.nextInt(70)) + " ? " + expression.pick("$.VALUE $.HELD.x() $.count++ $.peek() new%$().seen").replace("$", "Late" + k).replace('%', ' ') + " : " + first + ")";
        };
    }

    /** The same object, perhaps after it has been stored and loaded. */
    String passed(String object) {
        return expression.pick(List.of("", "viaField", "viaArray", "viaOptional")) + "(" + object + ")";
    }

    private String reading() {
        return expression.pick("x() total() total()");
    }

    /** What a constructor does with an object whose fields are not all set. */
    private void leaks() {
        for (int i = random.nextInt(4); i > 0; i--) {
            lines.add(switch (random.nextInt(8)) {
                case 0 -> "leaked = this;";
                case 1 -> "if (leaked != null) mix(leaked." + reading() + ");";
                case 2 -> "mix(" + passed("this") + "." + reading() + ");";
                case 3 -> "for (int k = 0; k < (x & 3); k++) mix(" + reading() + ");";
                case 4 -> "if " + expression.rare() + " { leaked = this; if (x % 3 == 0) throw new IllegalStateException(); }";
                default -> "mix(" + reading() + ");";
            });
        }
    }

    private void readers(String name) {
        lines.add("static " + name + " leaked;");
        lines.add("int total() { return x * 3 + (int) y + (object == null ? -1 : object.i); }");
    }

    private void record(String name) {
        lines.add("record " + name + "(int x, " + expression.pick("int long float double") + " y, C0 object) {");
        lines.add(name + " {");
        leaks();
        if (random.nextBoolean()) lines.add("x += " + random.nextInt(9) + ";");
        lines.add("}");
        readers(name);
        lines.add("}");
    }

    private void finalFields(String name) {
        lines.add("static final class " + name + " {");
        lines.add("final int x; final " + expression.pick("int long float double") + " y; final C0 object; int x() { return x; }");
        lines.add(name + "(int x, int y, C0 object) {");
        for (String field : List.of("y", "x", "object")) {
            if (random.nextBoolean()) leaks();
            lines.add("this." + field + " = " + field + ";");
        }
        lines.add("}");
        readers(name);
        lines.add("}");
    }

    private void lambda(String name) {
        List<String> forms = List.of("x -> x + 1", "x -> x * c", "x -> object.i += x ^ c", "Integer::bitCount", "object::add",
            "x -> new R0(x, c, object).total()", "((java.util.function.IntUnaryOperator) x -> x - c).andThen(object::add)");
        lines.add("static java.util.function.IntUnaryOperator " + name + "(int c, C0 object) {");
        if (random.nextBoolean()) lines.add("if " + expression.rare() + " return " + expression.pick(forms) + ";");
        if (random.nextBoolean()) lines.add("if ((c & 1) == 0) return " + expression.pick(forms) + ";");
        lines.add("return " + expression.pick(forms) + ";");
        lines.add("}");
    }

    /** A handle of type (C0, int)int. */
    private String target(int depth) {
        return switch (random.nextInt(depth == 0 ? 3 : 7)) {
            case 0 -> "LOOKUP.findVirtual(C0.class, \"add\", methodType(int.class, int.class))";
            case 1 -> "dropArguments(LOOKUP.findGetter(C0.class, \"i\", int.class), 1, int.class)";
            case 2 -> "LOOKUP.findVarHandle(C0.class, \"i\", int.class).toMethodHandle(VarHandle.AccessMode.GET_AND_ADD)";
            case 3 -> "filterReturnValue(" + target(depth - 1) + ", insertArguments(LOOKUP.findStatic(Integer.class, \"rotateLeft\", methodType(int.class, int.class, int.class)), 1, " + random.nextInt(32) + "))";
            case 4 -> "guardWithTest(LOOKUP.findGetter(C0.class, \"z\", boolean.class), " + target(depth - 1) + ", " + target(depth - 1) + ")";
            case 5 -> "catchException(" + target(depth - 1) + ", NullPointerException.class, dropArguments(constant(int.class, 5), 0, Throwable.class))";
            default -> "foldArguments(dropArguments(" + target(depth - 1) + ", 2, int.class).asType(methodType(int.class, C0.class, int.class, int.class)), 1, identity(int.class))";
        };
    }

    /** The handle is a constant, or the target of a call site that changes, or a variable. */
    private void handle(String name) {
        lines.add("static class " + name + " {");
        lines.add("static final Lookup LOOKUP = lookup(); static final MethodHandle FIRST, SECOND;");
        lines.add("static { try { FIRST = " + target(1) + "; SECOND = " + target(0) + "; } catch (ReflectiveOperationException e) { throw new AssertionError(e); } }");
        lines.add("static final MutableCallSite SITE = new MutableCallSite(FIRST); static final MethodHandle INVOKER = SITE.dynamicInvoker(); static MethodHandle variable = FIRST;");
        lines.add("static int call(C0 object, int x) {");
        lines.add("if " + expression.rare() + " SITE.setTarget(variable = round > 100 ? FIRST : SECOND);");
        String call = expression.pick("FIRST INVOKER variable SITE.getTarget()") + expression.pick(List.of(".invokeExact(object, x)", ".invoke(object, (short) x)"));
        lines.add("try { return (int) " + call + "; } catch (RuntimeException e) { throw e; } catch (Throwable e) { throw new AssertionError(e); }");
        lines.add("}");
        lines.add("}");
    }

    /** Fields and elements that are reached both plainly and through handles, between clones and short copies. */
    private void copies(String name) {
        lines.add("static class " + name + " implements Cloneable {");
        lines.add(expression.pick(List.of("", "volatile ")) + "int value; byte[] bytes = {1, 2, 3, 4, 5, 6}; static " + name + " last = new " + name + "();");
        lines.add("static final VarHandle VALUE, VIEW = byteArrayViewVarHandle(int[].class, java.nio.ByteOrder.BIG_ENDIAN);");
        lines.add("static { try { VALUE = lookup().findVarHandle(" + name + ".class, \"value\", int.class); } catch (ReflectiveOperationException e) { throw new AssertionError(e); } }");
        lines.add(name + " twin() { try { return (" + name + ") clone(); } catch (CloneNotSupportedException e) { throw new AssertionError(e); } }");
        lines.add("static int of(int x, int y) { " + name + " p = new " + name + "(), q = " + expression.pick("p last p.twin()") + "; byte[] own = {(byte) x, 7, (byte) y, 9, 0, 1};");
        List<String> steps = List.of("VALUE.set($, x);", "VALUE.setRelease($, y);", "y += (int) VALUE.get($);", "$.value += y;", "x ^= $.value;", "q = $.twin();",
            "VIEW.set(@, y & 1, x);", "x += (int) VIEW.get(@, 2);", "@[3] += y;", "y -= @[2];", "$.bytes = @.clone();", "System.arraycopy(@, 1, own, 2, 4);",
            "if " + expression.rare() + " last = $;");
        for (int i = 0; i < 9; i++) lines.add(expression.pick(steps).replace("$", expression.pick("p q")).replace("@", expression.pick("own p.bytes q.bytes")));
        lines.add("return x + y * 3 + p.value - q.value + own[4] + q.bytes[1]; }");
        lines.add("}");
    }

    /** Its initializer makes its methods hot before its constants are set, and may fail. */
    private void lateClass(String name) {
        lines.add("static class " + name + " {");
        lines.add("static final int VALUE; static final R0 HELD; static int count; final int seen = peek();");
        lines.add("static int peek() { return VALUE + count + (HELD == null ? 0 : HELD.total()); }");
        lines.add("static {");
        for (String assignment : List.of("VALUE = round * 7 + iStatic++;", "HELD = new R0(round, 3, objects[1]);")) {
            lines.add("for (int k = 0; k < " + expression.pick("1 60 200") + "; k++) mix(" + expression.pick(List.of("peek()", "new " + name + "().seen")) + " + count++);");
            lines.add(assignment);
        }
        if (random.nextInt(8) == 0) lines.add("if (round > 0) throw new IllegalStateException();");
        lines.add("mix(peek());");
        lines.add("}");
        lines.add("}");
    }
}
