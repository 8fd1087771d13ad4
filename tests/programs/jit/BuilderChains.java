/** Chains of appends, and concatenations, whose pieces change in kind once they are compiled. */
public class BuilderChains {
    static final int WARM = 6000;
    static final String LONG = "x".repeat(1_500_000);
    static int round;
    static long sum;

    static void add(String text) {
        sum = sum * 31 + text.hashCode() + (text == "" ? 1 : 0) + (text.equals(new String(text.toCharArray())) ? 2 : 0);
    }

    static boolean after(int rounds) { return round > WARM + rounds && round % 3 == 0; }

    static String word() { return after(600) ? "\u20acuro" : after(300) ? null : "abcdefghijklmnopqrstuvwxyz\u00e9".repeat(3).substring(round % 82); }

    static char letter() { return (char) (after(900) ? 0x100 + round : round & 0xff); }

    /** On both sides of each power of ten, and at the ends of the range. */
    static long number() {
        long power = 1;
        for (int i = round % 21; i > 0; i--) power *= 10;
        return round % 21 == 20 ? Long.MIN_VALUE - (round & 1) : (power - (round >> 1 & 1)) * (round % 5 < 2 ? -1 : 1);
    }

    record Named(String name) {
        @Override public String toString() {
            if (after(1200) && round % 2 == 0) throw new IllegalStateException();
            return name;
        }
    }

    static String everyKind(String word, char letter, long number) {
        return new StringBuilder().append("k").append(word).append(letter).append((int) number).append("=>").append(number)
            .append(number > 0).append("a constant of some length").append(Integer.MIN_VALUE).append("abc").toString();
    }

    static String concatenated(String word, char letter, long number) {
        return "k" + word + letter + (int) number + "=>" + number + (number > 0) + "a constant of some length" + "\u00ff";
    }

    /** Each rare arm is first taken with the builder half full. */
    static String branching(String word) {
        return new StringBuffer(round % 7).append(round).append(word).append(after(100) ? "rare" : "usual").append(letter())
            .append(after(700) && word != null ? word.length() : -1).append("\u0416").toString();
    }

    static String nested(Object value) {
        return new StringBuilder("[").append(value)
            .append(new StringBuilder().append(round).append(after(200) ? ';' : ',').toString()).append(']').toString();
    }

    /** The piece has not been allocated when the rare arm is taken. */
    static String ofNewPiece(String word) {
        return new StringBuilder().append(new String(word)).append(after(400) ? 1 : 2).toString();
    }

    static String startingWith(String word) { return new StringBuilder(word).append(word).toString(); }

    static String withCapacity(int capacity, String word) { return new StringBuilder(capacity).append(word).toString(); }

    /** None of these is a chain. */
    static String escaping() {
        StringBuilder kept;
        String first = (kept = new StringBuilder()).append(round).toString();
        return (round % 2 == 0 ? new StringBuilder("a") : new StringBuilder("b")).append(first).append(kept.append('!')).toString()
            + new StringBuilder().append(round).reverse().append(0.5).toString() + new StringBuilder().append("ab").capacity();
    }

    static int named(String word) {
        return switch (word) {
            case "" -> 1;
            case "\u00e9" -> 2;
            case "z\u00e9" -> 3;
            case "xyz\u00e9" -> 4;
            case "uvwxyz\u00e9" -> 5;
            case "qrstuvwxyz\u00e9" -> 6;
            default -> word.equals("abcdefghijklmnopqrstuvwxyz\u00e9") ? 7 : "yz\u00e8".equals(word) ? 8 : word.equals("\u20acuro") ? 9 : 0;
        };
    }

    public static void main(String[] args) {
        for (round = 0; round < WARM + 2400; round++) {
            add(everyKind(word(), letter(), number()));
            add(concatenated(word(), letter(), number()));
            add(branching(word()));
            add(ofNewPiece("piece"));
            add(escaping());
            add(Long.toString(number()) + Integer.toString((int) number()));
            sum += named(String.valueOf(word()));
            try {
                add(nested(after(1500) ? null : new Named(word())));
                add(withCapacity(after(1800) ? -1 : 4, after(50) ? "" : "w"));
                add(startingWith(after(450) ? word() : "w"));
            } catch (RuntimeException e) {
                add(e.getClass().getName());
            }
            if (round % 300 == 0) System.out.println(sum);
        }
        System.out.println(everyKind(LONG, 'c', 1).length() + " " + concatenated(LONG, '\u20ac', 1).hashCode());
    }
}
