// vm: -Xmx32m
import java.lang.ref.SoftReference;

/** Soft references are cleared before any OutOfMemoryError of the heap, even one that clearing cannot avoid. */
public class OversizedRequestClearsSoftReferences {
    public static void main(String[] args) {
        var soft = new SoftReference<>(new byte[1000]);
        try {
            System.out.println(new long[100_000_000].length);
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage() + ", cleared: " + (soft.get() == null));
        }
    }
}
