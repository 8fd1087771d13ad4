import java.util.Arrays;

/** The cause of "Could not initialize class" has the words and the stack trace of what first went wrong. */
public class FailedInitializerKeepsItsTrace {
    static int fail() { throw new IllegalStateException("at first"); }

    static int failWithOwnTrace() {
        Error error = new Error();
        error.setStackTrace(new StackTraceElement[] {new StackTraceElement("Some", "where", "Some.java", 7)});
        throw error;
    }

    static class Broken { static int value = fail(); }

    static class Heir extends Broken { static int own; }

    static class Forged { static int value = failWithOwnTrace(); }

    static void touch(int which) {
        int ignored = which == 0 ? Broken.value : which == 1 ? Heir.own : Forged.value;
    }

    public static void main(String[] args) {
        for (int which = 0; which < 3; which++) {
            try {
                touch(which);
            } catch (Error first) {
                System.out.println(first);
            }
            try {
                touch(which);
            } catch (NoClassDefFoundError again) {
                Throwable cause = again.getCause();
                System.out.println(again + "\n" + cause + " " + cause.getCause() + "\n" + Arrays.toString(cause.getStackTrace()));
            }
        }
    }
}
