import java.util.List;
import java.util.Random;

/**
 * The statements of a random program that tempt a compiler to leave objects out: boxes and small objects that meet each
 * other, null and existing objects, and whose identity is looked at; and locks that are taken again and again.
 */
final class RandomBoxes {
    static final String DECLARATIONS = "static Object keptBox = 7; static final java.util.Stack<Integer> stack = new java.util.Stack<>(); static Cell keptCell = new Cell(1);"
        + " static final class Cell { int value; volatile int first; Cell(int value) { first = this.value = value; } }";
    static final String VARIABLES = "Integer boxed = round; Long total = 0L; Object thing = keptBox; Cell cell = keptCell;";

    private RandomBoxes() {}

    static String statement(Random random, RandomExpressions expression) {
        String number = "(" + expression.of("int", 1) + ") % " + expression.pick("5 150 300");
        String either = "(" + expression.of("boolean", 1) + ")";
        return switch (random.nextInt(13)) {
            case 0 -> "boxed = " + expression.pick(List.of("", "boxed + ", either + " ? boxed : (Integer) ")) + "(" + number + ");";
            case 1 -> "total += " + expression.pick(List.of(number, "boxed")) + ";";
            case 2 -> "thing = " + either + " ? (Object) (" + expression.pick("int int long short char byte float") + ") (" + number + ") : "
                + expression.pick("null keptBox thing boxed total cell") + ";";
            case 3 -> "mix(thing instanceof Integer ? (Integer) thing : thing instanceof Long ? (Long) thing : thing == null ? 1 : 2);";
            case 4 -> "mix((Object) " + expression.pick("boxed total thing cell") + " == " + expression.pick("thing keptBox keptCell (Object)(round%5)") + ");";
            case 5 -> "if " + expression.rare() + " " + expression.pick("keptBox=thing; keptBox=boxed; keptBox=total; keptCell=cell;");
            case 6, 7 -> "cell = " + either + " ? new Cell(" + number + ") : " + expression.pick("keptCell keptCell cell null") + ";";
            case 8 -> expression.pick(List.of("", "if (cell != null) ")) + "mix(cell.value += " + expression.pick("1 boxed keptCell.value++") + ");";
            case 9 -> "mix(java.util.Optional.ofNullable(cell).filter(c -> c.value % 3 != 0).map(c -> c.value + c.first).orElse(boxed) + total);";
            case 10 -> "stack.push(boxed); if " + expression.rare() + " stack.clear(); mix(stack.pop());";
            default -> {
                String locked = "synchronized (" + expression.pick("a b fresh a.next") + ") { a.i += " + number + "; } ";
                yield locked + expression.pick(List.of("", "i0 += " + number + "; " + locked));
            }
        };
    }
}
