// vm: -Xmx48m
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** A finalizer runs once and may revive its object; soft references and direct buffers give way before memory runs out. */
public class Finalization {
    static final AtomicInteger finalized = new AtomicInteger();
    static volatile Phoenix revived;

    static class Phoenix {
        final int[] contents = {4, 2};

        @Override @SuppressWarnings("deprecation") protected void finalize() {
            finalized.incrementAndGet();
            revived = this;
        }
    }

    static void collectUntil(BooleanSupplier done) {
        while (!done.getAsBoolean()) System.gc();
    }

    public static void main(String[] args) {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Phoenix phoenix = new Phoenix();
        WeakReference<Object> weak = new WeakReference<>(phoenix);
        PhantomReference<Object> phantom = new PhantomReference<>(phoenix, queue);
        phoenix = null;
        collectUntil(() -> revived != null);
        System.gc();
        System.out.println("revived with " + revived.contents[0] + revived.contents[1] + ", weak " + weak.get()
                + ", phantom still refers " + phantom.refersTo(revived));
        revived = null;
        collectUntil(() -> queue.poll() == phantom);
        System.out.println("finalized " + finalized + " time, phantom cleared " + phantom.refersTo(null));

        Map<Object, Integer> map = new WeakHashMap<>();
        List<Object> keys = new ArrayList<>();
        for (int i = 0; i < 3000; i++) {
            Object key = new Object();
            map.put(key, i);
            if (i % 3 == 1) keys.add(key);
        }
        collectUntil(() -> map.size() == keys.size());
        System.out.println("weak map: " + map.size() + ", sum " + keys.stream().mapToInt(map::get).sum());

        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 200; i++) cache.add(new SoftReference<>(new byte[1 << 20]));
        System.out.println("some soft references cleared: " + cache.stream().anyMatch(entry -> entry.get() == null));

        long direct = 0;
        for (int i = 0; i < 40; i++) direct += ByteBuffer.allocateDirect(4 << 20).capacity();
        System.out.println("direct memory handed out: " + direct);
    }
}
