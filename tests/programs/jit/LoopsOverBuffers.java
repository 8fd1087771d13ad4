import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Arrays;

/** Loops over buffers and views may be done in vectors, however their memory overlaps, down to single bytes. */
public class LoopsOverBuffers {
    static final int SIZE = 1200;
    static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

    static ByteBuffer part(ByteBuffer whole, int from) {
        return whole.slice(from, SIZE - 100).order(ByteOrder.nativeOrder());
    }

    static void floats(FloatBuffer to, FloatBuffer from, int count) {
        for (int i = 0; i < count; i++) to.put(i, i + 0.5f);
        for (int i = 0; i < count; i++) to.put(i, Math.min(from.get(i) > 0 ? 1f : 2f, i));
    }

    static void ints(ByteBuffer to, ByteBuffer from, int count) {
        for (int i = 0; i < count; i++) to.putInt(4 * i, from.getInt(4 * i) * 3 + 1);
    }

    static void downwards(ByteBuffer to, ByteBuffer from, int count) {
        for (int at = 2 * count; at > 0; at -= 2) to.putShort(at, (short) (from.getShort(at) + at));
    }

    static int widths(ByteBuffer to, ByteBuffer from, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) to.putInt(4 * i, from.get(i) + i);
        for (int i = 0; i < count; i++) sum += to.get(i);
        return sum;
    }

    static void views(byte[] to, byte[] from, int shift, int count) {
        for (int i = 0; i < count; i++) INTS.set(to, 4 * i + shift, (int) INTS.get(from, 4 * i + 20) + 7);
        for (int i = 0; i < count; i++) INTS.set(to, 4 * i, from[i + shift] + i);
    }

    public static void main(String[] args) {
        byte[] bytes = new byte[SIZE];
        long[] sums = new long[3];
        for (ByteBuffer whole : new ByteBuffer[] {ByteBuffer.allocateDirect(SIZE), ByteBuffer.wrap(bytes)}) {
            for (int round = 0; round < 900; round++) {
                ByteBuffer to = part(whole, round % 90);
                ByteBuffer from = part(whole, 40);
                int count = 200 + round % 37;
                if (whole.isDirect()) floats(to.asFloatBuffer(), from.asFloatBuffer(), count);
                ints(to, from, count);
                downwards(to, from, count);
                sums[0] = sums[0] * 31 + whole.hashCode();
                sums[1] = sums[1] * 31 + widths(to, from, count) + whole.hashCode();
                views(bytes, round % 4 == 0 ? bytes.clone() : bytes, round % 60, count);
                sums[2] = sums[2] * 31 + Arrays.hashCode(bytes);
            }
        }
        System.out.println(Arrays.toString(sums));
    }
}
