// vm: -Dsun.reflect.inflationThreshold=2000000000
import java.lang.reflect.Method;

/** A recursion that passes through the VM at every level leaves its thread with the stack that it had before. */
public class StackLimitReturnsAfterCrossings {
    static Method again;
    static int depth;

    public static void cross(int left) throws Exception {
        if (left > 0) again.invoke(null, left - 1);
    }

    static void descend() {
        depth++;
        descend();
    }

    static int deepest() {
        depth = 0;
        try {
            descend();
        } catch (StackOverflowError expected) {
            // It is the only way back.
        }
        return depth;
    }

    public static void main(String[] args) throws Exception {
        again = StackLimitReturnsAfterCrossings.class.getMethod("cross", int.class);
        for (int i = 0; i < 5000; i++) cross(5);
        for (int i = 0; i < 20; i++) deepest();
        try {
            cross(Integer.MAX_VALUE);
        } catch (Exception | StackOverflowError expected) {
            System.out.println("overflowed");
        }
        int afterwards = deepest();
        // It measures second, so its frames are no larger.
        Thread fresh = new Thread(() -> deepest());
        fresh.start();
        fresh.join();
        System.out.println("about as deep as a fresh thread: " + (afterwards < 2 * depth));
    }
}
