// vm: -Xmx16m

/** An object that compiled code never allocated is whole when a handler needs it, however full the heap is by then. */
public class DissolvedObjectsInAFullHeap {
    record Link(Link next) {}

    static final long[][] tallies = new long[6][];
    static int failures;
    static Link hoard;

    static long fill(long most) {
        long[] tally = new long[16];
        try {
            for (; tally[0] < most; tally[0]++) hoard = new Link(hoard);
        } catch (OutOfMemoryError e) {
            tallies[failures++] = tally;
        }
        return tally[0];
    }

    public static void main(String[] args) {
        for (int i = 0; i < 5_000; i++) {
            fill(100);
            hoard = null;
        }
        for (int i = 0; i < tallies.length; i++) {
            try {
                fill(Long.MAX_VALUE);
            } catch (OutOfMemoryError e) {
                // There was no room for the tally itself, so its handler was never due.
            }
        }
        hoard = null;
        int missing = 0;
        for (int i = 0; i < failures; i++) missing += tallies[i] == null ? 1 : 0;
        System.out.println("tallies missing: " + missing);
    }
}
