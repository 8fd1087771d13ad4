import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * The part of a random program that is made of long loops over arrays, which the loop passes can work on. Each numeric
 * type with the letter t has arrays tA and tB, which are sometimes one. Its run() mixes all that they computed.
 */
final class RandomLoops {
    private static final int KERNELS = 6;
    private static final List<String> TYPES = RandomExpressions.TYPES.subList(0, 7);

    private final Random random;
    private final RandomExpressions choose;
    private final List<String> lines = new ArrayList<>();
    /** Of the current kernel: its few types, the counter as an int, and whether its indexes differ. */
    private List<String> types;
    private String counter;
    private boolean isPlain;

    RandomLoops(Random random) {
        this.random = random;
        choose = new RandomExpressions(random);
    }

    List<String> declarations() {
        lines.add("static final class Loops {");
        lines.add("static int seed, total; static int next() { return (seed = seed * 1664525 + 1013904223) >> (seed >>> 27); }");
        lines.add("static final double[] EDGES = {0d, -0d, Double.NaN, 1 / 0d, -1 / 0d, 0x1p31, -0x1p31, 1e19};");
        for (String type : TYPES) {
            String value = isFloating(type) ? "k % 61 == round % 99 ? EDGES[next() & 7] : next() / 7d" : type.equals("long") ? "(long) next() * next()" : "next()";
            lines.add(("static $T[] $tA, $tB; static $T[] $tFresh() { $T[] a = new $T[200]; for (int k = 0; k < 200; k++) a[k] = ($T) (" + value + "); return a; }"
                + " static void check($T[] a) { long h = 0; for ($T value : a) h = h * 31 + " + (isFloating(type) ? "Double.doubleToLongBits(value)" : "value") + "; mix(h); }")
                .replace("$T", type).replace("$t", RandomExpressions.letter(type)));
        }
        for (int i = 0; i < KERNELS; i++) kernel("loop" + i);
        bufferKernel();
        countingKernel();
        lines.add("static void run() {");
        lines.add("int from = 9 + round % 5, to = round % 11 == 10 ? round % 29 : 190 - round % 37, gap = round % 17 - 8;");
        lines.add("if " + choose.rare() + " " + choose.pick(List.of("to += 40;", "from -= 12;", "to = -to;", "gap *= 4;")));
        for (int i = 0; i < KERNELS; i++) lines.add("loop" + i + "Checked(from, to, gap);");
        lines.add("try { buffers(from, to, gap); } catch (RuntimeException e) { mix(8); } mix(WHOLE.hashCode()); counting(from, to, gap);");
        lines.add("}");
        lines.add("}");
        return lines;
    }

    private static boolean isFloating(String type) {
        return type.equals("float") || type.equals("double");
    }

    private void kernel(String name) {
        types = random.nextBoolean() ? List.of(choose.pick(TYPES)) : List.of(choose.pick(TYPES), choose.pick(TYPES));
        isPlain = random.nextBoolean();
        lines.add("static void " + name + "(int from, int to, int gap, int x) {");
        lines.add("int i = x; long l = gap; float f = x; double d = gap;");
        if (random.nextInt(8) == 0) {
            nestOfSums();
        } else {
            lines.add(header() + " {");
            for (int i = choose.pick(List.of(1, 1, 2, 3)); i > 0; i--) lines.add(statement());
            lines.add("}");
        }
        lines.add("mix(i); mix(l); mix(f); mix(d);");
        lines.add("}");
        StringBuilder before = new StringBuilder(), after = new StringBuilder();
        for (String type : types) {
            before.append("$tA = $tFresh(); $tB = round % 3 == 0 ? $tA : $tFresh(); ".replace("$t", RandomExpressions.letter(type)));
            after.append("check($tA); check($tB); ".replace("$t", RandomExpressions.letter(type)));
        }
        lines.add("static void " + name + "Checked(int from, int to, int gap) { " + before + "try { " + name
            + "(from, to, gap, next()); } catch (RuntimeException e) { mix(7); } " + after + "}");
    }

    /** Its two buffers share their memory, a number of bytes apart. */
    private void bufferKernel() {
        int size = choose.pick(List.of(2, 4, 8));
        String view = size == 2 ? choose.pick("Short Char") : size == 4 ? "Int" : "Long", type = view.toLowerCase(Locale.ROOT);
        lines.add("static final java.nio.ByteBuffer WHOLE = java.nio.ByteBuffer." + choose.pick("allocate allocateDirect") + "(1800);");
        lines.add("static java.nio.ByteBuffer part(int at) { return WHOLE.slice(at, 1600).order(java.nio.ByteOrder.nativeOrder()); }");
        lines.add("static void buffers(int from, int to, int gap) { java.nio.ByteBuffer p = part(60), q = part(60 + gap * 3); int x = next();");
        lines.add(header() + " " + choose.pick("p q") + ".put" + view + "(" + counter + " * " + size + ", (" + type + ") (x + " + counter + " + "
            + choose.pick("p q") + choose.pick(List.of(".get(" + counter + ")", ".get" + view + "(" + counter + " * " + size + choose.pick(") ) +1) +8)"))) + "));");
        lines.add("}");
    }

    private void countingKernel() {
        lines.add("static void counting(int from, int to, int gap) { int x = next(), i = x; long l = gap;");
        lines.add(header() + " { i -= gap; l += x; " + choose.pick(List.of("", "total += 3;", "total = i ^ " + counter + ";")) + " }");
        lines.add("mix(i); mix(l); mix(total); }");
    }

