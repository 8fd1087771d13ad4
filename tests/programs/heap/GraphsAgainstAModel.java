// vm: -Xmx80m
import java.io.InputStream;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.function.UnaryOperator;
import java.util.zip.*;
import sun.misc.Unsafe;

/**
 * Threads move items about while collections run, and check them against a model of plain numbers.
 *
 * <p>An item has one strong reference. A step swaps the item in a thread's hand with one on a shelf, by any kind of
 * store, so references keep moving from objects that a marker has yet to scan into those that it has scanned. An item
 * that it misses loses the weak reference that watches it, or its contents once the memory is used again.
 *
 * <p>Arguments: the seed, the steps of each thread, the megabytes of items, and the threads. The heap needs three times
 * those megabytes, and eight for each thread.
 */
public class GraphsAgainstAModel {
    static void require(boolean holds, String what, long id) {
        if (!holds) throw new AssertionError(what + " of " + Long.toHexString(id));
    }

    /** All that it holds follows from its id, except its tail. */
    static final class Item {
        static final int AVERAGE_BYTES = 280;
        static final AtomicReferenceArray<Watch> watches = new AtomicReferenceArray<>(1 << 15);
        static final Map<Item, Integer> weakIds = Collections.synchronizedMap(new WeakHashMap<>());

        record Watch(int id, Reference<Item> reference) {}

        final int id;
        final Object load;
        int hash;
        Item tail;

        Item(int id) {
            this.id = id;
            load = switch (kind()) {
                case 0 -> numbers(id, 1000);
                case 1, 2 -> name().intern();
                case 3, 4, 5, 6 -> new Object[] {numbers(id, 2), this};
                default -> numbers(id, 1 + kind() % 8);
            };
            if (kind() % 8 == 1) hash = System.identityHashCode(this);
            if (kind() == 11) watches.set(watchIndex(), new Watch(id, new PhantomReference<>(this, null)));
            watchWeakly();
        }

        void watchWeakly() {
            if (kind() == 7) weakIds.put(this, id);
            if (kind() % 8 == 2) watches.set(watchIndex(), new Watch(id, new WeakReference<>(this)));
        }

        static Item of(long signature) {
            Item item = new Item((int) (signature >> 32));
            item.tail = new Item((int) signature);
            return item;
        }

        int kind() { return id * 0x9E3779B1 >>> 26; }
        int watchIndex() { return id & watches.length() - 1; }
        /** There are few, so one that is about to die is often interned again. */
        String name() { return "item".concat(Integer.toString(id % 5003)); }

        /** Checks the item and its tail, and gives both ids. */
        long signature() {
            check();
            tail.check();
            return (long) id << 32 | tail.id & 0xFFFFFFFFL;
        }

        void check() {
            switch (kind()) {
                case 1, 2 -> require(load == name().intern(), "interned name", id);
                case 3, 4, 5, 6 -> {
                    Object[] parts = (Object[]) load;
                    checkNumbers((int[]) parts[0], id);
                    require(parts[1] == this, "cycle", id);
                }
                default -> checkNumbers((int[]) load, id);
            }
            if (kind() == 7) require(Objects.equals(weakIds.get(this), id), "entry in the weak map", id);
            if (kind() % 8 == 1) require(hash == System.identityHashCode(this), "identity hash", id);
            Watch watch = kind() % 8 == 2 || kind() == 11 ? watches.get(watchIndex()) : null;
            if (watch != null && watch.id == id) require(watch.reference.refersTo(this), "watching reference", id);
        }
    }

    static int[] numbers(int id, int length) {
        int[] numbers = new int[length];
        for (int i = 0; i < length; i++) numbers[i] = id + i;
        return numbers;
    }

    static void checkNumbers(int[] numbers, int id) {
        for (int i = 0; i < numbers.length; i++) require(numbers[i] == id + i, "numbers", id);
    }

    abstract static class Shelf {
        final long[] model;
        final SplittableRandom random;

        Shelf(int size, SplittableRandom random) {
            model = new long[size];
            this.random = random;
        }

        /** Stores the item, and gives the one that was there. */
        abstract Item swap(int slot, Item item) throws Throwable;

        /** Moves items in bulk, or replaces what holds them. */
        void rearrange(int slot) throws Throwable {}
    }

