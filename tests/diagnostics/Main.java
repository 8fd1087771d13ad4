import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

public class Main {
    static class Base { short small = -3; }

    static class Parcel extends Base {
        final long number;
        final int[] contents;

        Parcel(long number, int size) {
            this.number = number;
            contents = new int[size];
            contents[0] = 258;
        }
    }

    static final List<Parcel> kept = new ArrayList<>();
    static final long pid = ProcessHandle.current().pid();

    public static void main(String[] args) throws Exception {
        for (int i = 1; i <= 3; i++) kept.add(new Parcel(i, 2));
        switch (args[0]) {
            case "tools" -> tools(args[1], args[2]);
            case "read" -> new Dump(args[1]);
            case "bean" -> bean(args[1]);
            default -> { for (;;) kept.add(new Parcel(0, 100_000)); }
        }
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void meet(CountDownLatch both) {
        both.countDown();
        while (both.getCount() > 0) Thread.yield();
    }

    // The JDK's tools, on this process, in which a monitor and a lock are in a deadlock.
    static void tools(String folder, String dump) throws Exception {
        ReentrantLock lock = new ReentrantLock();
        Base monitor = new Base();
        CountDownLatch both = new CountDownLatch(2);
        Thread left = start("left", () -> { synchronized (monitor) { meet(both); lock.lock(); } });
        Thread right = start("right", () -> { lock.lock(); meet(both); synchronized (monitor) { lock.unlock(); } });
        while (left.getState() != Thread.State.WAITING || right.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        Path listing = Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), "" + pid);
        while (!Files.exists(listing)) Thread.sleep(1);

        String commands = "VM.system_properties\nVM.flags\nGC.class_histogram\nGC.heap_dump '" + dump + "'\nGC.heap_dump '" + dump + "'";
        for (String[] words : new String[][] {{"jstack", "-l", "" + pid}, {"jcmd", "" + pid, commands}, {"jcmd", "" + pid, "JFR.start"}}) {
            var command = new ArrayList<>(List.of(folder + words[0], "-J-XX:TieredStopAtLevel=1", words[1], words[2]));
            new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.INHERIT).start().waitFor();
        }
        byte[] listed = new ProcessBuilder(folder + "jps", "-J-XX:TieredStopAtLevel=1", "-m").start().getInputStream().readAllBytes();
        System.out.println("listed " + new String(listed).lines().anyMatch(line -> line.startsWith(pid + " Main tools")));
        for (Path file : List.of(listing, Path.of("/tmp/.java_pid" + pid), Path.of(dump))) {
            System.out.println("file " + PosixFilePermissions.toString(Files.getPosixFilePermissions(file)) + " " + file);
        }
    }

    static void bean(String dump) throws Exception {
        System.out.println(ManagementFactory.getPlatformMBeanServer().invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "threadPrint", new Object[] {new String[] {"-l"}}, new String[] {String[].class.getName()}));
        ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class).dumpHeap(dump, true);
        new Dump(dump);
    }

    // Reads an HPROF file to its last byte, and prints the first parcels that the static list leads to.
    static class Dump {
        record Member(String name, int type) {}
        record Klass(long parent, Map<String, Long> statics, List<Member> fields) {}

        final Map<Long, String> texts = new HashMap<>();
        final Map<String, Long> named = new HashMap<>();
        final Map<Long, Klass> classes = new HashMap<>();
        // Where each object's entry goes on after its id and its trace.
        final Map<Long, Integer> places = new HashMap<>();
        final List<Long> threads = new ArrayList<>();
        final ByteBuffer in;

        Dump(String path) throws Exception {
            in = ByteBuffer.wrap(Files.readAllBytes(Path.of(path)));
            System.out.println(text(18) + " " + in.get() + " " + in.getInt());
            in.getLong();
            int tag = 0;
            while (in.hasRemaining()) {
                tag = in.get();
                int length = (int) in.getLong(), end = in.position() + length;
                if (tag == 1) texts.put(in.getLong(), text(length - 8));
                if (tag == 2) named.put(texts.get(in.getLong(end - 8)), in.getLong(end - 20));
                while (tag == 0x1c && in.position() < end) entry();
                if (in.position() > end) throw new AssertionError("a record is too short");
                in.position(end);
            }
            System.out.println("ends " + (tag == 0x2c) + ", threads " + (!threads.isEmpty() && places.keySet().containsAll(threads)));
            int elements = places.get(fields(classes.get(named.get("Main")).statics.get("kept")).get("elementData")) + 12;
            for (int i = 0; i < 3; i++) {
                Map<String, Long> parcel = fields(in.getLong(elements + 8 * i));
                System.out.println("parcel " + parcel.get("number") + " " + parcel.get("small") + " " + in.getInt(places.get(parcel.get("contents")) + 5));
            }
        }

        String text(int length) {
            byte[] bytes = new byte[length];
            in.get(bytes);
            return new String(bytes, StandardCharsets.UTF_8);
        }

        static int sizeOf(int type) { return type == 2 ? 8 : 1 << (type & 3); }
        void skip(int bytes) { in.position(in.position() + bytes); }

        long value(int type) {
            return switch (sizeOf(type)) { case 1 -> in.get(); case 2 -> in.getShort(); case 4 -> in.getInt(); default -> in.getLong(); };
        }

        Map<String, Long> fields(long object) {
            Map<String, Long> values = new HashMap<>();
            Klass klass = classes.get(in.position(places.get(object)).getLong());
            for (skip(4); klass != null; klass = classes.get(klass.parent)) {
                for (Member field : klass.fields) values.put(field.name, value(field.type));
            }
            return values;
        }

        void entry() {
            int tag = in.get() & 0xff;
            long id = in.getLong();
            if (tag >= 0x20 && tag <= 0x23) {
                skip(4);
                places.put(id, in.position());
            }
            if (tag == 8) threads.add(id);
            int at = in.position();
            switch (tag) {
                case 5, 0xff -> {}
                case 3, 8 -> skip(8);
                case 0x20 -> {
                    Klass klass = new Klass(in.getLong(), new HashMap<>(), new ArrayList<>());
                    classes.put(id, klass);
                    skip(46);
                    for (int left = in.getShort(); left > 0; left--) klass.statics.put(texts.get(in.getLong()), value(in.get()));
                    for (int left = in.getShort(); left > 0; left--) klass.fields.add(new Member(texts.get(in.getLong()), in.get()));
                }
                case 0x21 -> skip(12 + in.getInt(at + 8));
                case 0x22 -> skip(12 + 8 * in.getInt(at));
                case 0x23 -> skip(5 + in.getInt(at) * sizeOf(in.get(at + 4)));
                default -> throw new AssertionError("entry " + tag);
            }
        }
    }
}
