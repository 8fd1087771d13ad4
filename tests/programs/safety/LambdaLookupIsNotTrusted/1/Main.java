import java.lang.invoke.MethodHandles;

/** A class that is defined through a lookup in a lambda's class is verified like any other. */
public class Main {
    public static void main(String[] args) throws Exception {
        Runnable lambda = () -> {};
        byte[] bytes = Main.class.getResourceAsStream("Unverifiable.class").readAllBytes();
        try {
            MethodHandles.privateLookupIn(lambda.getClass(), MethodHandles.lookup()).defineHiddenClass(bytes, true);
            System.out.println("accepted");
        } catch (VerifyError e) {
            System.out.println("refused");
        }
    }
}
