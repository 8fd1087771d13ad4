import java.io.IOException;
import java.nio.file.*;
import java.util.*;
import jdk.internal.org.objectweb.asm.*;

/**
 * Writes families of three interfaces and a chain of four classes in two packages, each with or without a method m of
 * any access, and probes that call m through every type on every class.
 */
public class Forge implements Opcodes {
    static final int FAMILIES = 80;
    static final String OBJECT = "java/lang/Object", M = "()Ljava/lang/String;";
    static final int[] CLASS_METHODS = {0, 0, 0, ACC_PUBLIC, ACC_PUBLIC, ACC_PROTECTED, ACC_PRIVATE, ACC_PUBLIC | ACC_ABSTRACT};
    static final int[] INTERFACE_METHODS = {ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT};
    static Path folder;

    public static void main(String[] args) throws IOException {
        folder = Path.of(args[0]);
        List<String> probes = new ArrayList<>();
        for (int family = 0; family < FAMILIES; family++) {
            Random random = new Random(family * 0x9E3779B97F4A7C15L);
            List<String> interfaces = new ArrayList<>(), classes = new ArrayList<>();
            // HotSpot is no oracle where a private or package-private method meets an interface's, so no family has both.
            boolean classesOnly = family % 3 == 0;
            int[] flags = Arrays.stream(CLASS_METHODS).filter(access -> classesOnly || (access & (ACC_PUBLIC | ACC_PROTECTED)) != 0).toArray();
            for (int i = 0; i < 3 && !classesOnly; i++) {
                interfaces.add(type("p/I" + i + "_" + family, ACC_INTERFACE | ACC_ABSTRACT, OBJECT, interfaces, INTERFACE_METHODS, 4, random));
            }
            for (int i = 0; i < 4; i++) {
                String name = (random.nextBoolean() ? "p/C" : "q/C") + i + "_" + family;
                classes.add(type(name, ACC_SUPER, i == 0 ? OBJECT : classes.get(i - 1), interfaces, flags, 1 + family % 2 * 3, random));
            }
            for (String place : List.of("p", "q")) probes.add(probe(place + "/Virtual" + family, INVOKEVIRTUAL, classes, classes));
            probes.add(probe("p/Interface" + family, INVOKEINTERFACE, interfaces, classes));
        }
        Files.writeString(folder.resolve("probes.txt"), String.join("\n", probes).replace('/', '.'));
    }

    /** `odds` in five types have the method. */
    static String type(String name, int access, String parent, List<String> interfaces, int[] flags, int odds, Random random) throws IOException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC | access, name, null, parent, interfaces.stream().filter(i -> random.nextInt(3) == 0).toArray(String[]::new));
        if (access == ACC_SUPER) constructor(writer, parent);
        if (random.nextInt(5) < odds) {
            int chosen = flags[random.nextInt(flags.length)];
            MethodVisitor m = writer.visitMethod(chosen, "m", M, null, null);
            if ((chosen & ACC_ABSTRACT) == 0) {
                m.visitLdcInsn(name.substring(2, 4));
                m.visitInsn(ARETURN);
                m.visitMaxs(0, 0);
            }
        }
        return save(name, writer);
    }

    static String probe(String name, int opcode, List<String> types, List<String> classes) throws IOException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V17, ACC_PUBLIC | ACC_SUPER, name, null, OBJECT, new String[] {"java/util/function/IntFunction"});
        constructor(writer, OBJECT);
        MethodVisitor m = writer.visitMethod(ACC_PUBLIC, "apply", "(I)Ljava/lang/Object;", null, null);
        int call = 0;
        for (int i = 0; i < classes.size(); i++) {
            for (String named : opcode == INVOKEVIRTUAL ? types.subList(0, i + 1) : types) call(m, call++, classes.get(i), opcode, named);
        }
        m.visitInsn(ACONST_NULL);
        m.visitInsn(ARETURN);
        m.visitMaxs(0, 0);
        return save(name, writer);
    }

    static void call(MethodVisitor m, int number, String receiver, int opcode, String named) {
        Label next = new Label();
        m.visitVarInsn(ILOAD, 1);
        m.visitIntInsn(BIPUSH, number);
        m.visitJumpInsn(IF_ICMPNE, next);
        m.visitTypeInsn(NEW, receiver);
        m.visitInsn(DUP);
        m.visitMethodInsn(INVOKESPECIAL, receiver, "<init>", "()V", false);
        m.visitMethodInsn(opcode, named, "m", M, opcode == INVOKEINTERFACE);
        m.visitInsn(ARETURN);
        m.visitLabel(next);
    }

    static void constructor(ClassWriter writer, String parent) {
        MethodVisitor m = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        m.visitVarInsn(ALOAD, 0);
        m.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
        m.visitInsn(RETURN);
        m.visitMaxs(0, 0);
    }

    static String save(String name, ClassWriter writer) throws IOException {
        Path file = folder.resolve(name + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, writer.toByteArray());
        return name;
    }
}
