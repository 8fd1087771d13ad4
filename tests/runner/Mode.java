import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A way to run demi, as environment variables and flags, and the groups of programs that the suite runs in it. With no
 * groups, it runs them all. Of several runs, the last is warm, and after a build the first is cold.
 */
record Mode(String settings, Set<String> groups, int runs) {
    Mode(String settings, Set<String> groups) {
        this(settings, groups, 1);
    }

    static final String EAGER = "--jit-sync --jit-threshold=20 ";
    static final String VERIFIED = "DEMI_VERIFY_JIT=1 " + EAGER;
    static final String BASELINE = "DEMI_BASELINE_CPU=1 ";
    /** References are decoded from the start, or from when the old space has grown a little. */
    static final String WIDE = "--narrow-old-bytes=0 ";
    private static final String WIDENING = "--narrow-old-bytes=4m ";
    /** A small heap is treated as a large one: marked again and again while the program runs, by several threads. */
    private static final String MARKING = "--compacted-old-bytes=0 --least-old-growth=256k --doubled-old-bytes=0 "
        + "--bytes-per-gc-thread=64k --large-object-bytes=32k --smallest-eden=1m ";
    private static final Set<String> ALL_GROUPS = Set.of();
    private static final Set<String> LANGUAGE = Set.of("seeds", "startup", "core", "dispatch", "jit", "reported", "unloading");
    private static final Set<String> LINKAGE = Set.of("seeds", "startup", "core", "dispatch", "reported", "unloading");
    private static final Set<String> CALLS = Set.of("seeds", "dispatch", "jit", "unloading");
    private static final Set<String> DISPATCH = Set.of("dispatch", "unloading");
    private static final Set<String> SMALL = Set.of("seeds", "startup", "dispatch");

    private static final List<Mode> PLAIN = List.of(new Mode("", ALL_GROUPS));

    /** For the debug build, which is slow and always verifies. The other modes mostly vary generated code. */
    private static final List<Mode> BRIEF = List.of(
        new Mode("", ALL_GROUPS),
        new Mode("", SMALL, 2),
        new Mode(EAGER + WIDENING + "--deopt-stress", Set.of("seeds")),
        // These programs have hot loops of their own, so the library's start need not be compiled again for each.
        new Mode("--jit-sync --jit-threshold=1000 " + WIDENING + "--deopt-stress", Set.of("dispatch", "jit")),
        new Mode(EAGER + "--dispatch=poly --pic-size=3 --inline=off", Set.of("seeds", "startup")),
        new Mode(MARKING, Set.of("heap")),
        new Mode("--gc-stress=100", SMALL));

    private static final List<Mode> LISTED = List.of(
        new Mode("", ALL_GROUPS, 3),
        new Mode(EAGER + "--saved-code=on", LANGUAGE, 2),
        new Mode("-Xint", LINKAGE),
        new Mode(EAGER + WIDENING, ALL_GROUPS),
        new Mode(BASELINE + VERIFIED + WIDE, LANGUAGE),
        new Mode(VERIFIED + "--jit-tier=quick", LANGUAGE),
        new Mode(EAGER + "--dispatch=lookup --devirtualize=none --inline=off", LINKAGE),
        new Mode(EAGER + "--dispatch=vtable --devirtualize=none --inline=off", LINKAGE),
        new Mode(EAGER + "--dispatch=mono --devirtualize=final --inline=off", LINKAGE),
        new Mode(VERIFIED + WIDE + "--dispatch=poly --pic-size=3 --inline=off", CALLS),
        new Mode(EAGER + "--dispatch=mono --ic-miss=rebind --inline=off", DISPATCH),
        new Mode(VERIFIED + "--dispatch=vtable --devirtualize=cha", DISPATCH),
        new Mode(VERIFIED + "--deopt-stress", LANGUAGE),
        new Mode("DEMI_VERIFY_JIT=1 --jit-threshold=20 -XX:CICompilerCount=4", SMALL),
        new Mode(MARKING + WIDENING + "-XX:ActiveProcessorCount=4", Set.of("heap", "unloading")),
        new Mode(MARKING + "--check-heap=1", Set.of("heap")),
        new Mode(WIDE + "--gc-stress=100", SMALL),
        // These programs allocate millions of objects. A prime interval reaches each allocation of a loop in turn.
        new Mode(EAGER + WIDE + "--gc-stress=251", Set.of("jit")));

    /** Those listed, and one on the programs about dispatch for each strategy of demi's that none of them names. */
    static List<Mode> all(String demi) throws IOException {
        List<Mode> modes = new ArrayList<>(LISTED);
        Process list = new ProcessBuilder(demi, "--list-strategies").start();
        List<String> strategies = list.inputReader().lines().map(line -> line.split("\t")[0]).toList();
        if (strategies.isEmpty()) throw new IOException(demi + " lists no strategies");
        for (String strategy : strategies) {
            String flag = "--dispatch=" + strategy + " ";
            if (LISTED.stream().noneMatch(mode -> mode.settings.contains(flag)))
                modes.add(new Mode(EAGER + flag + "--devirtualize=none --inline=off", DISPATCH));
        }
        return modes;
    }

    /** The modes mostly vary what does not depend on the library, so on a later JDK most groups get one plain run. */
    private static final List<Mode> LATER_JDK = List.of(
        new Mode("", Set.of("startup", "modern"), 3),
        new Mode(EAGER + WIDENING, Set.of("dispatch", "jit", "modern")),
        new Mode(VERIFIED + WIDE + "--deopt-stress", Set.of("modern")),
        new Mode(MARKING, Set.of("heap")),
        new Mode("--gc-stress=100", Set.of("startup")));

    /** Those in which the suite runs the group. */
    static List<Mode> usualFor(String group, List<Mode> all) {
        boolean brief = Boolean.getBoolean("brief");
        if (Program.RELEASE > 17 && (brief || Program.RELEASE == 21)) return PLAIN;
        List<Mode> modes = Program.RELEASE > 17 ? LATER_JDK : brief ? BRIEF : all;
        List<Mode> covering = modes.stream().filter(mode -> mode.groups.isEmpty() || mode.groups.contains(group)).toList();
        return covering.isEmpty() ? PLAIN : covering;
    }

    /** The start of a command that runs demi with these settings. */
    static List<String> launcher(String demi, String settings) {
        List<String> words = new ArrayList<>(List.of(("env " + settings).split(" ")));
        words.add((int) words.stream().takeWhile(word -> !word.startsWith("-")).count(), demi);
        return words;
    }
}
