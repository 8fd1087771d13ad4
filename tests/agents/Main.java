import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.*;
import java.lang.invoke.*;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.*;

// Each class whose name ends in a digit is a version of the one that ends in 0.
interface Priced {
    int price();
}

class Item0 implements Priced {
    static volatile boolean stops;
    static volatile int turns;
    int stock = 5;

    public int price() { return 1; }
    static synchronized String label(long number) { return "old " + number; }
    static int untouched() { return 7; }
    IntSupplier later() { return () -> stock + 1; }

    static String spin(Priced item) {
        int last = 0;
        for (; !stops; turns++) last = item.price();
        return "old frame saw " + item.price() + " " + (last > 0);
    }

    static String await(CountDownLatch latch) throws InterruptedException {
        latch.await();
        try {
            throw new IllegalStateException("old");
        } catch (IllegalStateException e) {
            return e.getMessage() + " " + e.getStackTrace()[0].getMethodName() + " " + label(1);
        }
    }
}

class Item1 implements Priced {
    static volatile boolean stops;
    static volatile int turns;
    int stock = 5;

    static String await(CountDownLatch latch) throws InterruptedException { return "new"; }
    static String spin(Priced item) { return "new frame"; }
    static int untouched() { return 7; }
    IntSupplier later() { return () -> stock + 100_000; }

    static synchronized String label(long number) {
        try {
            return List.of("a").get((int) number);
        } catch (IndexOutOfBoundsException e) {
            return "new " + number + " " + 2.5e100 + " " + Thread.holdsLock(Item1.class);
        }
    }

    public int price() {
        int[] parts = {stock, 15};
        return parts[0] + parts[1];
    }
}

class Form0 { int field; int one() { return 1; } Object same(Object given) { return given; } }
class Form1 { int field; int one() { return 2; } Object same(Object given) { return given; } void added() {} }
class Form2 { int field; int one() { return 2; } }
class Form3 { long field; int one() { return 2; } Object same(Object given) { return given; } }
class Form4 { int field; final int one() { return 2; } Object same(Object given) { return given; } }
class Form5 implements Cloneable { int field; int one() { return 2; } Object same(Object given) { return given; } }
final class Form6 { int field; int one() { return 2; } Object same(Object given) { return given; } }

class Sign { static String text() { return "<AAAA,aaaa>"; } }

public class Main {
    static Instrumentation agent;

    public static void premain(String options, Instrumentation given) {
        if ("fail".equals(options)) throw new IllegalStateException("as asked");
        System.out.println("premain " + options);
        agent = given;
    }

    public static void agentmain(String options, Instrumentation given) {
        System.out.println("agentmain " + options);
        agent = given;
    }

    public static void main(String[] args) throws Throwable {
        for (String scenario : args) Main.class.getDeclaredMethod(scenario).invoke(null);
    }

    static byte[] replace(byte[] bytes, String from, String to) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    static byte[] fileOf(String name) throws Exception {
        return Main.class.getResourceAsStream(name + ".class").readAllBytes();
    }

    static ClassDefinition version(Class<?> klass, int number) throws Exception {
        String name = klass.getName().replace("0", "" + number);
        return new ClassDefinition(klass, replace(fileOf(name), name, klass.getName()));
    }

