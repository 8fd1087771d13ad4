/** Before Java 9, any method of a class may write its static finals. */
public class Main {
    static int read() { return Old.value; }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) {
            if (i % 50_000 == 0) Old.set(i + 1);
            sum += read();
        }
        System.out.println(sum);
    }
}
