import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * The part of a random program whose loops check a long offset at each step, as a memory segment does: against a size,
 * and for alignment. Each loop passes until it is hot, and then meets one kind of edge, since the first guess to fail is
 * the last that its compiled code makes. Its run() mixes how far each loop came, and what it left in memory.
 */
final class RandomOffsets {
    private static final int KERNELS = 2;

    private final Random random;
    private final RandomExpressions choose;
    private final List<String> lines = new ArrayList<>();

    RandomOffsets(Random random) {
        this.random = random;
        choose = new RandomExpressions(random);
    }

    List<String> declarations() {
        lines.add("static final class Offsets {");
        lines.add("static final sun.misc.Unsafe U = unsafe(); static final long[] WORDS = new long[1024]; static int reached;");
        lines.add("static sun.misc.Unsafe unsafe() { try { var field = sun.misc.Unsafe.class.getDeclaredField(\"theUnsafe\"); field.setAccessible(true);"
            + " return (sun.misc.Unsafe) field.get(null); } catch (ReflectiveOperationException e) { throw new AssertionError(e); } }");
        lines.add("static long checked(long start, long size, long offset, long mask) { java.util.Objects.checkIndex(offset, size);"
            + " if ((start + offset & mask) != 0) throw new IllegalArgumentException(); return start + offset; }");
        for (int i = 0; i < KERNELS; i++) kernel("loop" + i);
        lines.add("static void run() {");
        for (int i = 0; i < KERNELS; i++) lines.add("loop" + i + "Checked();");
        lines.add("mix(java.util.Arrays.hashCode(WORDS));");
        lines.add("}");
        lines.add("}");
        return lines;
    }

    /** One that has no memory to stay within takes sizes and strides at which longs overflow. */
    private void kernel(String name) {
        boolean hasMemory = random.nextBoolean();
        int shift = hasMemory ? random.nextInt(4) : choose.pick(List.of(0, 2, 3, 12, 23, 24, 25, 56));
        String size = choose.pick("size size size (long)(double)size (long)(int)size+(size&~0x7fffffffL) size+skew");
        String mask = shift >= 3 ? choose.pick("7 7 5 0") : "" + ((1 << shift) - 1);
        String check = "checked($start, " + (hasMemory ? "size" : size) + ", $offset, " + mask + ")";
        lines.add("static void " + name + "(int from, int to, int bias, long skew, long start, long size) {");
        lines.add("long l = 0, p = skew, q = skew + (99L << " + shift + "); int j = bias;");
        lines.add(header() + " {");
        String first = check.replace("$start", "start").replace("$offset", offset(shift));
        String second = check.replace("$start", "start + (from & 3) * 8").replace("$offset", offset(shift));
        if (hasMemory) {
            String type = List.of("Byte", "Short", "Int", "Long").get(shift), get = "U.get" + type + "(WORDS, " + second + ")";
            String put = "U.put" + type + "(WORDS, " + first + ", (" + type.toLowerCase(Locale.ROOT) + ") ($value));";
            lines.add(choose.pick(List.of("l += " + get + ";", put.replace("$value", "k ^ to"), put.replace("$value", get + " + to"))));
        } else {
            lines.add(choose.pick(List.of("", "", "reached++; ", "if (k != from + 3) ", "if (k == 70) break; ")) + "l ^= " + first + ";");
        }
        lines.add("j++; p += 1L << " + shift + "; q -= 1L << " + shift + ";");
        lines.add("}");
        lines.add("mix(l); mix(p); mix(j);");
        lines.add("}");
        caller(name, hasMemory, shift);
    }

    private void caller(String name, boolean hasMemory, int shift) {
        List<String> edges = new ArrayList<>(List.of("to += round;", "from -= round % 13;", "to = from - round % 3;", "start += 1 + round % 7;",
            "skew += round % 9 - 4;", "size = ((long) to << $s) - round % 3 * (1L << $s) + round % 2;", "size = (long) (round - 40) << $s;", "size = -size;", "size = 0; to = from;",
            "bias = Integer.MAX_VALUE - round % 70; skew = (long) -bias << $s;", "bias = Integer.MIN_VALUE + round % 70; skew = -((long) bias << $s);",
            "from += Integer.MAX_VALUE - 110; to += Integer.MAX_VALUE - 110; skew = 110L - Integer.MAX_VALUE << $s;"));
        if (!hasMemory) edges.addAll(List.of("size = Long.MAX_VALUE; skew = Long.MAX_VALUE - 7 - ((long) round % 70 << $s);", "size = Long.MIN_VALUE + round;",
            "size = Long.MAX_VALUE; to += 200;", "skew = Long.MIN_VALUE;"));
        lines.add("static void " + name + "Checked() {");
        lines.add("int from = 3 + round % 4, to = round % 13 == 12 ? 5 : 96 - round % 7, bias = 0; long skew = 0, start = 64, size = 110L << " + shift + ";");
        lines.add("if " + choose.rare() + " { " + choose.pick(edges).replace("$s", "" + shift) + " }");
        lines.add("try { " + name + "(from, to, bias, skew, start, size); } catch (RuntimeException e) { mix(e.getClass().getName().length()); } mix(reached);");
        lines.add("}");
    }

    private String header() {
        return choose.pick(List.of("for ($T k = from; k < to; k += $n)", "for ($T k = from; k < to; k++)", "for ($T k = from; k <= to; k += $n)",
            "for ($T k = to; k > from; k -= $n)", "for ($T k = to; k-- > from; )")).replace("$T", choose.pick("int long")).replace("$n", choose.pick("1 1 2 3"));
    }

    private String offset(int shift) {
        return choose.pick("((long)k<<$s)+skew (long)k*(1L<<$s)+skew ((long)(k+bias)<<$s)+skew ((long)(k+bias)<<$s)+skew ((long)j<<$s)+skew "
            + "((long)(bias-k+100)<<$s)+skew skew+(100L<<$s)-((long)k<<$s) p q ((long)k<<$s)").replace("$s", "" + shift);
    }
}
