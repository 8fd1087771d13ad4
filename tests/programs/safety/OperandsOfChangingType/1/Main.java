/** The collector knows the operand stack when a subroutine has changed it, and when a slot's type depends on the path. */
public class Main {
    public static Object fresh() { return new StringBuilder("kept"); }
    public static void collect() { System.gc(); }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 30; round++) {
            Object pushed = Class.forName("Old").getMethod("pushes").invoke(null);
            Object replaced = Class.forName("Old").getMethod("replaces").invoke(null);
            Object merged = Class.forName("Mapped").getMethod("merges", boolean.class).invoke(null, round % 2 == 0);
            System.out.println(pushed + " " + replaced + " " + merged);
        }
    }
}
