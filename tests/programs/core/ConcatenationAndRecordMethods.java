import java.util.List;

/** Concatenation and a record's methods, over every type, null, the recipe's own marks and text beyond Latin-1. */
public class ConcatenationAndRecordMethods {
    record Empty() {}
    record All(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, Object größe) {}
    record Floating(float f, double d) {}
    record Noisy(String name) {
        @Override public boolean equals(Object other) { System.out.println("equals " + name); return true; }
        @Override public int hashCode() { System.out.println("hash " + name); return 1; }
        @Override public String toString() { return null; }
        @Override public String name() { return "accessor"; }
    }
    record Pair(Noisy left, Noisy right) {}

    static void show(String text) { System.out.println(text.length() + " " + text.chars().boxed().toList()); }

    public static void main(String[] args) {
        boolean z = true; byte b = -128; char c = 'é'; short s = -32768; int i = Integer.MIN_VALUE; long j = Long.MIN_VALUE;
        String none = null, empty = "", word = "word", snow = "\u2603";
        Object silent = new Noisy("silent");
        show(z + "" + b + c + s + i + j + 1e10f * b + -0.0 * s);
        show(none + silent + (Object) none + none);
        show("\1" + word + "\2\0" + i + "\1\2");
        show("ÿ" + word);
        show("Ā" + word);
        show(word + snow + c + "\uD83D\uDE00" + snow.charAt(0));
        System.out.println((word + empty == word) + " " + (empty + empty).isEmpty() + " " + ("é" + c).equals("éé"));

        All all = new All(z, b, c, s, i, j, 0.5f, 1e300, none, List.of(snow));
        show(all.toString());
        System.out.println(all.hashCode() + " " + all.equals(new All(z, b, c, s, i, j, 0.5f, 1e300, null, List.of(snow))) + " "
                + all.equals(new All(z, b, c, s, i, j + 1, 0.5f, 1e300, null, List.of(snow))) + " " + all.equals(null));
        System.out.println(new Empty() + " " + new Empty().hashCode() + " " + new Empty().equals(new Empty()) + " " + new Empty().equals(all));
        System.out.println(new Floating(Float.NaN, Double.NaN).equals(new Floating(Float.NaN, Double.NaN)) + " "
                + new Floating(0f, 0).equals(new Floating(-0f, 0)) + " " + new Floating(0, 0d).equals(new Floating(0, -0d)));
        Pair pair = new Pair(new Noisy("left"), new Noisy("right"));
        System.out.println(pair.equals(pair) + " " + pair.equals(new Pair(new Noisy("a"), new Noisy("b"))) + " " + pair.hashCode() + " " + pair);
        record Local(int x) {}
        System.out.println(new Local(1));
    }
}
