import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntUnaryOperator;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** A job of a given size, to time from outside: {@code Growth classes|methods|size|heap|threads|dropped N}. See docs/limits.md. */
public class Growth implements Opcodes {
    static class Loader extends ClassLoader {
        IntUnaryOperator instantiate(byte[] bytes) throws Exception {
            return (IntUnaryOperator) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    record Node(Node left, Node right) {
        static final int BYTES = 16;

        static Node tree(long count) { return count == 0 ? null : new Node(tree(count / 2), tree((count - 1) / 2)); }
    }

    static Object kept;

    /** An operator that calls each of its static methods, which are chains of branches. */
    static byte[] generate(String name, int methods, int branches) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", new String[] {"java/util/function/IntUnaryOperator"});
        MethodVisitor constructor = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        constructor.visitVarInsn(ALOAD, 0);
        constructor.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        constructor.visitInsn(RETURN);
        constructor.visitMaxs(0, 0);
        MethodVisitor apply = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
        apply.visitVarInsn(ILOAD, 1);
        for (int i = 0; i < methods; i++) {
            apply.visitMethodInsn(INVOKESTATIC, name, "step" + i, "(I)I", false);
            generateBranches(writer.visitMethod(ACC_STATIC, "step" + i, "(I)I", null, null), branches);
        }
        apply.visitInsn(IRETURN);
        apply.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    /** Ten bytes a branch. */
    static void generateBranches(MethodVisitor method, int branches) {
        for (int i = 0; i < branches; i++) {
            Label skip = new Label();
            method.visitVarInsn(ILOAD, 0);
            method.visitIntInsn(BIPUSH, 1 << i % 7);
            method.visitInsn(IAND);
            method.visitJumpInsn(IFEQ, skip);
            method.visitIincInsn(0, i % 100);
            method.visitLabel(skip);
            method.visitFrame(F_SAME, 0, null, 0, null);
        }
        method.visitVarInsn(ILOAD, 0);
        method.visitInsn(IRETURN);
        method.visitMaxs(0, 0);
    }

    static void call(Loader loader, byte[] bytes, int calls) throws Exception {
        IntUnaryOperator operator = loader.instantiate(bytes);
        for (int i = 0; i < calls; i++) kept = operator.applyAsInt(i);
    }

    static void holdThreads(int count) throws InterruptedException {
        CountDownLatch go = new CountDownLatch(1);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(new Thread(() -> {
                try {
                    go.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }));
        }
        threads.forEach(Thread::start);
        System.gc();
        go.countDown();
        for (Thread thread : threads) thread.join();
    }

    static void defineAndDrop(int most) throws Exception {
        byte[] bytes = generate("Dropped", 1, 1);
        int count = 0;
        try {
            for (; count < most; count++) call(new Loader(), bytes, 1);
        } catch (OutOfMemoryError e) {
            System.out.println(e);
            System.out.println(count);
        }
    }

    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[1]);
        Loader loader = new Loader();
        switch (args[0]) {
            case "classes" -> { for (int i = 0; i < size; i++) call(loader, generate("Generated" + i, 4, 4), 1); }
            case "methods" -> call(loader, generate("Generated", size, 1), 10);
            case "size" -> call(loader, generate("Generated", 1, size / 10), 20_000);
            case "heap" -> kept = Node.tree(((long) size << 20) / Node.BYTES);
            case "threads" -> holdThreads(size);
            case "dropped" -> defineAndDrop(size);
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
