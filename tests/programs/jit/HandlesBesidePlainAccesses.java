import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** What is written through a VarHandle or a buffer is seen by ordinary code, and the other way round. */
public class HandlesBesidePlainAccesses {
    static class Base {
        int count;
        Object held;
    }

    static final class Derived extends Base {
        float ratio;
        boolean flag;
    }

    static long total;

    static final VarHandle COUNT = find(Base.class, "count");
    static final VarHandle HELD = find(Base.class, "held");
    static final VarHandle RATIO = find(Derived.class, "ratio");
    static final VarHandle FLAG = find(Derived.class, "flag");
    static final VarHandle TOTAL = find(HandlesBesidePlainAccesses.class, "total");
    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);
    static final VarHandle VIEW = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    static final VarHandle BUFFER_VIEW = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

    static VarHandle find(Class<?> holder, String name) {
        try {
            return MethodHandles.lookup().unreflectVarHandle(holder.getDeclaredField(name));
        } catch (ReflectiveOperationException error) {
            throw new AssertionError(error);
        }
    }

    static long fields(Derived one, Base other) {
        long sum = 0;
        for (int i = 0; i < 5; i++) {
            COUNT.set(one, other.count + i);
            sum += other.count++;
            RATIO.set(one, (float) (int) COUNT.get(other));
            FLAG.set(one, !one.flag);
            TOTAL.set(total + (long) one.ratio);
            sum += total++ + (long) TOTAL.get() + (one.flag ? 1 : 0);
        }
        return sum;
    }

    static Base escaped;

    static long local(int i) {
        Derived fresh = new Derived();
        COUNT.setRelease(fresh, i);
        HELD.setVolatile(fresh, "text");
        fresh.count += (int) COUNT.getAcquire(fresh);
        if (i == 4900) escaped = fresh;
        if (i == 4950) COUNT.getAndAdd(fresh, 5);
        return fresh.count + fresh.held.hashCode() + (escaped == null ? 0 : escaped.count);
    }

    static long arrays(int[] ints, byte[] bytes, byte[] same) {
        long sum = 0;
        for (int i = 0; i < 5; i++) {
            ELEMENT.set(ints, i, ints[2] + 1);
            VIEW.set(bytes, i, ints[2] * 0x01020305 + same[3]);
            same[4]++;
            sum += same[3] + (int) VIEW.get(bytes, 2);
        }
        return sum;
    }

    static long buffers(ByteBuffer buffer, ByteBuffer same) {
        long sum = 0;
        for (int i = 0; i < 5; i++) {
            buffer.putInt(i, same.get(3) * 0x01020305 + i);
            BUFFER_VIEW.set(same, 4, buffer.getShort(3) + 1);
            sum += same.get(3) + buffer.getLong(0) + (int) BUFFER_VIEW.get(buffer, 4);
        }
        return sum;
    }

    static String swapped() {
        ByteBuffer bytes = ByteBuffer.allocateDirect(64);
        bytes.asLongBuffer().put(new long[] {1, -2, 0x0102030405060708L, 4, 5});
        int[] ints = new int[9];
        short[] shorts = new short[13];
        bytes.position(1).asIntBuffer().get(ints);
        bytes.position(11).asShortBuffer().get(shorts);
        return Arrays.toString(ints) + Arrays.toString(shorts);
    }

    public static void main(String[] args) {
        Derived object = new Derived();
        int[] ints = new int[5];
        byte[] bytes = new byte[9];
        ByteBuffer[] buffers = {ByteBuffer.allocateDirect(9), ByteBuffer.allocate(9)};
        long[] sums = new long[4];
        for (int i = 0; i < 5000; i++) {
            ByteBuffer buffer = buffers[i < 4500 ? 0 : i & 1];
            sums[0] = sums[0] * 31 + fields(object, i % 3 == 0 ? new Base() : object);
            sums[1] = sums[1] * 31 + local(i);
            sums[2] = sums[2] * 31 + arrays(ints, bytes, i < 4500 ? bytes.clone() : bytes);
            if (i % 5 == 0) sums[3] = sums[3] * 31 + buffers(buffer, buffer.duplicate());
        }
        System.out.println(Arrays.toString(sums) + swapped());
    }
}
