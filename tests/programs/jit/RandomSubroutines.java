// vm: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.function.*;
import jdk.internal.org.objectweb.asm.*;

/** Seeded methods with finally blocks as jsr subroutines, nested and left in every way, keep their results and lines. */
public class RandomSubroutines implements Opcodes {
    static final int INPUT = 1, SUM = 2;

    /** Where break goes, and how many finally blocks are open there. */
    record Exit(Label label, int cleanups) {}

    final Random random;
    final MethodVisitor m;
    final List<Label> cleanups = new ArrayList<>();
    final List<Exit> exits = new ArrayList<>();
    int line;

    RandomSubroutines(int seed, MethodVisitor m) {
        this.random = new Random(seed);
        this.m = m;
    }

    Label here() {
        Label label = new Label();
        m.visitLabel(label);
        return label;
    }

    void ops(int... opcodes) {
        for (int opcode : opcodes) m.visitInsn(opcode);
    }

    /** Mixes the top of the stack into the sum. */
    void mix() {
        m.visitVarInsn(ILOAD, SUM);
        m.visitIntInsn(BIPUSH, 31);
        ops(IMUL, IADD);
        m.visitVarInsn(ISTORE, SUM);
    }

    /** Pushes a number from 0 to 7 that depends on the input and the path so far. */
    void choice() {
        m.visitVarInsn(ILOAD, SUM);
        m.visitVarInsn(ILOAD, INPUT);
        ops(IADD, ICONST_0 + random.nextInt(4), ISHR);
        m.visitIntInsn(BIPUSH, 7);
        ops(IAND);
    }

    void rarely(Runnable action) {
        Label after = new Label();
        choice();
        m.visitJumpInsn(IFNE, after);
        action.run();
        m.visitLabel(after);
    }

    void cleanUpTo(int open) {
        for (int i = cleanups.size() - 1; i >= open; i--) m.visitJumpInsn(JSR, cleanups.get(i));
    }

    void block(int depth, int free) {
        for (int i = 0; i < 2; i++) statement(depth, free);
    }

    void statement(int depth, int free) {
        m.visitLineNumber(++line, here());
        m.visitIntInsn(SIPUSH, line);
        mix();
        Label after = new Label(), handler = new Label();
        switch (depth == 0 ? random.nextInt(4) : 4 + random.nextInt(5)) {
            case 0 -> {
                ops(ICONST_5);
                choice();
                ops(IDIV);
                mix();
            }
            case 1 -> rarely(() -> {
                cleanUpTo(0);
                m.visitVarInsn(ILOAD, SUM);
                ops(IRETURN);
            });
            case 2 -> {
                if (exits.isEmpty()) break;
                Exit exit = exits.get(random.nextInt(exits.size()));
                rarely(() -> {
                    cleanUpTo(exit.cleanups);
                    m.visitJumpInsn(GOTO, exit.label);
                });
            }
            case 3 -> {}
            case 4 -> {
                ops(ICONST_3);
                m.visitVarInsn(ISTORE, free);
                Label top = here();
                exits.add(new Exit(after, cleanups.size()));
                block(depth - 1, free + 1);
                exits.remove(exits.size() - 1);
                m.visitIincInsn(free, -1);
                m.visitVarInsn(ILOAD, free);
                m.visitJumpInsn(IFGT, top);
            }
            case 5 -> {
                Label[] cases = {new Label(), new Label()};
                choice();
                if (random.nextBoolean()) m.visitTableSwitchInsn(2, 3, after, cases);
                else m.visitLookupSwitchInsn(after, new int[] {1, 6}, cases);
                for (Label label : cases) {
                    m.visitLabel(label);
                    statement(depth - 1, free);
                }
            }
            case 6 -> {
                Label start = here();
                block(depth - 1, free);
                m.visitJumpInsn(GOTO, after);
                m.visitLabel(handler);
                m.visitTryCatchBlock(start, handler, handler, "java/lang/ArithmeticException");
                m.visitMethodInsn(INVOKESTATIC, "RandomSubroutines", "lineOf", "(Ljava/lang/Throwable;)I", false);
                mix();
            }
            default -> {
                Label cleanup = new Label(), start = here();
                cleanups.add(cleanup);
                block(depth - 1, free + 2);
                cleanups.remove(cleanup);
                m.visitTryCatchBlock(start, here(), handler, null);
                m.visitJumpInsn(JSR, cleanup);
                m.visitJumpInsn(GOTO, after);
                m.visitLabel(handler);
                m.visitVarInsn(ASTORE, free);
                m.visitJumpInsn(JSR, cleanup);
                m.visitVarInsn(ALOAD, free);
                ops(ATHROW);
                m.visitLabel(cleanup);
                m.visitVarInsn(ASTORE, free + 1);
                block(depth - 1, free + 2);
                // The return may come from within a further subroutine, which drops its own address.
                if (random.nextInt(4) == 0) {
                    Label inner = new Label();
                    m.visitJumpInsn(JSR, inner);
                    m.visitInsn(ACONST_NULL);
                    m.visitInsn(ATHROW);
                    m.visitLabel(inner);
                    m.visitInsn(POP);
                }
                m.visitVarInsn(RET, free + 1);
            }
        }
        m.visitLabel(after);
    }

    static int lineOf(Throwable thrown) { return thrown.getStackTrace()[0].getLineNumber(); }

    /** Padding makes the method too long for its subroutines to be inlined. */
    static IntUnaryOperator generate(String name, int seed, int padding) throws Exception {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V1_4, ACC_PUBLIC, name, null, "java/lang/Object", new String[] {"java/util/function/IntUnaryOperator"});
        MethodVisitor m = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        m.visitVarInsn(ALOAD, 0);
        m.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        m.visitInsn(RETURN);
        m.visitMaxs(1, 1);
        m = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
        for (int i = 0; i < padding; i++) m.visitInsn(NOP);
        m.visitInsn(ICONST_0);
        m.visitVarInsn(ISTORE, SUM);
        new RandomSubroutines(seed, m).statement(3, SUM + 1);
        m.visitVarInsn(ILOAD, SUM);
        m.visitInsn(IRETURN);
        m.visitMaxs(4, 16);
        return (IntUnaryOperator) MethodHandles.lookup().defineClass(writer.toByteArray()).getConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        int seeds = args.length > 0 ? Integer.parseInt(args[0]) : 100;
        for (int seed = 0; seed < seeds; seed++) {
            String name = (seed % 10 == 0 ? "Long" : "Short") + seed;
            try {
                IntUnaryOperator code = generate(name, seed * 7919, seed % 10 == 0 ? 33_000 : 0);
                long sum = 0;
                for (int input = 0; input < 300; input++) {
                    try {
                        sum = sum * 3 + code.applyAsInt(input);
                    } catch (ArithmeticException e) {
                        sum += lineOf(e);
                    }
                }
                System.out.println(name + " " + sum);
            } catch (VerifyError e) {
                System.out.println(name + " does not verify");
            }
        }
    }
}
