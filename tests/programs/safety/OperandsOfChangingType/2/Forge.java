import java.nio.file.*;
import jdk.internal.org.objectweb.asm.*;

/** Writes Old, which has subroutines, and Mapped, which has an unusable operand. */
public class Forge implements Opcodes {
    static final int NO_ADDRESS = 0x7FFFFFF1;

    static void fresh(MethodVisitor m) { m.visitMethodInsn(INVOKESTATIC, "Main", "fresh", "()Ljava/lang/Object;", false); }
    static void collect(MethodVisitor m) { m.visitMethodInsn(INVOKESTATIC, "Main", "collect", "()V", false); }

    /** The subroutine leaves an object on the stack; if it swaps, it also leaves an int where an object was. */
    static void subroutine(ClassWriter out, String name, boolean swaps) {
        MethodVisitor m = out.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "()Ljava/lang/Object;", null, null);
        Label body = new Label();
        if (swaps) { fresh(m); m.visitLdcInsn(NO_ADDRESS); }
        m.visitJumpInsn(JSR, body);
        collect(m);
        m.visitInsn(ARETURN);
        m.visitLabel(body);
        // This keeps the subroutine from being inlined.
        m.visitInsn(NOP);
        m.visitVarInsn(ASTORE, 0);
        if (swaps) m.visitInsn(SWAP); else fresh(m);
        collect(m);
        m.visitVarInsn(RET, 0);
        m.visitMaxs(3, 1);
    }

    static void merges(ClassWriter out) {
        MethodVisitor m = out.visitMethod(ACC_PUBLIC | ACC_STATIC, "merges", "(Z)Ljava/lang/Object;", null, null);
        Label other = new Label(), joined = new Label();
        m.visitVarInsn(ILOAD, 0);
        m.visitJumpInsn(IFEQ, other);
        fresh(m);
        m.visitJumpInsn(GOTO, joined);
        m.visitLabel(other);
        m.visitFrame(F_SAME, 0, null, 0, null);
        m.visitLdcInsn(NO_ADDRESS);
        m.visitLabel(joined);
        m.visitFrame(F_SAME1, 0, null, 1, new Object[] {TOP});
        fresh(m);
        collect(m);
        m.visitInsn(ARETURN);
        m.visitMaxs(2, 1);
    }

    public static void main(String[] args) throws Exception {
        ClassWriter old = new ClassWriter(0), mapped = new ClassWriter(0);
        old.visit(V1_4, ACC_PUBLIC, "Old", null, "java/lang/Object", null);
        subroutine(old, "pushes", false);
        subroutine(old, "replaces", true);
        mapped.visit(V17, ACC_PUBLIC, "Mapped", null, "java/lang/Object", null);
        merges(mapped);
        Files.write(Path.of(args[0], "Old.class"), old.toByteArray());
        Files.write(Path.of(args[0], "Mapped.class"), mapped.toByteArray());
    }
}
