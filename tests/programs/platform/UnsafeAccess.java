import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import sun.misc.Unsafe;

/** Unsafe reaches fields, statics, elements and raw memory, and the collector sees the references that it stores. */
public class UnsafeAccess {
    static class Target {
        static Object shared;
        boolean flag;
        byte small;
        char letter;
        short medium;
        float ratio;
        double precise;
        long count = 99;
        Object link;
    }

    static Object garbage;

    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        interface Offsets { long of(String name) throws Exception; }
        Offsets offset = name -> unsafe.objectFieldOffset(Target.class.getDeclaredField(name));

        Target target = (Target) unsafe.allocateInstance(Target.class);
        System.out.println("no constructor ran: " + target.count);
        unsafe.putBoolean(target, offset.of("flag"), true);
        unsafe.putByteVolatile(target, offset.of("small"), (byte) -2);
        unsafe.putChar(target, offset.of("letter"), '\uffee');
        unsafe.putShort(target, offset.of("medium"), (short) -3);
        unsafe.putFloatVolatile(target, offset.of("ratio"), 0.5f);
        unsafe.putDouble(target, offset.of("precise"), -0.25);
        System.out.println(target.flag + " " + target.small + " " + (int) target.letter + " " + target.medium + " "
                + target.ratio + " " + target.precise);
        System.out.println(unsafe.getByte(target, offset.of("small")) + " " + (int) unsafe.getChar(target, offset.of("letter"))
                + " " + unsafe.getShortVolatile(target, offset.of("medium")) + " " + unsafe.getFloat(target, offset.of("ratio")));
        System.out.println(unsafe.compareAndSwapLong(target, offset.of("count"), 1, 2) + " "
                + unsafe.getAndAddLong(target, offset.of("count"), 1L << 40) + " " + target.count);

        System.gc();
        Field shared = Target.class.getDeclaredField("shared");
        unsafe.compareAndSwapObject(target, offset.of("link"), null, new StringBuilder("young"));
        unsafe.putObject(unsafe.staticFieldBase(shared), unsafe.staticFieldOffset(shared), new StringBuilder("static"));
        for (int i = 0; i < 2000; i++) garbage = new byte[20_000];
        System.out.println(target.link + " " + Target.shared);

        long memory = unsafe.reallocateMemory(unsafe.allocateMemory(4), 16);
        unsafe.setMemory(memory, 16, (byte) 1);
        unsafe.putShort(memory + 3, (short) 0x0302);
        byte[] copy = new byte[6];
        unsafe.copyMemory(null, memory, copy, Unsafe.ARRAY_BYTE_BASE_OFFSET, copy.length);
        unsafe.freeMemory(memory);
        System.out.println(Arrays.toString(copy));

        ByteBuffer buffer = ByteBuffer.allocateDirect(40).order(ByteOrder.BIG_ENDIAN);
        buffer.asIntBuffer().put(new int[] {1, 2, 3, 4, 5, 6, 7, 8, 9, 0x01020304});
        System.out.println("swapped in bulk: " + buffer.get(36) + buffer.get(39));

        try {
            unsafe.allocateInstance(Runnable.class);
        } catch (InstantiationException e) {
            System.out.println(e);
        }
    }
}