    static final Unsafe UNSAFE;
    static final Field FIELD;
    static final long FIELD_OFFSET;
    static final VarHandle FIELD_HANDLE, ELEMENT_HANDLE = MethodHandles.arrayElementVarHandle(Item[].class);
    static final MethodHandle SETTER;

    static {
        try {
            Field theUnsafe = Unsafe.class.getDeclaredField("theUnsafe");
            theUnsafe.setAccessible(true);
            UNSAFE = (Unsafe) theUnsafe.get(null);
            FIELD = Box.class.getDeclaredField("item");
            FIELD_OFFSET = UNSAFE.objectFieldOffset(FIELD);
            FIELD_HANDLE = MethodHandles.lookup().unreflectVarHandle(FIELD);
            SETTER = MethodHandles.lookup().unreflectSetter(FIELD);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static final class Box implements Cloneable {
        Item item;

        Box copy() throws CloneNotSupportedException { return (Box) clone(); }
    }

    static final class Fields extends Shelf {
        final Box[] boxes = new Box[model.length];

        Fields(int size, SplittableRandom random) {
            super(size, random);
            Arrays.setAll(boxes, i -> new Box());
        }

        Item swap(int slot, Item item) throws Throwable {
            Box box = boxes[slot];
            Item old = box.item;
            switch (random.nextInt(12)) {
                case 0 -> UNSAFE.putObject(box, FIELD_OFFSET, item);
                case 1 -> UNSAFE.putObjectVolatile(box, FIELD_OFFSET, item);
                case 2 -> UNSAFE.compareAndSwapObject(box, FIELD_OFFSET, old, item);
                case 3 -> old = (Item) FIELD_HANDLE.getAndSet(box, item);
                case 4 -> old = (Item) FIELD_HANDLE.compareAndExchange(box, old, item);
                case 5 -> FIELD_HANDLE.setRelease(box, item);
                case 6 -> FIELD.set(box, item);
                case 7 -> { SETTER.invokeExact(box, item); }
                case 8 -> (boxes[slot] = box.copy()).item = item;
                default -> box.item = item;
            }
            return old;
        }

        void rearrange(int slot) throws Throwable { boxes[slot] = boxes[slot].copy(); }
    }

    /** Arrays of `width` items each, which lie `stride` elements apart. */
    static final class Elements extends Shelf {
        final int width, stride;
        final Item[][] rows;

        Elements(int count, int width, int stride, SplittableRandom random) {
            super(count * width, random);
            this.width = width;
            this.stride = stride;
            rows = new Item[count][width * stride];
        }

        Item swap(int slot, Item item) {
            Item[] row = rows[slot / width];
            int index = slot % width * stride;
            long offset = Unsafe.ARRAY_OBJECT_BASE_OFFSET + (long) index * Unsafe.ARRAY_OBJECT_INDEX_SCALE;
            Item old = row[index];
            switch (random.nextInt(10)) {
                case 0 -> UNSAFE.putObject(row, offset, item);
                case 1 -> old = (Item) UNSAFE.getAndSetObject(row, offset, item);
                case 2 -> ELEMENT_HANDLE.compareAndSet(row, index, old, item);
                case 3 -> Array.set(row, index, item);
                case 4 -> Arrays.fill(row, index, index + stride, item);
                case 5 -> System.arraycopy(new Item[] {item}, 0, row, index, 1);
                case 6 -> System.arraycopy(new Object[] {item}, 0, row, index, 1);
                default -> row[index] = item;
            }
            if (stride > 1 && row[index + 1] != null) Arrays.fill(row, index + 1, index + stride, null);
            return old;
        }

        void rearrange(int slot) {
            int row = slot / width, count = 1 + random.nextInt(Math.min(width, 200));
            // Whatever takes the whole of a large array is done seldom.
            switch (random.nextInt(stride == 1 ? 6 : 600)) {
                case 0 -> rows[row] = rows[row].clone();
                case 1 -> rows[row] = Arrays.copyOf(rows[row], rows[row].length);
                case 2 -> rotate(row, count);
                default -> exchange(row * width, random.nextInt(rows.length) * width + width - count, count);
            }
        }

        void rotate(int row, int count) {
            rotate(rows[row], 0, width * stride, count * stride, new Item[count * stride]);
            rotate(model, row * width, width, count, new long[count]);
        }

        static void rotate(Object array, int start, int length, int count, Object spare) {
            System.arraycopy(array, start, spare, 0, count);
            System.arraycopy(array, start + count, array, start, length - count);
            System.arraycopy(spare, 0, array, start + length - count, count);
        }

        void exchange(int one, int other, int count) {
            if (Math.abs(one - other) < count) return;
            exchange(rows[one / width], one % width * stride, rows[other / width], other % width * stride, new Item[count * stride]);
            exchange(model, one, model, other, new long[count]);
        }

        static void exchange(Object one, int oneStart, Object other, int otherStart, Object spare) {
            int count = Array.getLength(spare);
            System.arraycopy(one, oneStart, spare, 0, count);
            System.arraycopy(other, otherStart, one, oneStart, count);
            System.arraycopy(spare, 0, other, otherStart, count);
        }
    }

    /** Holds items weakly or softly. One that is still there becomes strongly reachable again. */
    static final class Cache extends Shelf {
        final Reference<?>[] references = new Reference<?>[model.length];

        Cache(int size, SplittableRandom random) { super(size, random); }

        Item swap(int slot, Item item) {
            Reference<?> old = references[slot];
            references[slot] = slot % 4 == 0 ? new SoftReference<>(item) : new WeakReference<>(item);
            if (old == null) return null;
            return old.get() instanceof Item kept ? kept : Item.of(model[slot]);
        }
    }

    public static final class Guest implements UnaryOperator<Object> {
        static Object held;

        public Object apply(Object item) {
            Object old = held;
            held = item;
            return old;
        }
    }

    static final class GuestLoader extends ClassLoader {
        static final Queue<Reference<ClassLoader>> all = new ConcurrentLinkedQueue<>();
        static byte[] bytes;

        @SuppressWarnings("unchecked")
        UnaryOperator<Object> newGuest() throws ReflectiveOperationException {
            all.add(new WeakReference<>(this));
            return (UnaryOperator<Object>) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    /** Static fields of classes that only one instance each keeps loaded. */
    static final class Statics extends Shelf {
        final List<UnaryOperator<Object>> guests = new ArrayList<>();

        Statics(int size, SplittableRandom random) throws ReflectiveOperationException {
            super(size, random);
            while (guests.size() < size) guests.add(new GuestLoader().newGuest());
        }

        Item swap(int slot, Item item) { return (Item) guests.get(slot).apply(item); }

        void rearrange(int slot) throws ReflectiveOperationException {
            int other = random.nextInt(model.length);
            Collections.swap(guests, slot, other);
            long signature = model[slot];
            model[slot] = model[other];
            model[other] = signature;
            if (random.nextInt(8) == 0) swap(slot, (Item) guests.set(slot, new GuestLoader().newGuest()).apply(null));
        }
    }

    /** Local variables of waiting threads, which are virtual where the library has those. */
    static final class Stacks extends Shelf {
        static final ExecutorService THREADS = newExecutor();
        final List<BlockingQueue<Optional<Item>>> requests = new ArrayList<>();
        final BlockingQueue<Optional<Item>> replies = new LinkedBlockingQueue<>();

        static ExecutorService newExecutor() {
            try {
                return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            } catch (ReflectiveOperationException absent) {
                return Executors.newCachedThreadPool();
            }
        }

        Stacks(int size, SplittableRandom random) {
            super(size, random);
            for (int i = 0; i < size; i++) {
                BlockingQueue<Optional<Item>> queue = new LinkedBlockingQueue<>();
                requests.add(queue);
                THREADS.execute(() -> {
                    try {
                        for (Item held = null; ; ) held = keep(held, queue, held == null ? 0 : held.id & 15);
                    } catch (InterruptedException finished) {
                    }
                });
            }
        }

        Item keep(Item held, BlockingQueue<Optional<Item>> queue, int depth) throws InterruptedException {
            Item next = await(queue, depth);
            replies.add(Optional.ofNullable(held));
            return next;
        }

        static Item await(BlockingQueue<Optional<Item>> queue, int depth) throws InterruptedException {
            if (depth == 0) return queue.take().orElse(null);
            int[] local = numbers(depth, 3);
            Item next = await(queue, depth - 1);
            checkNumbers(local, depth);
            return next;
        }

        Item swap(int slot, Item item) throws InterruptedException {
            requests.get(slot).add(Optional.ofNullable(item));
            return replies.take().orElse(null);
        }
    }

    /** Is dropped with an item, which its finalizer brings back to life. */
    static final class Will {
        static final AtomicInteger unread = new AtomicInteger();
        static final Queue<Will> read = new ConcurrentLinkedQueue<>();
        final Item item;
        final long signature;

        Will(Item item, long signature) {
            this.item = item;
            this.signature = signature;
            unread.incrementAndGet();
        }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            read.add(this);
            unread.decrementAndGet();
        }

        /** Weak references were cleared before the finalizer ran, and phantom ones were not. */
        Item inherit() {
            item.watchWeakly();
            item.tail.watchWeakly();
            require(item.signature() == signature, "finalized item", signature);
            return item;
        }
    }

    /** Where threads trade items. The model is the sum of the signatures that are here. */
    static final class Market {
        static final AtomicReferenceArray<Item> stalls = new AtomicReferenceArray<>(4096);
        static final AtomicLong sum = new AtomicLong();
        static final Object[] locks = {new Object(), new int[1]};
        static final Item[] guarded = new Item[locks.length];
        static Item counter;

        static synchronized Item swapAtCounter(Item item) {
            Item old = counter;
            counter = item;
            return old;
        }

        static Item swap(int stall, Item item) {
            if (stall >= 64) return stalls.getAndSet(stall, item);
            if (stall >= 32) return swapAtCounter(item);
            synchronized (locks[stall % locks.length]) {
                Item old = guarded[stall % locks.length];
                sink = new byte[2000];
                guarded[stall % locks.length] = item;
                return old;
            }
        }

        static boolean closesEven() {
            for (int stall = 0; stall < stalls.length(); stall++) {
                Item item = swap(stall, null);
                if (item != null) sum.addAndGet(-item.signature());
            }
            return sum.get() == 0;
        }
    }

    static volatile Object sink;

    static final class Worker {
        static final int LARGE_LENGTH = 270_000;
        final SplittableRandom random;
        final int idStep;
        final Shelf fields, small, large, cache, statics, stacks;
        int lastId;
        int[] largeNumbers = numbers(0, LARGE_LENGTH);
        Item hand;
        long inHand;

        Worker(SplittableRandom random, int index, int threads, int items) throws Throwable {
            this.random = random;
            lastId = index;
            idStep = threads;
            fields = new Fields(items / 3, random);
            small = new Elements(items / 3 / 12, 12, 1, random);
            large = new Elements(1, items / 3, 2 + LARGE_LENGTH / (items / 3), random);
            cache = new Cache(items / 32, random);
            statics = new Statics(16, random);
            stacks = new Stacks(8, random);
        }

        void takeNew() {
            inHand = (long) (lastId += idStep) << 32 | (lastId += idStep) & 0xFFFFFFFFL;
            hand = Item.of(inHand);
        }

        void take(Item item) {
            hand = item;
            inHand = item.signature();
        }

        void swap(Shelf shelf, int slot) throws Throwable {
            long expected = shelf.model[slot];
            hand = shelf.swap(slot, hand);
            shelf.model[slot] = inHand;
            inHand = expected;
            if (expected != 0) require(hand.signature() == expected, "place", expected);
        }

        Shelf anyShelf() {
            int choice = random.nextInt(1024);
            if (choice < 64) return choice < 2 ? stacks : choice < 24 ? statics : cache;
            return choice < 384 ? fields : choice < 704 ? small : large;
        }

        void exchangeTails() throws Throwable {
            Item first = hand;
            int slot = random.nextInt(fields.model.length);
            swap(fields, slot);
            Item tail = first.tail;
            first.tail = hand.tail;
            hand.tail = tail;
            fields.model[slot] = first.signature();
            take(hand);
        }

        void trade() {
            Market.sum.addAndGet(inHand);
            Item bought = Market.swap(random.nextInt(Market.stalls.length()), hand);
            if (bought == null) {
                takeNew();
            } else {
                take(bought);
                Market.sum.addAndGet(-inHand);
            }
        }

        void bequeath() {
            new Will(hand, inHand);
            Will will = Will.read.poll();
            if (will == null) takeNew(); else take(will.inherit());
        }

        /** zlib works on the arrays in place, in JNI critical sections. */
        void compress() throws DataFormatException {
            byte[] text = new byte[4000], packed = new byte[5000], again = new byte[text.length];
            for (int i = 0; i < text.length; i++) text[i] = (byte) (hand.id * i >> 8);
            Deflater deflater = new Deflater(1);
            deflater.setInput(text);
            deflater.finish();
            Inflater inflater = new Inflater();
            inflater.setInput(packed, 0, deflater.deflate(packed));
            inflater.inflate(again);
            deflater.end();
            inflater.end();
            require(Arrays.equals(text, again), "compressed text", hand.id);
        }

        void makeLargeNumbers() {
            int[] made = new int[LARGE_LENGTH + random.nextInt(LARGE_LENGTH / 4)];
            for (int i = 0; i < made.length; i++) {
                require(made[i] == 0, "new array", i);
                made[i] = hand.id + i;
            }
            if (random.nextInt(4) != 0) return;
            checkNumbers(largeNumbers, largeNumbers[0]);
            largeNumbers = made;
        }

        void step() throws Throwable {
            int choice = random.nextInt(10_000);
            if (choice < 1) makeLargeNumbers();
            else if (choice < 3) compress();
            else if (choice < 30) bequeath();
            else if (choice < 300) trade();
            else if (choice < 800) exchangeTails();
            else if (choice < 5000) takeNew();
            else if (choice < 5300) {
                synchronized (hand) {
                    sink = new byte[3000];
                    require(Thread.holdsLock(hand), "lock", inHand);
                }
            }
            Shelf shelf = anyShelf();
            if (choice >= 9800) shelf.rearrange(random.nextInt(shelf.model.length));
            swap(shelf, random.nextInt(shelf.model.length));
        }

        void run(long steps) throws Throwable {
            List<Shelf> shelves = List.of(fields, small, large, cache, statics, stacks);
            for (Shelf shelf : shelves) {
                for (int slot = 0; slot < shelf.model.length; slot++) {
                    takeNew();
                    swap(shelf, slot);
                }
            }
            takeNew();
            for (long i = 0; i < steps; i++) step();
            for (Shelf shelf : shelves) {
                for (int slot = 0; slot < shelf.model.length; slot++) swap(shelf, slot);
            }
            checkNumbers(largeNumbers, largeNumbers[0]);
        }
    }

    static boolean allIsGone() {
        if (Will.unread.get() != 0) return false;
        for (Will will; (will = Will.read.poll()) != null; ) will.inherit();
        for (int i = 0; i < Item.watches.length(); i++) {
            if (Item.watches.get(i) != null && !Item.watches.get(i).reference.refersTo(null)) return false;
        }
        return Item.weakIds.isEmpty() && GuestLoader.all.stream().allMatch(loader -> loader.refersTo(null));
    }

    public static void main(String[] args) throws Exception {
        long[] settings = {1, 150_000, 16, 3};
        for (int i = 0; i < args.length; i++) settings[i] = Long.parseLong(args[i]);
        int threads = (int) settings[3], items = (int) ((settings[2] << 20) / Item.AVERAGE_BYTES / threads);
        try (InputStream in = GraphsAgainstAModel.class.getResourceAsStream("GraphsAgainstAModel$Guest.class")) {
            GuestLoader.bytes = in.readAllBytes();
        }
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace(System.out);
            Runtime.getRuntime().halt(1);
        });

        SplittableRandom seeds = new SplittableRandom(settings[0]);
        List<Thread> workers = new ArrayList<>();
        for (int i = 0; i < threads; i++) {
            int index = i;
            SplittableRandom random = seeds.split();
            workers.add(new Thread(() -> {
                try {
                    new Worker(random, index, threads, items).run(settings[1]);
                } catch (Throwable failure) {
                    throw new AssertionError("seed " + settings[0], failure);
                }
            }));
        }
        workers.forEach(Thread::start);
        for (Thread worker : workers) worker.join();
        System.out.println("every item was where the model has it");
        System.out.println("no traded item was lost: " + Market.closesEven());

        Stacks.THREADS.shutdownNow();
        Stacks.THREADS.awaitTermination(1, TimeUnit.MINUTES);
        for (int round = 0; round < 500 && !allIsGone(); round++) {
            System.gc();
            Thread.sleep(10);
        }
        System.out.println("what was dropped is finalized, cleared and unloaded: " + allIsGone());
    }
}
