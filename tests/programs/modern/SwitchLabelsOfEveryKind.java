// needs: 21

/** Each kind of label, with guards that send the search on from the next one. */
public class SwitchLabelsOfEveryKind {
    sealed interface Coin permits Side, Edge {}
    enum Side implements Coin { HEADS, TAILS }
    record Edge(int angle) implements Coin {}

    static int byClass(Object value) {
        return switch (value) {
            case null -> 0;
            case String text when text.isEmpty() -> 1;
            case Integer number when number > 5 -> 2;
            case String text -> 3;
            case int[] numbers when numbers.length > 1 -> 4;
            case Object[] objects -> 5;
            case Edge(int angle) when angle == 90 -> 6;
            case Comparable<?> comparable -> 7;
            default -> 8;
        };
    }

    static int byText(String text) {
        return switch (text) {
            case "a", "\u20ac\0" -> 1;
            case String other when other.length() == 2 -> 2;
            case "abc" -> 3;
            case String other -> 4;
        };
    }

    static int byNumber(Integer number) {
        return switch (number) {
            case -1, 100_000 -> 1;
            case Integer other when other % 2 == 0 -> 2;
            case 7 -> 3;
            case Integer other -> 4;
        };
    }

    static int byLetter(Character letter) {
        return switch (letter) {
            case 'a', '\uffff' -> 1;
            case Character other -> 2;
        };
    }

    static int byConstant(Coin coin) {
        return switch (coin) {
            case Side.HEADS -> 1;
            case Edge edge -> 2;
            case Side.TAILS -> 3;
        };
    }

    public static void main(String[] args) {
        Object[] values = {null, "", "x", 9, 2, new int[2], new int[1], new String[0], new Edge(90), new Edge(1), Side.HEADS};
        StringBuilder last = null;
        for (int round = 0; round < 300; round++) {
            StringBuilder line = new StringBuilder();
            for (Object value : values) line.append(byClass(value));
            for (String text : new String[] {"a", "\u20ac\0", "ab", "abc", ""}) line.append(byText(new String(text)));
            for (int number : new int[] {-1, 100_000, 4, 7, 9}) line.append(byNumber(number));
            for (char letter : "a\uffffb".toCharArray()) line.append(byLetter(letter));
            for (Coin coin : new Coin[] {Side.HEADS, new Edge(0), Side.TAILS}) line.append(byConstant(coin));
            if (last == null || line.compareTo(last) != 0) System.out.println(line);
            last = line;
        }
        try {
            byText(null);
        } catch (NullPointerException expected) {
            System.out.println("null is refused");
        }
    }
}
