/** Two ways to join numbers into a text. Each public method is a benchmark: {@code demi-lab bench Joining.java}. */
public class Joining {
    /** Inputs are fields that are not final, so that no compiler can work the answer out beforehand. */
    int count = Integer.getInteger("count", 64);

    public String plus() {
        String text = "";
        for (int i = 0; i < count; i++) text += i;
        return text;
    }

    public String builder() {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++) text.append(i);
        return text.toString();
    }
}
