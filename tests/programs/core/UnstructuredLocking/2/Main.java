import java.util.TreeSet;
import java.util.function.ToIntBiFunction;

/** A frame exits just the monitors that it entered, or throws, however hot it and its caller are. */
public class Main {
    static volatile Object sink;

    static void allocate() { sink = new int[500]; }
    static void fail() { throw new IllegalStateException(); }

    static String outcome(ToIntBiFunction<Object, Object> method, Object a, Object b) {
        String result;
        try {
            result = "" + method.applyAsInt(a, b);
        } catch (RuntimeException e) {
            result = e.getClass().getSimpleName();
        }
        return result + (Thread.holdsLock(a) ? " a" : "") + (Thread.holdsLock(b) ? " b" : "") + (Thread.holdsLock(Locking.class) ? " k" : "");
    }

    static void show(String name, ToIntBiFunction<Object, Object> method) {
        TreeSet<String> seen = new TreeSet<>();
        for (int i = 0; i < 1_000; i++) {
            Object a = new Object();
            seen.add("two: " + outcome(method, a, new Object()));
            seen.add("same: " + outcome(method, a, a));
            synchronized (a) {
                seen.add("held: " + outcome(method, a, new Object()));
            }
        }
        System.out.println(name + " " + seen);
    }

    public static void main(String[] args) {
        show("returnsHolding", Locking::returnsHolding);
        show("returnsHoldingOneOfTwo", Locking::returnsHoldingOneOfTwo);
        show("throwsHolding", Locking::throwsHolding);
        show("exitsOnly", Locking::exitsOnly);
        show("exitsAndEnters", Locking::exitsAndEnters);
        show("exitsAnother", Locking::exitsAnother);
        show("exitsOverwritten", Locking::exitsOverwritten);
        show("exitsOnOnePath", Locking::exitsOnOnePath);
        show("outOfOrder", Locking::outOfOrder);
        show("uncoveredCall", Locking::uncoveredCall);
        show("entersNull", Locking::entersNull);
        show("exitsNull", Locking::exitsNull);
        show("catchesItsOwn", Locking::catchesItsOwn);
        show("handlerForgets", Locking::handlerForgets);
        show("handlerReleases", Locking::handlerReleases);
        show("exitsItsOwn", Locking::exitsItsOwn);
        show("exitsItsOwnAndThrows", Locking::exitsItsOwnAndThrows);
        show("lendsItsOwn", Locking::lendsItsOwn);
        show("synchronizedReturnsHolding", Locking::synchronizedReturnsHolding);
    }
}
