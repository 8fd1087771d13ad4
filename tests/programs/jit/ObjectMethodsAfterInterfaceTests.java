/** Calls Object's methods on values of which the compiler knows only an interface. */
public class ObjectMethodsAfterInterfaceTests {
    interface Named { }

    record Plain(int value) implements Named { }

    record Other(String text) implements Named { }

    static int describe(Object value) {
        if (!(value instanceof Named)) return 0;
        return value.hashCode() + value.toString().length() + (value.equals(value) ? 1 : 0);
    }

    public static void main(String[] args) {
        Object[] values = {new Plain(3), new Other("x"), "no", new Plain(4)};
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += describe(values[i % values.length]);
        System.out.println(sum);
    }
}
