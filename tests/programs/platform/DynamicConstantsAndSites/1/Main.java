import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

/** Dynamic constants, a program's own bootstrap methods, and malformed uses of the library's. Each runs twice. */
public class Main {
    public static Object constant(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) {
        System.out.println("bootstrap " + name + " " + type + " " + Arrays.toString(arguments));
        if (name.equals("fails")) throw new IllegalStateException();
        return arguments.length == 0 ? null : arguments[0];
    }

    public static CallSite site(MethodHandles.Lookup lookup, String name, MethodType type) {
        System.out.println("bootstrap " + name + " " + type + " in " + lookup.lookupClass());
        return name.equals("fails") ? null : new ConstantCallSite(MethodHandles.constant(type.returnType(), name));
    }

    public static String echo(String text) { return text; }
    private static String hidden(String text) { return text; }

    public static void main(String[] args) throws Exception {
        Method[] methods = Class.forName("Sites").getDeclaredMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method method : methods) {
            for (int round = 0; round < 2; round++) {
                try {
                    System.out.println(method.getName() + ": " + method.invoke(null));
                } catch (InvocationTargetException e) {
                    System.out.println(method.getName() + ": " + e.getCause().getClass());
                }
            }
        }
    }
}
