import java.nio.file.*;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;

/** Writes Sites, with a method for each constant or call site. */
public class Forge implements Opcodes {
    static final String START = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";
    static final String TYPE = "Ljava/lang/invoke/MethodType;", SITE = ")Ljava/lang/invoke/CallSite;";
    static final String OBJECT = "Ljava/lang/Object;", STRING = "Ljava/lang/String;", FUNCTION = "()Ljava/util/function/Function;";
    static final Handle CONSTANT = handle("Main", "constant", START + "Ljava/lang/Class;[" + OBJECT + ")" + OBJECT);
    static final Handle OWN = handle("Main", "site", START + TYPE + SITE);
    static final Handle LAMBDA = handle("java/lang/invoke/LambdaMetafactory", "metafactory",
            START + TYPE + TYPE + "Ljava/lang/invoke/MethodHandle;" + TYPE + SITE);
    static final Handle CONCAT = handle("java/lang/invoke/StringConcatFactory", "makeConcatWithConstants",
            START + TYPE + STRING + "[" + OBJECT + SITE);
    static final ClassWriter OUT = new ClassWriter(ClassWriter.COMPUTE_MAXS);

    static Handle handle(String owner, String name, String type) { return new Handle(H_INVOKESTATIC, owner, name, type, false); }
    static Type unary(String type) { return Type.getMethodType("(" + type + ")" + type); }

    static void method(String name, String result, Consumer<MethodVisitor> body) {
        MethodVisitor m = OUT.visitMethod(ACC_PUBLIC | ACC_STATIC, name, "()" + result, null, null);
        body.accept(m);
        m.visitInsn(Type.getType(result).getOpcode(IRETURN));
        m.visitMaxs(0, 0);
    }

    static void constant(String name, String type, Object... arguments) {
        method(name, type, m -> m.visitLdcInsn(new ConstantDynamic(name, type, CONSTANT, arguments)));
    }

    static void lambda(String name, String factory, String target, Type dynamic) {
        method(name, OBJECT, m -> {
            m.visitInvokeDynamicInsn("apply", factory, LAMBDA, unary(OBJECT), handle("Main", target, unary(STRING).toString()), dynamic);
            m.visitLdcInsn("applied");
            m.visitMethodInsn(INVOKEINTERFACE, "java/util/function/Function", "apply", unary(OBJECT).toString(), true);
        });
    }

    static void concat(String name, Object... arguments) {
        method(name, STRING, m -> {
            m.visitLdcInsn(7);
            m.visitInvokeDynamicInsn("concat", "(I)" + STRING, CONCAT, arguments);
        });
    }

    public static void main(String[] args) throws Exception {
        OUT.visit(V17, ACC_PUBLIC, "Sites", null, "java/lang/Object", null);
        constant("nothing", OBJECT);
        constant("wide", "J", 1L << 40);
        constant("fails", OBJECT);
        constant("mistyped", STRING, 1);
        constant("nested", OBJECT, new ConstantDynamic("inner", "D", CONSTANT, 2.5), Type.getType("[I"), unary("I"), 1.5f);
        method("handle", OBJECT, m -> m.visitLdcInsn(handle("Main", "echo", unary(STRING).toString())));
        method("missingHandle", OBJECT, m -> m.visitLdcInsn(handle("Main", "absent", "()V")));
        method("missingType", OBJECT, m -> m.visitLdcInsn(unary("LAbsent;")));
        method("ownSite", STRING, m -> m.visitInvokeDynamicInsn("linked", "()" + STRING, OWN));
        method("ownSiteFails", STRING, m -> m.visitInvokeDynamicInsn("fails", "()" + STRING, OWN));
        method("nullCastToMissing", OBJECT, m -> { m.visitInsn(ACONST_NULL); m.visitTypeInsn(CHECKCAST, "Absent"); m.visitTypeInsn(INSTANCEOF, "Absent"); m.visitInsn(POP); m.visitLdcInsn("passed"); });
        lambda("lambda", FUNCTION, "echo", unary(STRING));
        lambda("lambdaOfClass", "()" + STRING, "echo", unary(STRING));
        lambda("lambdaMistyped", FUNCTION, "echo", unary("Ljava/lang/Integer;"));
        lambda("lambdaArity", FUNCTION, "echo", Type.getMethodType("()" + STRING));
        lambda("lambdaMissing", FUNCTION, "absent", unary(STRING));
        lambda("lambdaPrivate", FUNCTION, "hidden", unary(STRING));
        concat("concat", "\2=\1", "text");
        concat("concatNumber", "\2=\1", 2.5);
        concat("concatShort", "none");
        concat("concatLong", "\1\1");
        concat("concatNoConstant", "\1\2");
        Files.write(Path.of(args[0], "Sites.class"), OUT.toByteArray());
    }
}
