import java.lang.management.*;
import java.nio.file.*;
import java.util.List;

/** setVerbose turns the lines of -verbose:gc and -verbose:class on and off. */
public class VerboseBeans {
    static class First {}
    static class Second {}

    static void child() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        for (boolean on : new boolean[] {true, false}) {
            memory.setVerbose(on);
            classes.setVerbose(on);
            System.out.println("verbose " + memory.isVerbose() + " " + classes.isVerbose());
            System.gc();
            (on ? new First() : new Second()).hashCode();
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            child();
            return;
        }
        String vm = Files.readSymbolicLink(Path.of("/proc/self/exe")).toString();
        Process child = new ProcessBuilder(vm, "-cp", System.getProperty("java.class.path"), "VerboseBeans", "child").start();
        List<String> lines = child.inputReader().lines().toList();
        for (String text : List.of("verbose true true", "verbose false false", "Pause Full", "$First source:", "$Second source:")) {
            System.out.println(text + " " + lines.stream().filter(line -> line.contains(text)).count());
        }
    }
}
