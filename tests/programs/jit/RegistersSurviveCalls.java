/**
 * Loops keep numbers and references in registers across calls, whose callees save those registers for their own loops,
 * return early without a frame, collect, throw, fail guards and have their code invalidated.
 */
public class RegistersSurviveCalls {
    static class Cell { int value; Cell(int value) { this.value = value; } int weight() { return 1; } }
    static class Heavy extends Cell { Heavy() { super(0); } @Override int weight() { return 1000; } }

    enum Event { NOTHING, COLLECT, THROW, NEW_BRANCH, NULL, NEW_CLASS, TRACE }

    static Event event = Event.NOTHING;
    static Cell shared = new Cell(5);
    static Cell optional = new Cell(6);

    static int happen() {
        switch (event) {
            case COLLECT -> System.gc();
            case THROW -> throw new IllegalStateException();
            case NEW_BRANCH -> { return 77; }
            case NEW_CLASS -> shared = new Heavy();
            case TRACE -> { return new Throwable().getStackTrace().length; }
            default -> { }
        }
        return shared.weight();
    }

    // Recursion keeps these calls from being inlined.
    static long descend(int depth, Cell cell) {
        if (depth < 0) return optional.value;
        if (depth == 0) return happen() + descend(-1, cell);
        Cell mine = new Cell(depth);
        long sum = 0;
        for (int i = 0; i < 3; i++) {
            sum = sum * 31 + descend(i == 1 ? depth - 1 : -1, mine) + cell.value++;
            mine.value += i;
        }
        return sum + mine.value;
    }

    static long catching(int depth, Cell cell) {
        long sum = 0;
        Cell mine = new Cell(depth);
        for (int i = 0; i < 4; i++) {
            synchronized (mine) {
                try {
                    sum += depth == 0 ? descend(6, mine) : i == 2 ? catching(depth - 1, mine) : descend(-1, mine);
                } catch (IllegalStateException | NullPointerException e) {
                    sum += 1_000_000 + i;
                }
                sum = sum * 7 + mine.value + cell.value++ + (Thread.holdsLock(cell) ? 1 : 0);
            }
        }
        return sum;
    }

    public static void main(String[] args) {
        for (Event next : Event.values()) {
            long sum = 0;
            event = Event.NOTHING;
            for (int i = 0; i < 1500; i++) sum += catching(3, new Cell(i));
            event = next;
            if (next == Event.NULL) optional = null;
            for (int i = 0; i < (next == Event.THROW ? 300 : 2); i++) sum += catching(3, new Cell(i));
            optional = new Cell(6);
            System.out.println(next + " " + sum);
        }
    }
}