    private void nestOfSums() {
        String type = choose.pick(types);
        lines.add("for (int j = " + choose.pick(List.of("0; j < 10 + round % 4; j++", "12; j >= round % 3; j--")) + ") {");
        lines.add("double s = " + choose.pick("0 0 j d") + ";");
        lines.add("for (int k = to - 20; k < to; k++) {");
        counter = choose.pick("k (k-j) (k+j/2)");
        lines.add(choose.pick("s s " + RandomExpressions.letter(type) + "B[j+from]") + " += " + value("double", 1) + " * " + RandomExpressions.letter(type) + "A[k - j];");
        lines.add("}");
        lines.add(choose.pick(List.of("d = d / 2 + s;", "$t[j + from] = ($T) s;", "$t[to - 15 + gap - j] += s;"))
            .replace("$T", type).replace("$t", RandomExpressions.letter(type) + "B"));
        lines.add("}");
    }

    private String header() {
        String step = choose.pick("1 1 1 1 1 1 1 2 3 1+(x&3)");
        String base = choose.pick("0L 0L 0x7fffffc0L -0xffffffc0L Long.MAX_VALUE-250 Long.MIN_VALUE+250");
        int kind = random.nextInt(10);
        counter = kind < 8 ? "k" : "(int) (k - (" + base + "))";
        return switch (kind) {
            case 0, 1 -> "for (int k = to; k " + choose.pick("> >=") + " from; k -= " + step + ")";
            case 2 -> choose.pick(List.of("for (int k = to; k-- > from; )", "for (int k = from, j = to; k < j; k++, j--)", "for (int k = from; k < (long) to + gap; k++)"));
            case 8 -> "for (long k = " + base + " + from; k " + choose.pick("< <=") + " " + base + " + to; k += " + step + ")";
            case 9 -> "for (long k = " + base + " + to; k " + choose.pick("> >=") + " " + base + " + from; k -= " + step + ")";
            default -> "for (int k = from; k " + choose.pick("< < <=") + " to; k += " + step + ")";
        };
    }

    private String element(String type) {
        String index = isPlain || random.nextBoolean() ? counter : choose.pick("$k+1 $k-1 $k-1 $k-2 $k+gap 199-$k from x&63").replace("$k", counter);
        return RandomExpressions.letter(type) + choose.pick("A B") + "[" + index + "]";
    }

    private String statement() {
        String type = choose.pick(types), wide = promoted(type), sum = RandomExpressions.letter(wide), value = value(wide, 2);
        return switch (random.nextInt(14)) {
            case 0 -> sum + " " + choose.pick(isFloating(type) ? "+= -=" : "+= += -= ^= |= &=") + " " + value + ";";
            case 1 -> sum + " = Math." + choose.pick("min max") + "(" + sum + ", " + value + ");";
            case 2 -> choose.pick(List.of("i = i * 31 + ", "i = i * -77 - ", "i = -i + ", "l += ", "total += ", "total ^= ")) + value("int", 1) + ";";
            case 3 -> "if (" + condition(1) + ") " + choose.pick(List.of("i++;", "l += k;", sum + " += " + value + ";"));
            case 4 -> "if (" + element(type) + choose.pick(List.of(" == " + element(type) + " + 1", " == 77", " > 2e9")) + ") { i += k; break; }";
            case 5, 6 -> element(type) + " " + choose.pick(isFloating(type) ? "+= -= *=" : "+= -= ^= |= &=") + " " + value(wide, random.nextInt(2)) + ";";
            default -> element(type) + " = (" + type + ") " + value + ";";
        };
    }

    private static String promoted(String type) {
        return isFloating(type) || type.equals("long") ? type : "int";
    }

    private String condition(int depth) {
        String type = promoted(choose.pick(types)), order = " " + choose.pick("< <= > >= == !=") + " ";
        return switch (random.nextInt(6)) {
            case 0 -> choose.pick("$k $k+gap to-$k $k+x").replace("$k", counter) + order + choose.pick("from to-1 100 gap*20 x");
            case 1 -> "gap" + order + "0";
            default -> choose.pick(List.of("", "", "!")) + "(" + value(type, depth - 1) + order + value(type, 0) + ")";
        };
    }

    /** Its type is int, long, float or double. */
    private String value(String type, int depth) {
        if (depth <= 0 || random.nextInt(5) == 0) {
            String leaf = random.nextInt(4) != 0 ? element(choose.pick(types)) : choose.pick(List.of("k", "x", "gap", "100", choose.literal(type)));
            return "((" + type + ") " + leaf + ")";
        }
        String left = value(type, depth - 1), right = value(type, depth - 1);
        return "(" + switch (random.nextInt(isFloating(type) ? 7 : 12)) {
            case 0 -> "Math." + choose.pick("min max") + "(" + left + ", " + right + ")";
            case 1 -> choose.pick("- Math.abs") + left;
            case 2 -> condition(depth - 1) + " ? " + left + " : " + right;
            case 3 -> !isFloating(type) ? left + choose.pick("/ %") + choose.pick("3 7 8 10 641 1000000007")
                : "(" + type + ") " + choose.pick("Math.sqrt($a) Math.floor($a) Math.fma($a,$b,$a) ($a/$b) ($a%$b) Math.round($a)").replace("$a", left).replace("$b", right);
            case 7 -> left + choose.pick("& | ^ &~") + right;
            case 8, 9 -> left + choose.pick("<< >> >>>") + choose.pick(List.of("1", "3", "9", "17", "35", "gap", value("int", 0)));
            case 10 -> "(" + type + ") " + choose.pick("(byte)$a (short)$a (char)$a Short.reverseBytes((short)$a) Character.reverseBytes((char)$a) ($a&255) ($a&-$a) ($a&$a-1) Integer.rotateLeft((int)$a,5)").replace("$a", left);
            default -> left + " " + choose.pick("+ + - *") + " " + right;
        } + ")";
    }
}
