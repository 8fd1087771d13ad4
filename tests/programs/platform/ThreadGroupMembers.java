import java.util.Arrays;

/** A group holds each live thread once, and the thread that waits for the others to end takes the main one's place. */
public class ThreadGroupMembers {
    static void list() {
        Thread[] threads = new Thread[16];
        int count = Thread.enumerate(threads);
        System.out.println(Thread.activeCount() + " " + Arrays.stream(threads, 0, count).map(Thread::getName).sorted().toList());
    }

    public static void main(String[] args) {
        list();
        Thread main = Thread.currentThread();
        new Thread(() -> {
            while (main.isAlive() || Thread.activeCount() < 2) Thread.yield();
            list();
        }, "last").start();
    }
}
