// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// vm: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;

/** Constructors at the edge of the rules for uninitialized objects and two-slot values get HotSpot's verdict. */
public class VerifierCorners extends ClassLoader implements Opcodes {
    static final String OBJECT = "java/lang/Object";
    static final Object[] NONE = {}, RAW_THIS = {UNINITIALIZED_THIS, INTEGER}, THIS = {"Corner", INTEGER};

    public static void main(String[] args) {
        judge("loop before super()", m -> {
            loop(m, RAW_THIS, NONE);
            callSuper(m);
        });
        judge("loop under a new object", m -> {
            callSuper(m);
            Label made = label(m);
            m.visitTypeInsn(NEW, OBJECT);
            loop(m, THIS, new Object[] {made});
            construct(m);
        });
        judge("new object in a local across a loop", m -> {
            callSuper(m);
            Label made = label(m);
            m.visitTypeInsn(NEW, OBJECT);
            m.visitVarInsn(ASTORE, 2);
            loop(m, new Object[] {"Corner", INTEGER, made}, NONE);
        });
        for (Object self : new Object[] {UNINITIALIZED_THIS, TOP}) {
            judge("super() in a try block", m -> {
                Label start = new Label(), end = new Label(), handler = new Label(), after = new Label();
                m.visitTryCatchBlock(start, end, handler, null);
                m.visitLabel(start);
                callSuper(m);
                m.visitLabel(end);
                m.visitJumpInsn(GOTO, after);
                m.visitLabel(handler);
                m.visitFrame(F_FULL, 1, new Object[] {self}, 1, new Object[] {"java/lang/Throwable"});
                m.visitInsn(ATHROW);
                m.visitLabel(after);
                m.visitFrame(F_FULL, 2, THIS, 0, NONE);
            });
        }
        for (int opcode : new int[] {MONITORENTER, POP, ATHROW, ARRAYLENGTH}) {
            judge("raw this for opcode " + opcode, m -> {
                m.visitVarInsn(ALOAD, 0);
                m.visitInsn(opcode);
                callSuper(m);
            });
        }
        for (int opcode = POP; opcode <= SWAP; opcode++) {
            for (String values : new String[] {"J", "IJ", "JI", "JJ", "IJI", "JII", "IIJ"}) {
                int shuffle = opcode;
                judge(opcode + " on " + values, m -> {
                    callSuper(m);
                    values.chars().forEach(type -> m.visitInsn(type == 'J' ? LCONST_0 : ICONST_0));
                    m.visitInsn(shuffle);
                });
            }
        }
    }

    static Label label(MethodVisitor m) {
        Label here = new Label();
        m.visitLabel(here);
        return here;
    }

    static void loop(MethodVisitor m, Object[] locals, Object[] stack) {
        m.visitInsn(NOP);
        Label head = label(m);
        m.visitFrame(F_FULL, locals.length, locals, stack.length, stack);
        m.visitVarInsn(ILOAD, 1);
        m.visitJumpInsn(IFNE, head);
    }

    static void callSuper(MethodVisitor m) {
        m.visitVarInsn(ALOAD, 0);
        construct(m);
    }

    static void construct(MethodVisitor m) {
        m.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
    }

    static void judge(String what, Consumer<MethodVisitor> code) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_PUBLIC, "Corner", null, OBJECT, null);
        MethodVisitor m = writer.visitMethod(ACC_PUBLIC, "<init>", "(I)V", null, null);
        code.accept(m);
        m.visitInsn(RETURN);
        m.visitMaxs(8, 3);
        byte[] bytes = writer.toByteArray();
        try {
            new VerifierCorners().defineClass("Corner", bytes, 0, bytes.length).getConstructors();
            System.out.println(what + ": accepted");
        } catch (VerifyError e) {
            System.out.println(what + ": refused");
        }
    }
}
