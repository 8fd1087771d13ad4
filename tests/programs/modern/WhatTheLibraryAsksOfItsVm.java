// needs: 21
import java.lang.StackWalker.Option;
import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/** The fields, natives and protocols that differ from Java 17's. */
public class WhatTheLibraryAsksOfItsVm {
    protected interface Nested {}

    static void mirrors() {
        for (Class<?> type : List.of(Object.class, Class.class, Comparable.class, int.class, void.class, int[].class,
                Nested.class, Nested[][].class, Map.Entry.class, Thread.State.class)) {
            System.out.println(type + " " + type.getModifiers() + " " + type.accessFlags() + " " + type.isInterface() + " "
                + type.isArray() + " " + type.isPrimitive() + " " + (type.getProtectionDomain().getCodeSource() != null));
        }
        Runnable lambda = () -> {};
        System.out.println(lambda.getClass().getName().replaceAll("0x.*", ""));
        System.out.println(System.getProperty("java.vm.specification.version"));
        System.out.println(ManagementFactory.getRuntimeMXBean().getManagementSpecVersion());
    }

    static <T> T below(int frames, Supplier<T> work) {
        return frames == 0 ? work.get() : below(frames - 1, work);
    }

    public static Class<?> caller() {
        return StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).getCallerClass();
    }

    public static List<String> reflectedFrames(Set<Option> options) {
        return StackWalker.getInstance(options).walk(frames -> frames.map(frame -> frame.getClassName()).toList());
    }

    static void walks() throws Exception {
        // Every place at which a batch of frames may end.
        int wrong = 0;
        for (int depth = 0; depth < 80; depth++) {
            long count = below(depth, () -> StackWalker.getInstance().walk(frames -> frames.count()));
            if (count != depth + 4) wrong++;
        }
        System.out.println("wrong counts: " + wrong);
        StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE).forEach(frame ->
            System.out.println(frame + " " + frame.getMethodType() + " " + frame.getByteCodeIndex() + " " + frame.isNativeMethod()));
        Class<?> self = WhatTheLibraryAsksOfItsVm.class;
        System.out.println(self.getMethod("caller").invoke(null));
        for (Option option : Option.values()) {
            if (option == Option.SHOW_HIDDEN_FRAMES) continue;
            System.out.println(option + " " + self.getMethod("reflectedFrames", Set.class).invoke(null, Set.of(option)));
        }
    }

    public static int lengthOf(Object text, int extra) {
        return ((String) text).length() + extra;
    }

    /** The library tells a bad argument from the method's own failure by the stack trace. */
    static void reflection() throws Exception {
        var method = WhatTheLibraryAsksOfItsVm.class.getMethod("lengthOf", Object.class, int.class);
        for (Object[] arguments : new Object[][] {{"ab", 1}, {1, 1}, {null, 1}, {"ab", "c"}, {"ab", null}}) {
            Set<String> outcomes = new java.util.TreeSet<>();
            for (int round = 0; round < 200; round++) {
                try {
                    outcomes.add("" + method.invoke(null, arguments));
                } catch (InvocationTargetException thrown) {
                    outcomes.add("threw " + thrown.getCause().getClass());
                } catch (IllegalArgumentException refused) {
                    outcomes.add("refused");
                }
            }
            System.out.println(outcomes);
        }
    }

    static void threads() throws Exception {
        CountDownLatch end = new CountDownLatch(1);
        Thread waiter = Thread.ofPlatform().daemon().priority(3).name("waiter").start(() -> {
            try {
                end.await();
            } catch (InterruptedException unexpected) {
                throw new AssertionError(unexpected);
            }
        });
        while (waiter.getState() != Thread.State.WAITING) Thread.sleep(0, 100_000);
        var info = ManagementFactory.getThreadMXBean().getThreadInfo(waiter.threadId());
        System.out.println(info.getThreadState() + " " + info.isDaemon() + " " + info.getPriority());
        System.out.println(Arrays.stream(waiter.getStackTrace()).map(StackTraceElement::getMethodName).toList());
        end.countDown();
        waiter.join();
        System.out.println(waiter.getState() + " " + waiter.getStackTrace().length + " " + Thread.currentThread().threadId());
        Thread.ofVirtual().start(() -> System.out.println(Thread.getAllStackTraces().containsKey(Thread.currentThread()))).join();
    }

    /** The first byte outside ASCII, at each place of texts short and long. */
    static void decoding() {
        int wrong = 0;
        for (int length : new int[] {1, 7, 15, 16, 17, 31, 33, 64, 300, 2_200_000}) {
            for (int place = 0; place <= length; place += length < 1000 ? 1 : length / 2 - 1) {
                String text = "a".repeat(place) + "\u00e9".repeat(place < length ? 1 : 0) + "b".repeat(length - place);
                byte[] bytes = ("\u00e9" + text + "\u00e9").getBytes(StandardCharsets.UTF_8);
                if (!new String(bytes, 2, bytes.length - 4, StandardCharsets.UTF_8).equals(text)) wrong++;
            }
        }
        System.out.println("wrongly decoded: " + wrong);
    }

    public static void main(String[] args) throws Exception {
        mirrors();
        walks();
        reflection();
        threads();
        decoding();
        var phantom = new PhantomReference<>(args, null);
        phantom.clear();
        System.out.println(phantom.refersTo(null) + " " + StrictMath.sqrt(2) + " " + Math.sin(Math.PI) + " " + Math.log10(0));
    }
}
