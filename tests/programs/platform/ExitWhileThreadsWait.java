// exit: 21
import java.util.concurrent.CountDownLatch;

/** The process ends although threads wait inside the VM, here for a class that the exiting thread is initializing. */
public class ExitWhileThreadsWait {
    static class Slow {
        static {
            CountDownLatch started = new CountDownLatch(2);
            for (int i = 0; i < 2; i++) new Waiter(started).start();
            try {
                started.await();
                Thread.sleep(100);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            System.out.println("exiting");
            System.exit(21);
        }

        static void use() { System.out.println("must not run"); }
    }

    static class Waiter extends Thread {
        private final CountDownLatch started;

        Waiter(CountDownLatch started) { this.started = started; }

        @Override public void run() {
            started.countDown();
            Slow.use();
        }
    }

    public static void main(String[] args) { Slow.use(); }
}
