/** Objects that live in registers across merges and loops are made real, with their identity, when a guess fails. */
public class ObjectsThroughMerges {
    static final class Pair {
        long first;
        byte second;
        Pair inner;

        Pair(long first, int second) {
            this.first = first;
            this.second = (byte) second;
        }

        Pair plus(int value) { return new Pair(first + value, second + value); }

        @Override public String toString() { return "(" + first + " " + second + " " + inner + ")"; }
    }

    static final Pair ORIGIN = new Pair(0, 0);
    static Object kept;

    static long accumulate(Pair start, int count, int surprise) {
        Pair sum = start == null ? new Pair(1, 1) : start;
        for (int i = 0; i < count; i++) {
            if (i == surprise) kept = sum + " " + (sum == start);
            if (i % 3 != 1) sum = sum.plus(i * 50);
        }
        return sum.first + sum.second;
    }

    static long fromConstant(int count, int surprise) {
        Pair sum = ORIGIN;
        for (int i = 0; i < count; i++) {
            if (i == surprise) kept = sum + " " + (sum == ORIGIN);
            sum = sum.plus(i);
        }
        return sum == ORIGIN ? -1 : sum.first;
    }

    static long swap(int count, int surprise) {
        Pair left = new Pair(1, 2), right = new Pair(3, 4);
        for (int i = 0; i < count; i++) {
            Pair spare = left;
            left = right;
            right = spare;
            left.first += right.second++;
            if (i == surprise) kept = left + " " + right;
        }
        return left.first * 31 + right.first;
    }

    static long twoNames(int choice, int surprise) {
        Pair first = new Pair(choice, 0);
        Pair either = choice % 2 == 0 ? first : new Pair(7, 7);
        either.first += 100;
        if (choice == surprise) kept = first + " " + (first == either);
        return first.first;
    }

    static long nested(int choice, int surprise) {
        Pair inner = new Pair(choice, 300), outer = new Pair(2, choice);
        Pair[] both = {outer, inner};
        outer.inner = inner;
        if (choice % 16 == 0) {
            kept = both;
            inner.first++;
            return ((Pair[]) kept)[0].inner.first;
        }
        synchronized (inner) {
            inner.second += 100;
            if (choice == surprise) kept = both[0] + " " + (both[1] == both[0].inner) + Thread.holdsLock(inner);
        }
        return both[0].inner.second;
    }

    static long boxes(int count, int surprise) {
        Long total = 0L;
        Double mean = 0.5;
        for (int i = 0; i < count; i++) {
            if (i == surprise) kept = total + " " + mean + " " + (total == Long.valueOf(total.longValue()));
            total += i * 7;
            mean = (mean + i) / 2;
        }
        return total + mean.longValue();
    }

    public static void main(String[] args) {
        long checksum = 0;
        for (int i = 0; i < 30_000; i++) {
            checksum += accumulate(null, 9, -1) + fromConstant(i % 12, -1) + swap(9, -1) + twoNames(i, -1) + nested(i, -1);
            checksum += boxes(12, -1);
        }
        System.out.println(checksum);
        for (int surprise : new int[] {5, 0, 2, 7}) {
            System.out.println(accumulate(surprise == 0 ? ORIGIN : null, 9, surprise) + " " + kept);
            System.out.println(fromConstant(9, surprise) + " " + kept);
            System.out.println(swap(9, surprise) + " " + kept);
            System.out.println(twoNames(surprise, surprise) + " " + kept);
            System.out.println(nested(surprise + 1, surprise + 1) + " " + kept);
            System.out.println(boxes(12, surprise) + " " + kept);
        }
    }
}
