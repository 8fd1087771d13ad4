import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.nio.file.Files;
import java.nio.file.Path;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;

public class Forge {
    public static void main(String[] args) throws Exception {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_8, ACC_PUBLIC, "Old", null, "java/lang/Object", null);
        writer.visitField(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "value", "I", null, null);
        MethodVisitor set = writer.visitMethod(ACC_PUBLIC | ACC_STATIC, "set", "(I)V", null, null);
        set.visitVarInsn(ILOAD, 0);
        set.visitFieldInsn(PUTSTATIC, "Old", "value", "I");
        set.visitInsn(RETURN);
        set.visitMaxs(0, 0);
        Files.write(Path.of(args[0], "Old.class"), writer.toByteArray());
    }
}
