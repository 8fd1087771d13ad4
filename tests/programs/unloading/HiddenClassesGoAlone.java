// vm: -XX:MaxMetaspaceSize=24m
import java.lang.invoke.*;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.*;
import java.util.function.*;

/** A hidden class goes while its loader lives, unless it is strong, running, or the host of a nestmate that lives. */
public class HiddenClassesGoAlone {
    public static class Guest implements Function<byte[], Object> {
        static boolean runsWhileDropped(WeakReference<?> own) {
            System.gc();
            return own.get() != null;
        }

        public Object apply(byte[] bytes) {
            try {
                return MethodHandles.lookup().defineHiddenClass(bytes, true, ClassOption.NESTMATE).lookupClass();
            } catch (IllegalAccessException e) {
                throw new AssertionError(e);
            }
        }
    }

    static byte[] bytes;

    static Class<?> define(ClassOption... options) throws Exception {
        return MethodHandles.lookup().defineHiddenClass(bytes, true, options).lookupClass();
    }

    @SuppressWarnings("unchecked")
    static Class<?> nestmateOfHidden() throws Exception {
        return (Class<?>) ((Function<byte[], Object>) define().getConstructor().newInstance()).apply(bytes);
    }

    static boolean runDropped() throws Exception {
        Class<?> type = define();
        return (boolean) type.getDeclaredMethod("runsWhileDropped", WeakReference.class).invoke(null, new WeakReference<>(type));
    }

    public static void main(String[] args) throws Exception {
        bytes = HiddenClassesGoAlone.class.getResourceAsStream("HiddenClassesGoAlone$Guest.class").readAllBytes();
        WeakReference<Class<?>> weak = new WeakReference<>(define());
        WeakReference<Class<?>> strong = new WeakReference<>(define(ClassOption.STRONG));
        Class<?> nestmate = nestmateOfHidden();
        // Together these are far more than there is room for.
        for (int i = 0; i < 20_000; i++) define();
        System.gc();
        System.out.println("weak gone: " + (weak.get() == null) + ", strong gone: " + (strong.get() == null));
        System.out.println("host: " + nestmate.getNestHost().isHidden() + " " + (nestmate.getNestHost() != nestmate));
        System.out.println("running: " + runDropped());
    }
}
