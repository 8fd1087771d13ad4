import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntUnaryOperator;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** A job for docs/limits.md, to time from outside: {@code Growth classes|methods|size|heap|threads|dropped|invalidated N}. */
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

    /** Gets hot while {@code step} has one implementation, and then loads a second. */
    public static class Assumer implements IntUnaryOperator {
        static class Breaker extends Assumer {
            @Override int step(int value) { return value + 2; }
        }

        int step(int value) { return value + 1; }

        static int repeat(Assumer stepper, int count) {
            int value = 0;
            for (int i = 0; i < count; i++) value = stepper.step(value) ^ i;
            return value;
        }

        @Override public int applyAsInt(int calls) {
            for (int i = 0; i < calls; i++) repeat(this, 10);
            // As an Object, or the verifier would load the subclass first.
            Object breaker = new Breaker();
            return repeat((Assumer) breaker, 10);
        }
    }

    /** Has its own copies of Assumer and its subclass. */
    static class AssumerLoader extends ClassLoader {
        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith(Assumer.class.getName())) return super.loadClass(name, resolve);
            try (InputStream file = getResourceAsStream(name + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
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

    static Object invalidate() throws Exception {
        Class<?> copy = new AssumerLoader().loadClass(Assumer.class.getName());
        return ((IntUnaryOperator) copy.getConstructor().newInstance()).applyAsInt(100_000);
    }

    static void repeatWhileThereIsRoom(int most, Callable<Object> round) throws Exception {
        int count = 0;
        try {
            for (; count < most; count++) kept = round.call();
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
            case "dropped" -> {
                byte[] bytes = generate("Dropped", 1, 1);
                repeatWhileThereIsRoom(size, () -> new Loader().instantiate(bytes).applyAsInt(0));
            }
            case "invalidated" -> repeatWhileThereIsRoom(size, Growth::invalidate);
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
