// needs: 21
import java.lang.reflect.*;

/** Reflection that has only ever led to one member is compiled for it, and then meets others, and wrong arguments. */
public class HotReflectionChangesTarget {
    public int first = 1, second = 2;

    public HotReflectionChangesTarget() {}

    public int plus(int value) { return first + value; }
    public int divide(int value) { return 1000 / value; }

    public static class Other {
        public Other() {}
    }

    static long calls(Method method, Object receiver, Object argument) throws Exception {
        long sum = 0;
        for (int i = 0; i < 100; i++) sum += (Integer) method.invoke(receiver, argument);
        return sum;
    }

    static long increments(Field field, Object holder) throws Exception {
        for (int i = 0; i < 100; i++) field.setInt(holder, field.getInt(holder) + 1);
        return field.getInt(holder);
    }

    static Object last(Constructor<?> constructor) throws Exception {
        Object made = null;
        for (int i = 0; i < 100; i++) made = constructor.newInstance();
        return made;
    }

    public static void main(String[] args) throws Exception {
        var object = new HotReflectionChangesTarget();
        Class<?> type = object.getClass();
        Method divide = type.getMethod("divide", int.class);
        Field first = type.getField("first");
        Constructor<?> constructor = type.getConstructor();
        long sum = 0;
        for (int round = 1; round < 3000; round++) sum += calls(divide, object, round) + increments(first, object) + type.cast(last(constructor)).getClass().getName().length();
        System.out.println(sum);
        System.out.println(increments(type.getField("second"), object) + " " + object.first);
        System.out.println(last(Other.class.getConstructor()).getClass());
        for (Object argument : new Object[] {0, "text", null, (short) 7}) {
            try {
                System.out.println(calls(divide, object, argument));
            } catch (InvocationTargetException | IllegalArgumentException e) {
                System.out.println(e.getClass() + " " + (e.getCause() == null ? null : e.getCause().getClass()));
            }
        }
        System.out.println(calls(type.getMethod("plus", int.class), object, 5));
    }
}
