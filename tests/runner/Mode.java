import java.util.List;
import java.util.Set;

/** A way to run demi, and the groups of programs that the suite runs in it. With no groups, it runs them all. */
record Mode(String flags, Set<String> groups) {
    private static final String EAGER = "--jit-sync --jit-threshold=20 ";
    private static final Set<String> ALL_GROUPS = Set.of();
    private static final Set<String> LANGUAGE = Set.of("seeds", "startup", "core", "dispatch", "jit", "reported");
    private static final Set<String> CALLS = Set.of("seeds", "dispatch", "jit");
    private static final Set<String> SMALL = Set.of("seeds", "startup", "dispatch");

    static final List<Mode> ALL = List.of(
        new Mode("", ALL_GROUPS),
        new Mode("-Xint", LANGUAGE),
        new Mode(EAGER, ALL_GROUPS),
        new Mode(EAGER + "--jit-tier=quick", LANGUAGE),
        new Mode(EAGER + "--dispatch=lookup --devirtualize=none --inline=off", LANGUAGE),
        new Mode(EAGER + "--dispatch=vtable --devirtualize=none --inline=off", LANGUAGE),
        new Mode(EAGER + "--dispatch=mono --devirtualize=final --inline=off", LANGUAGE),
        new Mode(EAGER + "--dispatch=poly --pic-size=3 --inline=off", CALLS),
        new Mode(EAGER + "--dispatch=mono --ic-miss=rebind --inline=off", CALLS),
        new Mode(EAGER + "--dispatch=vtable --devirtualize=cha", CALLS),
        new Mode(EAGER + "--deopt-stress", LANGUAGE),
        new Mode("--gc-stress=100", SMALL));

    boolean covers(String group) {
        return groups.isEmpty() || groups.contains(group);
    }
}
