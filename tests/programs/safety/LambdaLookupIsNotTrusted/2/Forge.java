import java.nio.file.*;
import jdk.internal.org.objectweb.asm.*;

/** Writes a class that returns an int as an object. */
public class Forge implements Opcodes {
    public static void main(String[] args) throws Exception {
        ClassWriter out = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        out.visit(V17, ACC_PUBLIC, "Unverifiable", null, "java/lang/Object", null);
        MethodVisitor m = out.visitMethod(ACC_STATIC, "forge", "()Ljava/lang/Object;", null, null);
        m.visitInsn(ICONST_1);
        m.visitInsn(ARETURN);
        m.visitMaxs(0, 0);
        Files.write(Path.of(args[0], "Unverifiable.class"), out.toByteArray());
    }
}
