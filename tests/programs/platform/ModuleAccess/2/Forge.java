import java.io.IOException;
import java.nio.file.*;
import jdk.internal.org.objectweb.asm.*;

/** Writes the module `library`, and the module `user`, which uses it without requiring it. */
public class Forge implements Opcodes {
    static final String OBJECT = "java/lang/Object";

    public static void main(String[] args) throws IOException {
        Path library = module(args[0], "library", "api"), user = module(args[0], "user", "app");
        supplier(library, "api/Api", OBJECT);
        supplier(library, "inner/Inner", OBJECT);
        supplier(user, "app/UsesApi", "api/Api");
        supplier(user, "app/UsesInner", "inner/Inner");
    }

    static Path module(String folder, String name, String exported) throws IOException {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V17, ACC_MODULE, "module-info", null, null, null);
        ModuleVisitor module = writer.visitModule(name, 0, null);
        module.visitRequire("java.base", ACC_MANDATED, null);
        module.visitExport(exported, 0);
        Path root = Path.of(folder, "modules", name);
        save(root, "module-info", writer);
        return root;
    }

    /** A Supplier of the class `used`. */
    static void supplier(Path root, String name, String used) throws IOException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, ACC_PUBLIC | ACC_SUPER, name, null, OBJECT, new String[] {"java/util/function/Supplier"});
        MethodVisitor m = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        m.visitVarInsn(ALOAD, 0);
        m.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
        m.visitInsn(RETURN);
        m.visitMaxs(0, 0);
        m = writer.visitMethod(ACC_PUBLIC, "get", "()Ljava/lang/Object;", null, null);
        m.visitLdcInsn(Type.getObjectType(used));
        m.visitInsn(ARETURN);
        m.visitMaxs(0, 0);
        save(root, name, writer);
    }

    static void save(Path root, String name, ClassWriter writer) throws IOException {
        Path file = root.resolve(name + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, writer.toByteArray());
    }
}
