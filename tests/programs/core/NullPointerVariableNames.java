// javac: -g
/** With a table of local variables, the message of a NullPointerException uses their names. */
public class NullPointerVariableNames {
    public static void main(String[] args) {
        String[] words = {null};
        for (int position = 0; position < 2; position++) {
            try {
                if (position == 0) { int[] first = null; first[0] = 1; }
                int shifted = position - 1;
                words[shifted].length();
            } catch (NullPointerException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
