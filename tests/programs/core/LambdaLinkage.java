import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;

/** A lambda's class converts arguments and results, and looks to reflection and serialization as the library's does. */
public class LambdaLinkage {
    interface Marker {}
    interface Wide { double of(byte small, Character letter, long big); }
    interface General { Object get(); }
    interface Special { String get(); }
    interface Both extends General, Special {}
    interface Saved extends Serializable { long apply(int value); }
    interface Helped {
        private String secret() { return "private"; }
        static String shared() { return "static"; }
        default String both() { Supplier<String> a = this::secret, b = Helped::shared; return a.get() + b.get(); }
    }
    static class Base { protected String name() { return "base"; } }
    static class Derived extends Base implements Helped {
        @Override protected String name() { Supplier<String> up = super::name; return "derived of " + up.get(); }
    }

    static float sum(long a, int b, double c) { return (float) (a + b + c); }
    static <T> T first(List<T> list) { return list.get(0); }
    static Runnable constant() { return () -> {}; }

    static void attempt(Supplier<Object> action) {
        try {
            System.out.println(action.get());
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getName() + " in " + e.getStackTrace()[0].getMethodName());
        }
    }

    @SuppressWarnings("unchecked")
    static <T> T roundTrip(T object) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(object); }
        return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public static void main(String[] args) throws Exception {
        Wide wide = LambdaLinkage::sum;
        System.out.println(wide.of((byte) -3, 'a', 1L << 33));
        Function<Integer, Long> widened = Long::valueOf;
        ToLongFunction<String> parsed = Integer::valueOf;
        ToIntFunction<List<Integer>> generic = LambdaLinkage::first;
        Function<String, Object> boxed = String::length;
        Consumer<Random> dropped = Random::nextLong;
        IntFunction<StringBuilder> made = StringBuilder::new;
        dropped.accept(new Random(1));
        System.out.println(widened.apply(7) + " " + parsed.applyAsLong("-5") + " " + generic.applyAsInt(List.of(9)) + " "
                + boxed.apply("four") + " " + made.apply(33).capacity());
        attempt(() -> ((Function) widened).apply("text"));
        attempt(() -> widened.apply(null));
        attempt(() -> wide.of((byte) 0, null, 0));

        Both both = () -> "bridged";
        Runnable marked = (Runnable & Marker) () -> {};
        System.out.println(((General) both).get() + " " + ((Special) both).get());
        System.out.println(new Derived().name() + " " + new Derived().both());
        System.out.println((constant() == constant()) + " " + (marked instanceof Marker));

        long big = 1L << 40; char letter = 'x'; String text = "abc";
        Saved saved = value -> big + letter + text.length() + value;
        Comparator<String> order = Comparator.comparing((Function<String, Integer> & Serializable) String::length);
        System.out.println(roundTrip(saved).apply(1) + " " + roundTrip(order).compare("aa", "b"));

        LongSupplier capturing = () -> big + letter + text.length();
        Class<?> type = capturing.getClass();
        System.out.println(type.isHidden() + " " + type.isSynthetic() + " " + Modifier.toString(type.getModifiers()) + " "
                + type.getNestHost() + " " + type.getName().matches("LambdaLinkage\\$\\$Lambda\\$\\d+/0x\\p{XDigit}+") + " "
                + (type.getProtectionDomain() == LambdaLinkage.class.getProtectionDomain()));
        System.out.println(Arrays.stream(type.getDeclaredMethods()).map(Method::getName).toList());
        System.out.println(Arrays.stream(type.getDeclaredFields()).map(f -> f.getType() + " " + f.getName()).toList());
    }
}
