import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/** JLS 12.6.1: an object is finalized, once, if Object's constructor has run on it or it is a clone, and never else. */
public class FinalizableOnlyOnceConstructed {
    static final AtomicInteger whole = new AtomicInteger(), broken = new AtomicInteger();
    static Object sink;

    static class Base implements Serializable {
        boolean isChecked;

        Base(int size) { this(check(size)); }

        Base(boolean isChecked) { this.isChecked = isChecked; }

        static boolean check(int size) {
            if (size < 0) throw new IllegalArgumentException();
            return true;
        }
    }

    static class Guarded extends Base implements Cloneable {
        Guarded(int size) { super(size); }

        @Override public Object clone() throws CloneNotSupportedException { return super.clone(); }

        @Override protected void finalize() { (isChecked ? whole : broken).incrementAndGet(); }
    }

    interface Maker { Object make(int size) throws Throwable; }

    static void trial(String name, int count, int expected, Maker maker) throws Throwable {
        for (int i = 0; i < count; i++) {
            try {
                sink = maker.make(i % 10 - 1);
            } catch (IllegalArgumentException | ReflectiveOperationException refused) {
                // One in ten never gets as far as Object's constructor.
            }
        }
        sink = null;
        for (int i = 0; i < 100 && (i < 2 || whole.get() < expected); i++) {
            System.gc();
            System.runFinalization();
        }
        System.out.println(name + ": whole " + whole.getAndSet(0) + ", broken " + broken.getAndSet(0));
    }

    static Guarded original;

    public static void main(String[] args) throws Throwable {
        // Base's constructor is compiled while none of its subclasses has a finalizer.
        for (int i = 0; i < 100_000; i++) sink = new Base(i);
        trial("new", 20_000, 18_000, size -> new Guarded(size));
        IntFunction<Object> reference = Guarded::new;
        trial("reference", 200, 180, reference::apply);
        Constructor<?> constructor = Guarded.class.getDeclaredConstructor(int.class);
        trial("reflection", 200, 180, size -> constructor.newInstance(size));
        MethodHandle handle = MethodHandles.lookup().findConstructor(Guarded.class, MethodType.methodType(void.class, int.class));
        trial("handle", 5000, 4500, size -> handle.invoke(size));
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
        trial("allocateInstance", 20_000, 0, size -> unsafe.allocateInstance(Guarded.class));
        original = new Guarded(1);
        trial("clone", 5000, 5000, size -> original.clone());
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(original);
        }
        trial("deserialization", 50, 50, size -> new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
    }
}
