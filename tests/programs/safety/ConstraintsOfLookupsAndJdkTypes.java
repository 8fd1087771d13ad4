import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.security.Principal;
import java.util.Set;
import java.util.concurrent.Callable;
import javax.security.auth.Subject;

/** Which uses of a member bind two loaders to one meaning of a name, and which must not. */
public class ConstraintsOfLookupsAndJdkTypes {
    public static class Token {
        public static Token shared;

        public static Token same(Token token) { return token; }
    }

    public static class Holder { public static Token token; }

    public static class FieldUser implements Callable<Object> {
        @Override public Object call() throws Exception {
            Class<?> foreign = ClassLoader.getSystemClassLoader().loadClass(Token.class.getName());
            return MethodHandles.lookup().findStaticGetter(Holder.class, "token", foreign).type().parameterCount();
        }
    }

    public static class Named implements Principal, Callable<Object> {
        @Override public String getName() { return "named"; }

        @Override public boolean implies(Subject subject) { return false; }

        @Override public Object call() { return Subject.class.getClassLoader() == null; }
    }

    /** Defines its own copy of some classes. */
    static class Child extends ClassLoader {
        final Set<String> own;

        Child(Class<?>... classes) { own = Set.of(java.util.Arrays.stream(classes).map(Class::getName).toArray(String[]::new)); }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!own.contains(name)) return super.loadClass(name, resolve);
            if (findLoadedClass(name) != null) return findLoadedClass(name);
            try (var in = getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (java.io.IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static Object run(Class<?> user, Class<?> disputed) {
        try {
            return ((Callable<?>) new Child(user, disputed).loadClass(user.getName()).getConstructor().newInstance()).call();
        } catch (Exception | LinkageError e) {
            return e.getClass().getName();
        }
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < 2; i++) {
            Class<?> token = new Child(Token.class).loadClass(Token.class.getName());
            System.out.println(MethodHandles.publicLookup().findStatic(token, "same", MethodType.methodType(token, token)).invoke(null));
            System.out.println(MethodHandles.publicLookup().findStaticGetter(token, "shared", token).invoke());
        }
        System.out.println(run(FieldUser.class, Token.class));
        System.out.println(run(Named.class, Subject.class));
    }
}
