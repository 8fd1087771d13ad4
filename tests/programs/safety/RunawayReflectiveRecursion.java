// vm: -Xmx128m -Xss400k
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** An endless recursion that wraps its error at each level ends in StackOverflowError, not in a full heap. */
public class RunawayReflectiveRecursion {
    interface Task { void run() throws Throwable; }

    static Method method;
    static MethodHandle handle;

    public static void byMethod() throws Exception { method.invoke(null); }

    public RunawayReflectiveRecursion() throws Exception { getClass().getConstructor().newInstance(); }

    static void byHandle() {
        try {
            handle.invokeExact();
        } catch (Throwable e) {
            throw new IllegalStateException("wrapped", e);
        }
    }

    static void report(Task task) {
        try {
            task.run();
        } catch (Throwable e) {
            while (e.getCause() != null) e = e.getCause();
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) throws Exception {
        Class<?> self = RunawayReflectiveRecursion.class;
        method = self.getMethod("byMethod");
        handle = MethodHandles.lookup().findStatic(self, "byHandle", MethodType.methodType(void.class));
        // A class whose initializer first runs at the end of the stack is spoilt.
        new java.lang.reflect.UndeclaredThrowableException(new java.lang.reflect.InvocationTargetException(new IllegalStateException()));
        report(() -> byMethod());
        report(() -> new RunawayReflectiveRecursion());
        report(() -> byHandle());
        Object proxy = Proxy.newProxyInstance(self.getClassLoader(), new Class<?>[] {Runnable.class}, (target, called, given) -> called.invoke(target));
        report(((Runnable) proxy)::run);
    }
}