    static ClassFileTransformer replacing(String klass, String from, Supplier<String> to) {
        return new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return klass.equals(name) ? replace(bytes, from, to.get()) : null;
            }
        };
    }

    static long total(Item0 item, Priced priced) {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) sum += item.price() + priced.price() + Item0.untouched();
        return sum;
    }

    static void redefinition() throws Throwable {
        Item0 item = new Item0();
        IntSupplier early = item.later();
        var reflected = Item0.class.getMethod("price");
        MethodHandle handle = MethodHandles.lookup().unreflect(reflected);
        for (int number : new int[] {0, 1, 0, 1, 1, 0}) {
            agent.redefineClasses(version(Item0.class, number));
            Set<Long> totals = new TreeSet<>();
            for (int i = 0; i < 4; i++) totals.add(total(item, item));
            System.out.println(totals + " " + Item0.label(3) + " " + early.getAsInt() + " " + item.later().getAsInt() + " "
                    + reflected.invoke(item) + " " + (int) handle.invokeExact(item));
        }
    }

    static void frames() throws Exception {
        CountDownLatch latch = new CountDownLatch(1);
        var spinning = new FutureTask<>(() -> Item0.spin(new Item0()));
        var waiting = new FutureTask<>(() -> Item0.await(latch));
        new Thread(spinning).start();
        Thread waiter = Runtime.version().feature() < 21 ? new Thread(waiting)
                : (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, waiting);
        if (waiter.getState() == Thread.State.NEW) waiter.start();
        while (Item0.turns < 200_000 || waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
        agent.redefineClasses(version(Item0.class, 1));
        System.gc();
        for (int before = Item0.turns; Item0.turns - before < 200_000; ) Thread.sleep(1);
        Item0.stops = true;
        latch.countDown();
        System.out.println(spinning.get() + ", " + waiting.get() + ", " + Item0.spin(null));
    }

    static void attempt(ClassDefinition... definitions) {
        try {
            agent.redefineClasses(definitions);
            System.out.println("accepted");
        } catch (UnsupportedOperationException e) {
            System.out.println(e.getMessage());
        } catch (Exception | LinkageError e) {
            System.out.println(e.getClass().getSimpleName());
        }
    }

    static void refusals() throws Exception {
        for (int number = 1; number <= 6; number++) attempt(version(Item0.class, 1), version(Form0.class, number));
        attempt(new ClassDefinition(Form0.class, fileOf("Form1")));
        attempt(new ClassDefinition(Form0.class, Arrays.copyOf(fileOf("Form0"), 40)));
        // aload_1, areturn becomes iload_1, areturn.
        attempt(new ClassDefinition(Form0.class, replace(fileOf("Form0"), "\u002b\u00b0", "\u001b\u00b0")));
        attempt(new ClassDefinition(int[].class, fileOf("Form0")));
        Runnable lambda = () -> {};
        System.out.println(new Form0().one() + " " + new Item0().price() + " " + agent.isModifiableClass(lambda.getClass()));
    }

    static String word = "bbbb";

    static void transformers() throws Exception {
        agent.addTransformer(replacing("Sign", "AAAA", () -> "ONCE"));
        ClassFileTransformer again = replacing("Sign", "aaaa", () -> word);
        agent.addTransformer(again, true);
        System.out.println(Sign.text());
        word = "cccc";
        agent.retransformClasses(Sign.class);
        System.out.println(Sign.text());
        agent.removeTransformer(again);
        agent.retransformClasses(Sign.class);
        System.out.println(Sign.text());
        System.out.println(Arrays.asList(agent.getAllLoadedClasses()).containsAll(List.of(Sign.class, int[].class)) + " "
                + Arrays.asList(agent.getInitiatedClasses(null)).contains(Sign.class) + " " + agent.getObjectSize(new long[4]));
    }

    // One class of the library that is loaded after the agent has started, and one before.
    static void library() throws Exception {
        agent.addTransformer(replacing("java/util/concurrent/Phaser", "[phase = ", () -> "[stage = "));
        System.out.println(new Phaser().toString().contains("[stage = 0"));
        ClassFileTransformer shouting = replacing("java/lang/String", "\0\4null", () -> "\0\4NULL");
        agent.addTransformer(shouting, true);
        agent.addTransformer(replacing("java/lang/Object", "\0\1@", () -> "\0\1#"), true);
        agent.retransformClasses(String.class, Object.class);
        System.out.println(new Object().toString().contains("#") ? String.valueOf((Object) null) : "");
        agent.removeTransformer(shouting);
        agent.retransformClasses(String.class);
        System.out.println(String.valueOf((Object) null));
    }

    static void attach() throws Exception {
        VirtualMachine self = VirtualMachine.attach("" + ProcessHandle.current().pid());
        try {
            self.loadAgent("absent.jar");
        } catch (com.sun.tools.attach.AgentLoadException e) {
            System.out.println(e.getMessage());
        }
        self.loadAgent(System.getProperty("jar"), "late");
        self.detach();
    }
}
