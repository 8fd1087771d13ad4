// vm: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.function.*;
import jdk.internal.org.objectweb.asm.*;

/**
 * Seeded methods whose blocks jump anywhere, so that their loops have many entries. Variables change their types from
 * block to block, operands stay on the stack, and handlers lead back in. They are called, inlined, and entered mid-way.
 */
public class RandomControlFlow implements Opcodes {
    static final int FUEL = 0, SUM = 1, SHARED = 2, FIRST_VARIABLE = 3, VARIABLES = 3;
    static final String[] TYPES = {"I", "J", "D", "[I", "Ljava/lang/Object;"};

    record Block(Label label, Type[] variables, Type[] operands) {}

    final Random random;
    final MethodVisitor m;
    final List<Block> blocks = new ArrayList<>();

    RandomControlFlow(int seed, MethodVisitor m) {
        this.random = new Random(seed);
        this.m = m;
    }

    static int mayThrow(int value) {
        if ((value & 0x3f0) == 0) throw new IllegalStateException();
        return value;
    }

    void ops(int... opcodes) {
        for (int opcode : opcodes) m.visitInsn(opcode);
    }

    Type[] types(int count) {
        Type[] types = new Type[count];
        Arrays.setAll(types, i -> Type.getType(TYPES[random.nextInt(TYPES.length)]));
        return types;
    }

    /** Mixes the top of the stack into the sum. */
    void mix(Type type) {
        switch (type.getSort()) {
            case Type.LONG -> ops(L2I);
            case Type.DOUBLE -> ops(D2I);
            case Type.ARRAY -> ops(ICONST_0, IALOAD);
            case Type.OBJECT -> m.visitTypeInsn(INSTANCEOF, "[I");
            default -> {}
        }
        m.visitVarInsn(ILOAD, SUM);
        m.visitIntInsn(BIPUSH, 31);
        ops(IMUL, IADD, ICONST_1, IADD);
        m.visitVarInsn(ISTORE, SUM);
    }

    void push(Type type) {
        if (type.getSort() < Type.ARRAY) {
            m.visitVarInsn(ILOAD, SUM);
            ops(type.getSort() == Type.LONG ? I2L : type.getSort() == Type.DOUBLE ? I2D : INEG);
        } else if (random.nextBoolean()) {
            m.visitVarInsn(ALOAD, SHARED);
            if (type.getSort() == Type.ARRAY) m.visitTypeInsn(CHECKCAST, "[I");
        } else {
            ops(ICONST_1);
            m.visitIntInsn(NEWARRAY, T_INT);
            ops(DUP, ICONST_0);
            m.visitVarInsn(ILOAD, SUM);
            ops(IASTORE);
        }
    }

    void jump(Type[] variables, Block to) {
        for (int i = 0; i < VARIABLES; i++) {
            if (to.variables[i].equals(variables[i]) && random.nextInt(3) != 0) continue;
            push(to.variables[i]);
            m.visitVarInsn(to.variables[i].getOpcode(ISTORE), FIRST_VARIABLE + 2 * i);
        }
        for (Type operand : to.operands) push(operand);
        m.visitJumpInsn(GOTO, to.label);
    }

    Block any() {
        return blocks.get(random.nextInt(blocks.size()));
    }

    void choose(Type[] variables, Block usual, int others) {
        for (int i = 0; i < others; i++) {
            Label next = new Label();
            m.visitVarInsn(ILOAD, SUM);
            m.visitIntInsn(SIPUSH, (random.nextInt(4) == 0 ? 127 : 1) << 2 + i);
            ops(IAND);
            m.visitJumpInsn(IFNE, next);
            jump(variables, any());
            m.visitLabel(next);
        }
        jump(variables, usual);
    }

    void write(int count, int edges) {
        Type[] usual = types(VARIABLES);
        for (int i = 0; i < count; i++) {
            blocks.add(new Block(new Label(), random.nextBoolean() ? usual : types(VARIABLES), types(random.nextInt(5) / 2)));
        }
        Label end = new Label();
        choose(new Type[VARIABLES], blocks.get(0), edges);
        for (int index = 0; index < count; index++) {
            Block block = blocks.get(index);
            Label start = new Label(), after = new Label(), handler = new Label();
            boolean throwing = random.nextInt(4) == 0;
            if (throwing) m.visitTryCatchBlock(start, after, handler, "java/lang/IllegalStateException");
            m.visitLabel(block.label);
            for (int i = block.operands.length; i-- > 0;) mix(block.operands[i]);
            int used = random.nextInt(VARIABLES);
            m.visitVarInsn(block.variables[used].getOpcode(ILOAD), FIRST_VARIABLE + 2 * used);
            mix(block.variables[used]);
            m.visitIincInsn(FUEL, -1);
            m.visitVarInsn(ILOAD, FUEL);
            m.visitJumpInsn(IFLE, end);
            if (throwing) {
                m.visitLabel(start);
                m.visitVarInsn(ILOAD, SUM);
                m.visitMethodInsn(INVOKESTATIC, "RandomControlFlow", "mayThrow", "(I)I", false);
                m.visitLabel(after);
                mix(Type.INT_TYPE);
            }
            choose(block.variables, blocks.get((index + 1) % count), random.nextInt(edges + 1));
            if (throwing) {
                m.visitLabel(handler);
                ops(POP);
                jump(block.variables, any());
            }
        }
        m.visitLabel(end);
        m.visitVarInsn(ILOAD, SUM);
        ops(IRETURN);
    }

    static IntBinaryOperator generate(int seed) throws Exception {
        String name = "Generated" + seed, descriptor = "(IILjava/lang/Object;)I";
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V1_5, ACC_PUBLIC, name, null, "java/lang/Object", new String[] {"java/util/function/IntBinaryOperator"});
        MethodVisitor m = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        m.visitVarInsn(ALOAD, 0);
        m.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        m.visitInsn(RETURN);
        m.visitMaxs(0, 0);
        m = writer.visitMethod(ACC_STATIC, "run", descriptor, null, null);
        // The smallest are inlined, and the largest have too many entries for copies.
        new RandomControlFlow(seed, m).write(new int[] {2, 3, 6, 16}[seed % 4], seed % 4 == 3 ? 3 : 1);
        m.visitMaxs(0, 0);
        m = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(II)I", null, null);
        m.visitVarInsn(ILOAD, 1);
        m.visitVarInsn(ILOAD, 2);
        m.visitInsn(ICONST_1);
        m.visitIntInsn(NEWARRAY, T_INT);
        m.visitMethodInsn(INVOKESTATIC, name, "run", descriptor, false);
        m.visitInsn(IRETURN);
        m.visitMaxs(0, 0);
        return (IntBinaryOperator) MethodHandles.lookup().defineClass(writer.toByteArray()).getConstructor().newInstance();
    }

    public static void main(String[] args) throws Exception {
        for (int seed = 0, seeds = Integer.getInteger("seeds", 12); seed < seeds; seed++) {
            IntBinaryOperator method = generate(seed);
            int sum = seed % 3 == 0 ? method.applyAsInt(3000, seed) : 0;
            for (int i = 0; i < 100; i++) sum = sum * 31 + method.applyAsInt(1 + i % 20, i * 0x9e3779b9);
            System.out.println(seed + ": " + sum);
        }
    }
}
