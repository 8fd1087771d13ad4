import java.util.concurrent.locks.LockSupport;

/** Two virtual threads take turns, 200,000 times in all: each wakes the other and parks, beneath 30 calls. */
public final class HandOver implements Harness.Benchmark {
    private static final int TURNS = 200_000, DEPTH = 30;

    private final Thread[] players = new Thread[2];
    private volatile int turn;
    private long checksum;

    private void play(int side, int depth) {
        if (depth > 0) {
            play(side, depth - 1);
            return;
        }
        for (int mine = side; mine < TURNS; mine += 2) {
            while (turn != mine) LockSupport.park();
            checksum = checksum * 31 + mine;
            turn = mine + 1;
            LockSupport.unpark(players[1 - side]);
        }
    }

    @Override public long run() {
        turn = -1;
        checksum = 0;
        players[0] = Thread.startVirtualThread(() -> play(0, DEPTH));
        players[1] = Thread.startVirtualThread(() -> play(1, DEPTH));
        turn = 0;
        LockSupport.unpark(players[0]);
        try {
            for (Thread player : players) player.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return checksum;
    }
}
