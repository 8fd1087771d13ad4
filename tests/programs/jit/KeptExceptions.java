// vm: -XX:-OmitStackTraceInFastThrow
import java.util.Map;
import java.util.TreeMap;

/** Checks that begin to fail once their code is hot give the same messages and traces in every tier. */
public class KeptExceptions {
    static final int[] NUMBERS = {1, 2, 3};
    static final Object[] THINGS = {"text", 1, null};
    static final Object[] TEXTS = new String[1];

    static int length(String text) { return text.length(); }

    static long risky(int kind, int bad) {
        return switch (kind) {
            case 0 -> length((String) THINGS[2 * bad]);
            case 1 -> NUMBERS[-7 * bad];
            case 2 -> ((String) THINGS[bad]).length();
            case 3 -> (TEXTS[0] = THINGS[bad]).hashCode();
            case 4 -> 10 / (1 - bad) + 10L % (1 - bad);
            case 5 -> new byte[1 - 4 * bad].length;
            case 6 -> new int[1][1 - 6 * bad].length;
            default -> bad == 0 ? 0 : length(null);
        };
    }

    static String describe(RuntimeException error) {
        StringBuilder text = new StringBuilder(error.toString());
        for (StackTraceElement frame : error.getStackTrace()) text.append(" < ").append(frame.getMethodName()).append(frame.getLineNumber());
        error.addSuppressed(new Error());
        error.initCause(new Error());
        return text.append(' ').append(error.getSuppressed().length).toString();
    }

    static String attempt(int kind, int bad) {
        try {
            return risky(kind, bad) < 0 ? "negative" : "fine";
        } catch (RuntimeException error) {
            return describe(error);
        }
    }

    public static void main(String[] args) {
        Map<String, Integer> counts = new TreeMap<>();
        for (int i = 0; i < 24_000; i++) counts.merge(attempt(i % 8, i > 8000 && i % 3 == 0 ? 1 : 0), 1, Integer::sum);
        counts.forEach((text, count) -> System.out.println(count + " " + text));
    }
}
