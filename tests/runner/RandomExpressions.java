import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Random Java expressions, over the names that {@link RandomProgram} declares. For each primitive type T, whose letter
 * is t, there are locals t0 and t1, an array tArray, a static tStatic, and a field t of the objects a, b and fresh.
 */
final class RandomExpressions {
    static final List<String> TYPES = List.of("int", "long", "float", "double", "byte", "short", "char", "boolean");
    static final int CLASSES = 6;
    static final int ARRAY_LENGTH = 40;
    /** The statements that a method may run in one call, its callees' included. */
    static final int BUDGET = 600;

    record Method(String name, String result, List<String> parameters, boolean isVirtual, int cost) {}

    private final Random random;
    final RandomObjects objects;
    /** Those that the current method may call. They came before it, so nothing recurses. */
    final List<Method> callable = new ArrayList<>();
    /** The counters of the enclosing loops, and how often those loops run their body. */
    final List<String> counters = new ArrayList<>();
    int repeats = 1;
    int cost;

    RandomExpressions(Random random) {
        this.random = random;
        objects = new RandomObjects(random, this);
    }

    static String letter(String type) {
        return switch (type) {
            case "boolean" -> "z";
            case "byte" -> "y";
            default -> type.substring(0, 1);
        };
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    String pick(String words) {
        return pick(List.of(words.split(" ")));
    }

    String anyType() {
        return random.nextBoolean() ? pick("int int long") : pick(TYPES);
    }

    String numericType() {
        return pick(TYPES.subList(0, 7));
    }

    String anyClass() {
        return "C" + random.nextInt(CLASSES);
    }

    /** False until the code has been compiled, then sometimes true. */
    String rare() {
        return "(round > " + (40 + random.nextInt(60)) + " && round % " + (2 + random.nextInt(9)) + " == 0)";
    }

    String object() {
        return switch (random.nextInt(12)) {
            case 0 -> "objects[" + of("int", 1) + " & 7]";
            case 1 -> "objects[round & " + pick("1 3 7") + "]";
            case 2 -> "new " + anyClass() + "(" + of("int", 1) + ")";
            case 3 -> "(" + of("boolean", 1) + " ? " + pick("a b fresh") + " : " + pick("a.next b.next b") + ")";
            case 4 -> random.nextInt(4) == 0 ? "(" + rare() + " ? null : a)" : "a.next";
            case 5 -> objects.passed(random.nextBoolean() ? pick("a b fresh") : "new " + anyClass() + "(round)");
            default -> pick("a b fresh");
        };
    }

    private String index() {
        if (!counters.isEmpty() && random.nextInt(4) != 0) return pick(counters) + (random.nextInt(4) == 0 ? pick("+1 +2 -1") : "");
        return "(" + of("int", 1) + " & 31)" + (random.nextInt(12) == 0 ? " + (" + rare() + " ? " + pick("20 -20") + " : 0)" : "");
    }

    /** Something that can be assigned to. */
    String variable(String type) {
        String letter = letter(type);
        return switch (random.nextInt(9)) {
            case 0 -> letter + "Static";
            case 1 -> pick("a b fresh fresh") + "." + letter;
            case 2, 3 -> letter + "Array[" + index() + "]";
            default -> letter + random.nextInt(2);
        };
    }

    String literal(String type) {
        boolean isEdge = random.nextInt(4) == 0;
        return "(" + switch (type) {
            case "boolean" -> "round % " + (2 + random.nextInt(3)) + " == 0";
            case "int" -> isEdge ? pick("Integer.MIN_VALUE Integer.MAX_VALUE 65536 255 32 " + random.nextInt()) : random.nextInt(20) - 4 + "";
            case "long" -> isEdge ? pick("Long.MIN_VALUE Long.MAX_VALUE 1L<<32 0xffffffffL " + random.nextLong() + "L") : random.nextInt(20) - 4 + "L";
            case "float" -> isEdge ? pick("Float.NaN -0f 0f 1e20f Float.MIN_VALUE 1/0f") : random.nextInt(99) / 8f - 4 + "f";
            case "double" -> isEdge ? pick("Double.NaN -0d 0d 1e19 Double.MIN_VALUE -1/0d") : random.nextInt(99) / 10d - 4 + "";
            default -> "(" + type + ") " + random.nextInt(65536);
        } + ")";
    }

    /** A call of an earlier method, or null if none fits in the budget. */
    String call(String type) {
        List<Method> fitting = callable.stream().filter(method -> method.result().equals(type) && cost + method.cost() * repeats < BUDGET).toList();
        if (fitting.isEmpty()) return null;
        Method method = pick(fitting);
        cost += method.cost() * repeats;
        List<String> arguments = new ArrayList<>(List.of(object(), object()));
        for (String parameter : method.parameters()) arguments.add(of(parameter, 1));
        String receiver = !method.isVirtual() ? "" : (random.nextInt(3) == 0 ? "((Face) " + object() + ")" : object()) + ".";
        return receiver + method.name() + "(" + String.join(", ", arguments) + ")";
    }

    String of(String type, int depth) {
        if (depth == 0 || random.nextInt(6) == 0) {
            if (type.equals("int") && !counters.isEmpty() && random.nextInt(3) == 0) return pick(counters);
            return random.nextInt(4) == 0 ? literal(type) : depth == 0 ? letter(type) + random.nextInt(2) : variable(type);
        }
        int less = depth - 1;
        String call = depth > 1 && random.nextInt(5) == 0 ? call(type) : null;
        if (call != null) return call;
        return switch (random.nextInt(12)) {
            case 0 -> "(" + of("boolean", less) + " ? " + of(type, less) + " : " + of(type, less) + ")";
            case 1, 2 -> variable(type);
            case 3 -> object() + "." + letter(type);
            case 5 -> type.equals("int") && random.nextInt(3) == 0 ? text(less) + ".hashCode()" : "(" + operation(type, less) + ")";
            case 4 -> type.equals("boolean") ? "(" + objects.use(less) + " > 0)" : "((" + type + ") " + objects.use(less) + ")";
            default -> "(" + operation(type, less) + ")";
        };
    }

    /** A string that is concatenated, or made by a chain of appends. */
    private String text(int depth) {
        List<String> pieces = new ArrayList<>();
        for (int i = random.nextInt(4); i >= 0; i--) {
            pieces.add(switch (random.nextInt(8)) {
                case 0 -> '"' + pick("a bc a_longer_constant \\u20ac") + '"';
                case 1 -> "(" + rare() + " ? " + pick("null \"\\u0416\" \"\"") + " : \"usual\")";
                case 2 -> "(Object) " + of("long", depth);
                case 3 -> depth > 0 ? text(depth - 1) : object() + ".getClass().getSuperclass().getModifiers()";
                default -> of(pick("int long char boolean"), depth);
            });
        }
        if (random.nextInt(4) == 0) return "(\"\" + (" + String.join(") + (", pieces) + "))";
        return "new " + pick("StringBuilder StringBuilder StringBuffer") + "().append(" + String.join(").append(", pieces) + ").toString()";
    }

    private String operation(String type, int depth) {
        if (type.equals("boolean")) return condition(depth);
        boolean isIntegral = type.equals("int") || type.equals("long");
        if (!isIntegral && !type.equals("float") && !type.equals("double") || random.nextInt(6) == 0) {
            return "(" + type + ") " + of(numericType(), depth);
        }
        String left = of(type, depth), box = type.equals("int") ? "Integer" : "Long";
        return switch (random.nextInt(isIntegral ? 12 : 7)) {
            case 0 -> "Math." + pick("min max") + "(" + left + ", " + of(type, depth) + ")";
            case 1 -> isIntegral ? pick("- ~ Math.abs") + "(" + left + ")" : "(" + type + ") " + pick("- Math.abs Math.sqrt Math.floor Math.rint") + "(" + left + ")";
            case 2 -> left + pick("/ %") + divisor(type, isIntegral, depth);
            case 3 -> isIntegral && random.nextInt(4) == 0 ? "Math." + pick("add subtract multiply") + "Exact((" + type + ") " + left + " >> " + pick("1 16 40") + ", (" + type + ") " + of(pick("byte short int"), 0) + ")" : left + " + " + of(type, depth);
            case 7, 8 -> left + pick("& | ^") + of(type, depth);
            case 9, 10 -> left + pick("<< >> >>>") + of("int", depth);
            case 11 -> "(" + type + ") " + box + "." + pick("bitCount numberOfLeadingZeros numberOfTrailingZeros reverseBytes signum") + "(" + left + ")";
            default -> left + " " + pick("+ + - *") + " " + of(type, depth);
        };
    }

    private String divisor(String type, boolean isIntegral, int depth) {
        if (!isIntegral) return of(type, depth);
        return switch (random.nextInt(8)) {
            case 0 -> "(" + rare() + " ? 0 : 3)";
            case 1, 2, 3 -> "(" + of(type, depth) + " | 1)";
            default -> "(" + pick("1 -1 2 -2 3 7 -7 8 10 641 1024 Integer.MIN_VALUE Integer.MAX_VALUE") + ")";
        };
    }

    private String condition(int depth) {
        String type = random.nextBoolean() ? "int" : numericType();
        return switch (random.nextInt(10)) {
            case 0 -> of("boolean", depth) + pick("&& || ^ & ==") + of("boolean", depth);
            case 1 -> "!" + of("boolean", depth);
            case 2 -> "(Object) " + object() + " instanceof " + pick(anyClass() + " Marker");
            case 3 -> "(C0) " + object() + pick("== !=") + object();
            case 4 -> rare();
            case 5 -> of(pick("int long"), depth) + " % " + pick("2 2 4 -8 1024") + " " + pick("== !=") + " " + pick("0 0 1 3 -1");
            case 6 -> "((long) " + of("int", depth) + " " + pick("+ - * & >> >>> <<") + " " + of("int", 0) + ") " + pick("< >= ==") + " " + of(pick("int long"), 0);
            case 7 -> "(\"key \" + (long) " + of("int", depth) + " * " + pick("1 1000000000000L") + ").equals(\"key \" + round % 3)";
            default -> of(type, depth) + " " + pick("< <= > >= == !=") + " " + of(type, depth);
        };
    }
}
