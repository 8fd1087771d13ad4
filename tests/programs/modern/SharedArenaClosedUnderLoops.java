// needs: 21
// vm: --enable-preview
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.nio.ByteBuffer;
import java.util.concurrent.CountDownLatch;

/** Loops whose test of the arena is hoisted end only if closing it takes their compiled frames away. */
public class SharedArenaClosedUnderLoops {
    interface Loop { long run(MemorySegment memory, long rounds); }

    static long read(MemorySegment memory, long rounds) {
        long sum = 0;
        for (long i = 0; i < rounds; i++) sum += memory.get(JAVA_INT, (i & 63) * 4);
        return sum;
    }

    static long write(MemorySegment memory, long rounds) {
        for (long i = 0; i < rounds; i++) memory.set(JAVA_BYTE, i & 63, (byte) i);
        return 0;
    }

    static long readBuffer(MemorySegment memory, long rounds) {
        ByteBuffer buffer = memory.asByteBuffer();
        long sum = 0;
        for (long i = 0; i < rounds; i++) sum += buffer.get((int) i & 63);
        return sum;
    }

    static long copy(MemorySegment memory, long rounds) {
        for (long i = 0; i < rounds; i++) MemorySegment.copy(memory, 0, memory, 512, 512);
        return 0;
    }

    static void closeUnder(String name, Loop loop) throws Exception {
        Arena arena = Arena.ofShared();
        MemorySegment memory = arena.allocate(1024, 8);
        for (int i = 0; i < 300; i++) loop.run(memory, 100);
        Thread[] threads = new Thread[2];
        String[] ends = new String[threads.length];
        CountDownLatch started = new CountDownLatch(threads.length);
        for (int i = 0; i < threads.length; i++) {
            int index = i;
            threads[i] = new Thread(() -> {
                started.countDown();
                try {
                    loop.run(memory, Long.MAX_VALUE);
                } catch (IllegalStateException e) {
                    ends[index] = "refused";
                }
            });
            threads[i].start();
        }
        started.await();
        Thread.sleep(100);
        // JDK 21 may refuse to close during an access.
        while (arena.scope().isAlive()) {
            try {
                arena.close();
            } catch (IllegalStateException e) {
                Thread.yield();
            }
        }
        for (Thread thread : threads) thread.join();
        System.out.println(name + ": " + String.join(" ", ends));
    }

    public static void main(String[] args) throws Exception {
        closeUnder("read", SharedArenaClosedUnderLoops::read);
        closeUnder("write", SharedArenaClosedUnderLoops::write);
        closeUnder("buffer", SharedArenaClosedUnderLoops::readBuffer);
        closeUnder("copy", SharedArenaClosedUnderLoops::copy);
    }
}
