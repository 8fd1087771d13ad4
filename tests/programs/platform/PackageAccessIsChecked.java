// until: 21
// vm: -Djava.security.manager=allow
import java.util.concurrent.Callable;

/** The security manager is asked about the package of each class that a program's code links to. */
public class PackageAccessIsChecked {
    static class Heir extends java.util.zip.CRC32 {}

    static class Reflected { java.util.zip.Deflater field; }

    static void trial(String name, Callable<Object> action) {
        try {
            System.out.println(name + ": " + action.call());
        } catch (Exception e) {
            System.out.println(name + ": " + e);
        }
    }

    static volatile boolean isDenying = true;

    @SuppressWarnings("removal")
    public static void main(String[] args) {
        trial("before", () -> "zip".equals(args.toString()) + " " + new SecurityException("none"));
        System.setSecurityManager(new SecurityManager() {
            @Override public void checkPermission(java.security.Permission permission) {}

            @Override public void checkPackageAccess(String name) {
                if (isDenying && name.equals("java.util.zip")) throw new SecurityException(name);
            }
        });
        Callable<Object> creation = () -> new java.util.zip.Adler32().getValue();
        trial("new", creation);
        trial("array", () -> new java.util.zip.Inflater[1][1].length);
        trial("superclass", () -> Heir.class);
        trial("forName", () -> Class.forName("java.util.zip.ZipEntry"));
        trial("reflection", () -> Reflected.class.getDeclaredFields().length);
        trial("another package", () -> new java.util.BitSet());
        isDenying = false;
        trial("allowed", creation);
    }
}
