// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// vm: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED --add-opens java.base/java.lang=ALL-UNNAMED --add-opens java.sql/javax.sql=ALL-UNNAMED
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import javax.sql.DataSource;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** A class that a program puts into a package of the JDK is verified, and its accesses are checked, like any other. */
public class BytesInJdkPackagesAreVerified implements Opcodes {
    interface Definer { Class<?> define(byte[] bytes) throws Exception; }

    static int count;

    static byte[] write(String kind) {
        ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        out.visit(V11, ACC_PUBLIC, "javax/sql/Guest" + count++, null, "java/lang/Object", null);
        MethodVisitor code = out.visitMethod(ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/Object;", null, null);
        code.visitLdcInsn(kind.equals("ill-typed") ? (Object) 1 : "ran");
        if (kind.equals("prying")) code.visitFieldInsn(GETFIELD, "java/lang/String", "value", "[B");
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        return out.toByteArray();
    }

    static void trial(String way, Definer definer) {
        for (String kind : new String[] {"sound", "ill-typed", "prying"}) {
            Object outcome;
            try {
                outcome = definer.define(write(kind)).getMethod("run").invoke(null);
            } catch (Exception | LinkageError e) {
                outcome = (e.getCause() != null ? e.getCause() : e).getClass().getName();
            }
            System.out.println(way + ", " + kind + ": " + outcome);
        }
    }

    public static void main(String[] args) throws Exception {
        var lookup = MethodHandles.privateLookupIn(DataSource.class, MethodHandles.lookup());
        trial("lookup", lookup::defineClass);
        var inside = (MethodHandles.Lookup) lookup.defineClass(lookupGiver()).getMethod("give").invoke(null);
        trial("hidden", bytes -> inside.defineHiddenClass(bytes, false).lookupClass());
        Method define = ClassLoader.class.getDeclaredMethod("defineClass", String.class, byte[].class, int.class, int.class, ProtectionDomain.class);
        define.setAccessible(true);
        trial("loader", bytes -> (Class<?>) define.invoke(DataSource.class.getClassLoader(), "javax.sql.Guest" + (count - 1), bytes, 0,
                bytes.length, DataSource.class.getProtectionDomain()));
    }

    static byte[] lookupGiver() {
        String type = "()Ljava/lang/invoke/MethodHandles$Lookup;";
        ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        out.visit(V11, ACC_PUBLIC, "javax/sql/Giver", null, "java/lang/Object", null);
        MethodVisitor code = out.visitMethod(ACC_PUBLIC | ACC_STATIC, "give", type, null, null);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/invoke/MethodHandles", "lookup", type, false);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        return out.toByteArray();
    }
}
