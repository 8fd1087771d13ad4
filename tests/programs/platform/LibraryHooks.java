// vm: -ea:LibraryHooks$Checked
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleReader;
import java.lang.reflect.Array;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Callable;
import javax.security.auth.Subject;

/** What the class library asks of the VM: packages, the JDK's modules, access control, arrays and assertions. */
@SuppressWarnings("removal")
public class LibraryHooks {
    static class Checked {}

    static void show(String what, Callable<Object> step) {
        try {
            System.out.println(what + ": " + Arrays.deepToString(new Object[] {step.call()}));
        } catch (Exception thrown) {
            System.out.println(what + ": " + thrown);
        }
    }

    static Object copy(Object source, int from, Object target, int to, int count) {
        System.arraycopy(source, from, target, to, count);
        return target;
    }

    static Subject currentSubject() {
        return Subject.getSubject(AccessController.getContext());
    }

    static void modules() throws IOException {
        ModuleReader reader = ModuleLayer.boot().configuration().findModule("java.sql").get().reference().open();
        ByteBuffer bytes = reader.read("java/sql/Date.class").get();
        show("class file", () -> Integer.toHexString(bytes.getInt(0)) + " " + bytes.isReadOnly());
        show("as a resource", () -> {
            try (InputStream in = java.sql.Date.class.getResource("Date.class").openStream()) {
                return ByteBuffer.wrap(in.readAllBytes()).equals(bytes);
            }
        });
        show("absent", () -> reader.read("java/sql/Absent.class") + " " + reader.find("java/sql") + " " + reader.find(""));
        reader.close();
        show("closed", () -> reader.find("java/sql/Date.class"));
    }

    public static void main(String[] args) throws IOException {
        Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        show("null packages", () -> Arrays.stream(Package.getPackages()).filter(Objects::isNull).count());
        modules();

        Subject subject = new Subject();
        PrivilegedAction<Subject> inner = LibraryHooks::currentSubject;
        show("subject", () -> Subject.doAs(subject, (PrivilegedAction<Object>) () -> {
            int seen = 0;
            for (int i = 0; i < 3000; i++) seen += currentSubject() == subject && AccessController.doPrivileged(inner) == null ? 1 : 0;
            return seen;
        }));
        show("assertions", () -> LibraryHooks.class.desiredAssertionStatus() + " " + Checked.class.desiredAssertionStatus());
        LibraryHooks.class.getClassLoader().setClassAssertionStatus("Other", true);
        show("directives", () -> LibraryHooks.class.desiredAssertionStatus() + " " + Checked.class.desiredAssertionStatus());

        show("overlap", () -> { int[] values = {1, 2, 3, 4}; return copy(values, 0, values, 1, 3); });
        show("types", () -> copy(new int[1], 0, new long[1], 0, 0));
        show("no array", () -> copy("text", 0, new Object[1], 0, 0));
        show("range", () -> copy(new byte[4], 2, new byte[9], 0, Integer.MAX_VALUE));
        show("negative", () -> copy(new String[4], 0, new Object[4], -1, 1));
        String[] partly = new String[3];
        show("element", () -> copy(new Object[] {"a", 1, "c"}, 0, partly, 0, 3));
        show("before it", () -> partly);
        show("widened", () -> Array.getFloat(new long[] {(1L << 53) + 1}, 0) + " " + Array.getInt(new char[] {'\uffff'}, 0));
        show("narrowed", () -> Array.getShort(new char[1], 0));
        show("boxed", () -> { double[] values = {0}; Array.set(values, 0, (byte) -2); return values; });
        show("dimensions", () -> Array.newInstance(int[].class, 2, 1));
    }
}
