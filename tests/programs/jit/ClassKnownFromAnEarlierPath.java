/** A path knows the class of the object that it has made. A later loop tests that class, and loads only what it has. */
public class ClassKnownFromAnEarlierPath {
    abstract static class Bag { abstract void add(int value); abstract long total(); }

    /** Its number lies where the other has a reference. */
    static class Small extends Bag {
        int bits = 1;
        @Override void add(int value) { bits |= 1 << value; }
        @Override long total() { return bits; }
    }

    static class Large extends Bag {
        final long[] words = new long[4];
        @Override void add(int value) { words[value >> 6 & 3] |= 1L << value; }
        @Override long total() { return words[0] + words[1]; }
    }

    static Bag of(boolean isSmall, int first, int[] rest) {
        Bag bag = isSmall ? new Small() : new Large();
        bag.add(first);
        for (int value : rest) bag.add(value);
        return bag;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 60_000; i++) sum = sum * 3 + of(i % 3 == 0, i & 3, new int[] {2, i & 7, i & 127, 5}).total();
        System.out.println(sum);
    }
}
