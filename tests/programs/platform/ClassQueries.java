import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.util.*;

/** What a Class says of itself and of its supertypes, for every kind of class. */
public class ClassQueries {
    sealed interface Shape permits Circle, Square {}
    record Circle(double radius) implements Shape {}
    protected static final class Square implements Shape {}
    private enum Colour { RED {} }

    public static void main(String[] args) throws Throwable {
        class Local<T extends Number> {}
        byte[] bytes = ClassQueries.class.getResourceAsStream("Plain.class").readAllBytes();
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(bytes, true, MethodHandles.Lookup.ClassOption.NESTMATE).lookupClass();
        for (Class<?> c : List.of(ClassQueries.class, Shape.class, Circle.class, Square.class, Colour.RED.getClass(), Local.class,
                new Object() {}.getClass(), int.class, void.class, int[][].class, Square[].class, Colour[].class, hidden, hidden.arrayType())) {
            System.out.println(Arrays.asList(c.getName(), c.getSimpleName(), c.getModifiers(), c.getSuperclass(), List.of(c.getInterfaces()),
                    c.getDeclaringClass(), c.getEnclosingMethod(), c.getNestHost(), c.getNestMembers().length, c.getDeclaredClasses().length,
                    c.isRecord(), c.isHidden(), Arrays.toString(c.getPermittedSubclasses()), c.toGenericString(), c.getModule().getName(),
                    c.getPackageName()).toString().replaceAll("/0x[0-9a-f]{16}", "/ADDRESS"));
        }
        subtypes();
        for (String name : List.of("[I", "[[Ljava.lang.String;", "[V", "[Ljava.lang.String", "java/lang/String", "int", "", "a..b",
                "[LAbsent;", "[".repeat(255) + "I", "[".repeat(256) + "I", "Ljava.lang.String;", hidden.getName())) {
            try {
                System.out.println(Class.forName(name).getName().length());
            } catch (ClassNotFoundException e) {
                System.out.println("not found");
            }
        }
    }

    /** Arrays of up to ten dimensions pass the depth at which supertypes are found by hash. */
    static void subtypes() {
        List<Class<?>> types = new ArrayList<>();
        for (Class<?> c : List.of(Object.class, Cloneable.class, Serializable.class, int.class, long.class, List.class,
                Collection.class, ArrayList.class, AbstractList.class, IllegalFormatWidthException.class, Exception.class)) {
            for (int dimensions = 0; dimensions <= 10; dimensions++, c = Array.newInstance(c, 0).getClass()) types.add(c);
        }
        for (Class<?> from : types) {
            BitSet supertypes = new BitSet();
            for (int i = 0; i < types.size(); i++) supertypes.set(i, types.get(i).isAssignableFrom(from));
            System.out.println(from.getName() + " " + supertypes);
        }
    }
}

class Plain {}
