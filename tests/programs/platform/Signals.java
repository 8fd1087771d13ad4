// exit: 143
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.Semaphore;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** Handlers get their signals, a broken pipe is only an exception, and SIGTERM runs the shutdown hooks. */
public class Signals {
    public static void main(String[] args) throws Exception {
        Semaphore handled = new Semaphore(0);
        SignalHandler handler = signal -> {
            System.out.println("handled " + signal + ", number " + signal.getNumber());
            handled.release();
        };
        Signal user = new Signal("USR1");
        System.out.println("was default: " + (Signal.handle(user, handler) == SignalHandler.SIG_DFL));
        Signal.raise(user);
        handled.acquire();
        System.out.println("was ours: " + (Signal.handle(user, SignalHandler.SIG_IGN) == handler));

        for (String name : new String[] {"QUIT", "KILL", "NOSUCH"}) {
            try {
                Signal.handle(new Signal(name), handler);
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }

        Pipe pipe = Pipe.open();
        pipe.source().close();
        try {
            pipe.sink().write(ByteBuffer.allocate(1));
        } catch (IOException e) {
            System.out.println("broken pipe: " + e.getClass().getName());
        }

        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
        Signal.raise(new Signal("TERM"));
        Thread.sleep(600_000);
    }
}
