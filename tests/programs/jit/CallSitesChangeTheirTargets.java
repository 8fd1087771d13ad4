import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.lang.invoke.VolatileCallSite;

/** Compiled code that has inlined a call site's target, or a variable's handle, follows each change. */
public class CallSitesChangeTheirTargets {
    static final CallSite MUTABLE = new MutableCallSite(constant(1));
    static final CallSite VOLATILE = new VolatileCallSite(constant(2));
    static final SwitchPoint VALID = new SwitchPoint();
    static final MethodHandle CALL_MUTABLE = MUTABLE.dynamicInvoker();
    static final MethodHandle CALL_VOLATILE = VOLATILE.dynamicInvoker();
    static final MethodHandle WHILE_VALID = VALID.guardWithTest(constant(1), constant(0));

    static MethodHandle variable = constant(3);
    static volatile boolean isSpinning;

    static MethodHandle constant(int value) { return MethodHandles.constant(int.class, value); }

    static int all() throws Throwable {
        return (int) CALL_MUTABLE.invokeExact() * 100 + (int) CALL_VOLATILE.invokeExact()
                + (int) variable.invokeExact() * 10_000;
    }

    static void spin(long rounds) throws Throwable {
        for (long i = 0; i < rounds && (int) WHILE_VALID.invokeExact() == 1; i++) continue;
    }

    public static void main(String[] args) throws Throwable {
        for (int change = 0; change < 20; change++) {
            long sum = 0;
            for (int i = 0; i < (change == 0 ? 6000 : 400); i++) {
                if (i == 300) (change % 2 == 0 ? MUTABLE : VOLATILE).setTarget(constant(change));
                if (i == 350 && change % 8 == 1) variable = constant(change);
                sum += all();
            }
            System.out.println(sum);
        }
        Thread other = new Thread(() -> {
            while (!isSpinning) Thread.yield();
            SwitchPoint.invalidateAll(new SwitchPoint[] {VALID});
        });
        other.start();
        for (int i = 0; i < 300; i++) spin(200);
        isSpinning = true;
        spin(Long.MAX_VALUE);
        System.out.println(VALID.hasBeenInvalidated());
    }
}
