import java.io.Serializable;
import java.lang.reflect.Array;

/** The methods of Class and Array that the compiler expands, on constant and on varying classes of every kind. */
public class ClassIntrinsics {
    static final Class<?>[] CLASSES = {int.class, void.class, Object.class, String.class, Serializable.class,
        Comparable.class, int[].class, Object[].class, String[].class, Comparable[].class, Runnable[][].class,
        Inner.class, Inner[].class, Thread.State.class, Integer.class, ((Runnable) () -> {}).getClass()};
    static final Object[] VALUES = {null, "s", 1, new Object(), new int[0], new String[0], new Runnable[0][], int.class};

    protected static final class Inner {}

    static int bit(boolean value, int hash) { return hash * 3 + (value ? 1 : 2); }

    static int constant(Object value) {
        int hash = bit(int.class.isInstance(value), bit(void.class.isInstance(value), 0));
        hash = bit(Object.class.isInstance(value), bit(Serializable.class.isInstance(value), hash));
        hash = bit(Comparable[].class.isInstance(value), bit(int[].class.isInstance(value), hash));
        hash = bit(Object.class.isAssignableFrom(int.class), bit(Object.class.isAssignableFrom(Runnable.class), hash));
        hash = bit(Runnable.class.getSuperclass() == null, bit(Integer.class.getSuperclass() == Number.class, hash));
        hash = bit(Runnable.class.isInterface(), hash + Inner.class.getModifiers());
        return bit(int.class.isAssignableFrom(int.class), bit(int.class.isPrimitive(), hash));
    }

    static int varying(Class<?> type, Object value) {
        int hash = bit(type.isInstance(value), bit(type.isArray(), bit(type.isPrimitive(), 0)));
        hash = bit(type.isInterface(), bit(type.isHidden(), hash + (type.isHidden() ? 0 : type.getModifiers())));
        for (Class<?> each = type.getSuperclass(); each != null; each = each.getSuperclass()) hash += each.getName().hashCode();
        hash = bit(Comparable.class.isAssignableFrom(type), bit(type.isAssignableFrom(String.class), hash));
        if (value != null) hash = bit(value.getClass() == type, bit(type.isAssignableFrom(value.getClass()), hash));
        try {
            return bit(Array.newInstance(type, 2).getClass().getComponentType() == type, hash);
        } catch (IllegalArgumentException noSuchArray) {
            return hash;
        }
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int round = 0; round < 300; round++) {
            for (Object value : VALUES) {
                sum = sum * 31 + constant(value) + System.identityHashCode(null);
                for (Class<?> type : CLASSES) sum = sum * 31 + varying(type, value);
            }
        }
        System.out.println(sum);
    }
}
