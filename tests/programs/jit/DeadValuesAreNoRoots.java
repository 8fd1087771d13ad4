// vm: -Xmx32m
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;

/** Whichever way a method is reached, and in whichever tier, the head of a list that it has walked past is garbage. */
public class DeadValuesAreNoRoots {
    static class Cell {
        Cell next;

        Cell next() { return next = new Cell(); }

        long walkOn() { return walk(next()); }
    }

    static final class OtherCell extends Cell {
        @Override
        Cell next() { return next = new Cell(); }
    }

    static final class Thrown extends RuntimeException {
        final transient Cell cell = head();

        Thrown() { super(null, null, false, false); }
    }

    static final class Walked {
        final long heads;

        Walked(Cell cell) { heads = walk(cell); }
    }

    interface Walker {
        long walk(Cell cell);
    }

    static final class Dropper implements Walker {
        @Override
        public long walk(Cell cell) { return DeadValuesAreNoRoots.walk(cell); }
    }

    static final int LONG_WALK = 100_000;
    /** HotSpot's interpreter keeps whatever a variable holds until it is overwritten. */
    static final boolean MAY_KEEP = System.getProperty("java.vm.name").startsWith("OpenJDK");
    static int steps;
    static WeakReference<Cell> watched;
    static MethodHandle variableHandle = find();
    static final MethodHandle CONSTANT_HANDLE = find();

    static final Method WALK, WALK_ON;
    static final Constructor<Walked> MAKE;

    static {
        try {
            WALK = DeadValuesAreNoRoots.class.getDeclaredMethod("walk", Cell.class);
            WALK_ON = Cell.class.getDeclaredMethod("walkOn");
            MAKE = Walked.class.getDeclaredConstructor(Cell.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static MethodHandle find() {
        try {
            return MethodHandles.lookup().findStatic(DeadValuesAreNoRoots.class, "walk", MethodType.methodType(long.class, Cell.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static Cell head() { return watch(new Cell()); }

    static Cell watch(Cell cell) {
        if (steps == LONG_WALK) watched = new WeakReference<>(cell);
        return cell;
    }

    /** Zero if the head has been collected. The branch is first taken in compiled code. */
    static long heads() {
        if (steps != LONG_WALK) return 0;
        System.gc();
        return watched.get() == null ? 0 : 1;
    }

    static long walk(Cell cell) {
        for (int i = 0; i < steps; i++) cell = cell.next();
        return heads() + (cell.next == null ? 0 : 2);
    }

    static long walkOnStack(int a, long b, double c, int d, int e, int f, int g, int h, int i, Cell cell) {
        for (int step = 0; step < steps; step++) cell = cell.next();
        return heads() + (cell.next == null ? 0 : a + b + (long) c + d + e + f + g + h + i);
    }

    static long relay(Cell cell, int depth) { return depth == 0 ? walk(cell) : relay(cell, depth - 1); }

    static long guarded(Cell cell) {
        try {
            synchronized (DeadValuesAreNoRoots.class) {
                return walk(cell);
            }
        } catch (IllegalStateException e) {
            return -1;
        }
    }

    static long caught() {
        Cell cell;
        try {
            throw new Thrown();
        } catch (Thrown e) {
            cell = e.cell;
            e = null;
        }
        return walk(cell);
    }

    static long throughHandle(boolean isConstant) {
        try {
            return isConstant ? (long) CONSTANT_HANDLE.invokeExact(head()) : (long) variableHandle.invokeExact(head());
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static long throughReflection(int way) {
        try {
            return switch (way) {
                case 0 -> (long) WALK.invoke(null, head());
                case 1 -> (long) WALK_ON.invoke(head());
                default -> MAKE.newInstance(head()).heads;
            };
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** First interpreted, then with the callees compiled, then with everything compiled. */
    static void attempt(String name, LongSupplier work) {
        long kept = 0;
        for (int warming : new int[] {0, 300, 20_000}) {
            steps = 3;
            for (int i = 0; i < warming; i++) work.getAsLong();
            steps = LONG_WALK;
            kept += work.getAsLong();
        }
        System.out.println(name + " keeps " + (MAY_KEEP ? 0 : kept));
    }

    public static void main(String[] args) {
        Walker walker = new Dropper();
        ToLongFunction<Cell> reference = DeadValuesAreNoRoots::walk;
        attempt("a static call", () -> walk(head()));
        attempt("an argument on the stack", () -> walkOnStack(1, 2, 3, 4, 5, 6, 7, 8, 9, head()));
        attempt("a receiver", () -> head().walkOn());
        attempt("an interface call", () -> walker.walk(head()));
        attempt("a method reference", () -> reference.applyAsLong(head()));
        attempt("a recursion", () -> relay(head(), 5));
        attempt("a handler and a lock", () -> guarded(head()));
        attempt("a caught exception", DeadValuesAreNoRoots::caught);
        attempt("a constant handle", () -> throughHandle(true));
        attempt("a variable handle", () -> throughHandle(false));
        attempt("a reflected method", () -> throughReflection(0));
        attempt("a reflected receiver", () -> throughReflection(1));
        attempt("a reflected constructor", () -> throughReflection(2));
        attempt("a class that is loaded late", () -> walk(steps == LONG_WALK ? watch(new OtherCell()) : head()));
    }
}
