import java.io.*;
import java.lang.ref.*;
import java.util.*;

/** Two loaders must agree on a name because each agreed with a third. That holds after the third has been unloaded. */
public class ConstraintsOutlastALoader {
    public static class Token {}

    public static class Left { public static void take(Token token) {} }

    public static class Right { public static void take(Token token) {} }

    public static class Middle implements Runnable {
        public void run() {
            Left.take(null);
            Right.take(null);
        }
    }

    static class Loader extends ClassLoader {
        final Map<String, Loader> others;

        Loader(Map<String, Loader> others) { this.others = others; }

        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.contains("$")) return super.loadClass(name, resolve);
            Loader other = others.get(name.substring(name.indexOf('$') + 1));
            if (other != null) return other.loadClass(name);
            try (InputStream file = getResourceAsStream(name + ".class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }

    static WeakReference<Loader> join(Loader left, Loader right) throws Exception {
        Loader middle = new Loader(Map.of("Left", left, "Right", right));
        ((Runnable) middle.loadClass("ConstraintsOutlastALoader$Middle").getConstructor().newInstance()).run();
        return new WeakReference<>(middle);
    }

    public static void main(String[] args) throws Exception {
        Loader left = new Loader(Map.of());
        Loader right = new Loader(Map.of());
        WeakReference<Loader> middle = join(left, right);
        System.gc();
        System.out.println("middle gone: " + (middle.get() == null));
        left.loadClass("ConstraintsOutlastALoader$Token");
        try {
            right.loadClass("ConstraintsOutlastALoader$Token");
            System.out.println("loaded");
        } catch (LinkageError e) {
            System.out.println(e.getMessage().startsWith("loader constraint violation"));
        }
    }
}
