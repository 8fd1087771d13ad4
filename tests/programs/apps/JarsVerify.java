// jars: ecj js h2 gson guava junit4 hamcrest sqlite-jdbc
import java.io.File;
import java.util.Collections;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Every class of these jars is loaded and verified, or lacks the same optional dependency as on HotSpot. */
public class JarsVerify {
    public static void main(String[] args) throws Exception {
        TreeMap<String, Integer> counts = new TreeMap<>();
        for (String path : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!path.endsWith(".jar")) continue;
            try (JarFile jar = new JarFile(path)) {
                for (JarEntry entry : Collections.list(jar.entries())) {
                    String name = entry.getName();
                    if (!name.endsWith(".class") || name.contains("-")) continue;
                    counts.merge(link(name.substring(0, name.lastIndexOf('.')).replace('/', '.')), 1, Integer::sum);
                }
            }
        }
        System.out.println(counts);
    }

    /** Asking for the constructors links a class without initializing it. */
    static String link(String name) throws ClassNotFoundException {
        try {
            Class.forName(name, false, JarsVerify.class.getClassLoader()).getDeclaredConstructors();
            return "verified";
        } catch (NoClassDefFoundError e) {
            return "incomplete";
        } catch (LinkageError e) {
            return e.toString();
        }
    }
}
