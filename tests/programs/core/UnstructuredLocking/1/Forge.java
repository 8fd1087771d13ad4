import java.nio.file.*;
import jdk.internal.org.objectweb.asm.*;

/** Writes Locking, whose methods take two objects and lock them in ways that javac never would. */
public class Forge implements Opcodes {
    static ClassWriter c = new ClassWriter(ClassWriter.COMPUTE_FRAMES);

    /** Pushes: a, b, n(ull), k (the class). Then + enters and - exits. [ and ] are a range whose handler follows the return. */
    static void method(String name, int access, String code) {
        MethodVisitor m = c.visitMethod(ACC_PUBLIC | ACC_STATIC | access, name, "(Ljava/lang/Object;Ljava/lang/Object;)I", null, null);
        Label start = new Label(), end = new Label(), skip = new Label();
        if (code.contains("[")) m.visitTryCatchBlock(start, end, end, null);
        for (char step : code.toCharArray()) {
            switch (step) {
                case 'a', 'b' -> m.visitVarInsn(ALOAD, step - 'a');
                case 'n' -> m.visitInsn(ACONST_NULL);
                case 'k' -> m.visitLdcInsn(Type.getObjectType("Locking"));
                case '+' -> m.visitInsn(MONITORENTER);
                case '-' -> m.visitInsn(MONITOREXIT);
                case '=' -> m.visitVarInsn(ASTORE, 0);
                case '?' -> m.visitJumpInsn(IF_ACMPEQ, skip);
                case ':' -> m.visitLabel(skip);
                case '[' -> m.visitLabel(start);
                case ']' -> m.visitLabel(end);
                case '!' -> m.visitInsn(ATHROW);
                case 'g' -> m.visitMethodInsn(INVOKESTATIC, "Main", "allocate", "()V", false);
                case 'x' -> m.visitMethodInsn(INVOKESTATIC, "Main", "fail", "()V", false);
                default -> {
                    m.visitInsn(ICONST_0 + step - '0');
                    m.visitInsn(IRETURN);
                }
            }
        }
        m.visitMaxs(0, 0);
    }

    public static void main(String[] args) throws Exception {
        c.visit(V17, ACC_PUBLIC | ACC_SUPER, "Locking", null, "java/lang/Object", null);
        method("returnsHolding", 0, "a+1");
        method("returnsHoldingOneOfTwo", 0, "a+a+a-1");
        method("throwsHolding", 0, "a+b+x1");
        method("exitsOnly", 0, "a-1");
        method("exitsAndEnters", 0, "a-a+1");
        method("exitsAnother", 0, "a+b-1");
        method("exitsOverwritten", 0, "a+b=a-1");
        method("exitsOnOnePath", 0, "a+ab?a-:1");
        method("outOfOrder", 0, "a+b+a-b-1");
        method("uncoveredCall", 0, "a+ga-1");
        method("entersNull", 0, "a+n+1");
        method("exitsNull", 0, "n-1");
        method("catchesItsOwn", 0, "a+[1]a-2");
        method("handlerForgets", 0, "a+[xa-1]!");
        method("handlerReleases", 0, "a+[xa-1]a-!");
        method("exitsItsOwn", ACC_SYNCHRONIZED, "k-1");
        method("exitsItsOwnAndThrows", ACC_SYNCHRONIZED, "k-x1");
        method("lendsItsOwn", ACC_SYNCHRONIZED, "k-gk+1");
        method("synchronizedReturnsHolding", ACC_SYNCHRONIZED, "a+1");
        Files.write(Path.of(args[0], "Locking.class"), c.toByteArray());
    }
}
