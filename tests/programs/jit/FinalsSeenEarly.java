// vm: -XX:CompileCommand=quiet -XX:CompileCommand=exclude,FinalsSeenEarly*::*
// HotSpot folds the component of a constant record that is still being constructed, so it must interpret this.
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import sun.misc.Unsafe;

/** A final that hot code has read before its initializer wrote it is read again afterwards. */
public class FinalsSeenEarly {
    static final int ROUNDS = 60_000;

    record Named(String name, long size) {
        Named {
            early += describe();
        }

        int describe() { return (name == null ? 0 : 1) + (int) size; }
    }

    static int early;
    static final Named[] shelf = new Named[1];

    static int throughArrayAndOptional(int i) {
        shelf[0] = new Named("a", i);
        return shelf[0].describe() + Optional.of(new Named("b", 2)).get().describe();
    }

    /** It becomes a constant, and its reader becomes hot, while its constructor runs. */
    record Leaky(int value) {
        static Leaky leaked;

        Leaky {
            leaked = this;
            for (int i = 0; i < ROUNDS; i++) early += Constant.read() + Constant.readByHandle();
        }
    }

    static class Constant {
        static final Leaky LEAKY = Leaky.leaked;
        static final MethodHandle GETTER;

        static {
            try {
                GETTER = MethodHandles.lookup().findVirtual(Leaky.class, "value", MethodType.methodType(int.class)).bindTo(LEAKY);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }

        static int read() { return LEAKY.value(); }

        static int readByHandle() {
            try {
                return (int) GETTER.invokeExact();
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }
    }

    /** Another thread reads it, lets the constructor finish, and reads it again. */
    record Shared(int value) {
        static volatile Shared leaked;
        static final AtomicInteger stage = new AtomicInteger();

        Shared {
            if (value < 0) {
                leaked = this;
                while (stage.get() == 0) Thread.yield();
            }
        }
    }

    static int readTwice(Shared shared) {
        int before = shared.value();
        Shared.stage.compareAndSet(0, 1);
        do Thread.yield(); while (Shared.stage.get() != 2);
        return shared.value() - before;
    }

    static class Late {
        static final int VALUE;

        static {
            for (int i = 0; i < ROUNDS; i++) early += read();
            VALUE = 7;
        }

        static int read() { return VALUE; }
    }

    static final Unsafe UNSAFE;
    static final long BOXED;

    static {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            UNSAFE = (Unsafe) field.get(null);
            BOXED = UNSAFE.objectFieldOffset(Integer.class.getDeclaredField("value"));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    @SuppressWarnings("removal")
    static int refilled(int i) {
        Integer box = new Integer(0);
        UNSAFE.putInt(box, BOXED, i);
        return box.intValue();
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) sum += throughArrayAndOptional(i) + refilled(i);
        System.out.println(sum);

        new Leaky(5);
        System.out.println(Constant.read() + Constant.readByHandle() + " " + Late.read() + " " + early);

        Shared.stage.set(2);
        for (int i = 0; i < ROUNDS / 10; i++) sum += readTwice(new Shared(i));
        Shared.stage.set(0);
        Thread maker = new Thread(() -> {
            new Shared(-3);
            Shared.stage.set(2);
        });
        maker.start();
        while (Shared.leaked == null) Thread.yield();
        System.out.println(readTwice(Shared.leaked));
    }
}
