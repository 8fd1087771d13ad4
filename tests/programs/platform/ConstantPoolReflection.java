// javac: --add-exports java.base/jdk.internal.reflect=ALL-UNNAMED --add-exports java.base/jdk.internal.access=ALL-UNNAMED
// vm: --add-exports java.base/jdk.internal.reflect=ALL-UNNAMED --add-exports java.base/jdk.internal.access=ALL-UNNAMED
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import jdk.internal.access.SharedSecrets;
import jdk.internal.reflect.ConstantPool;

/** Every question of jdk.internal.reflect.ConstantPool, about every entry of a class. */
public class ConstantPoolReflection {
    static class Base {
        int inherited;

        void method() {}
    }

    static class Sample extends Base {
        long wide = 1L << 40;

        Object use(List<String> list) {
            method();
            Runnable action = () -> inherited += list.size() + 100_000;
            return new Object[] {new Base(), action, "text", 1.5f, 2.5};
        }
    }

    public static void main(String[] args) {
        // HotSpot crashes if it is asked for a string of a class that is not linked.
        new Sample();
        ConstantPool pool = SharedSecrets.getJavaLangAccess().getConstantPool(Sample.class);
        List<IntFunction<Object>> questions = List.of(pool::getTagAt, pool::getClassAt, pool::getClassAtIfLoaded, pool::getClassRefIndexAt,
                pool::getMethodAt, pool::getMethodAtIfLoaded, pool::getFieldAt, pool::getFieldAtIfLoaded, pool::getMemberRefInfoAt,
                pool::getNameAndTypeRefIndexAt, pool::getNameAndTypeRefInfoAt, pool::getIntAt, pool::getLongAt, pool::getFloatAt,
                pool::getDoubleAt, pool::getStringAt, pool::getUTF8At);
        for (int index = -1; index <= pool.getSize(); index++) {
            StringBuilder line = new StringBuilder().append(index);
            for (IntFunction<Object> question : questions) {
                try {
                    line.append(' ').append(Arrays.deepToString(new Object[] {question.apply(index)}));
                } catch (RuntimeException e) {
                    line.append(' ').append(e.getMessage().startsWith("Wrong type") ? "-" : e.getMessage());
                }
            }
            System.out.println(line);
        }

        // How libraries find what a method reference refers to.
        Function<String, Integer> reference = Integer::parseInt;
        ConstantPool own = SharedSecrets.getJavaLangAccess().getConstantPool(reference.getClass());
        for (int index = 1; index < own.getSize(); index++) {
            if (own.getTagAt(index) == ConstantPool.Tag.METHODREF && own.getMemberRefInfoAt(index)[1].equals("parseInt")) {
                System.out.println(own.getMethodAt(index));
            }
        }
    }
}
