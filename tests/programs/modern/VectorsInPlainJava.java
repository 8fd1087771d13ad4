// vm: --add-modules jdk.incubator.vector
// javac: --add-modules jdk.incubator.vector
import java.util.Arrays;
import jdk.incubator.vector.*;

/** The Vector API, with answers that do not depend on the preferred shape. */
public class VectorsInPlainJava {
    static int dot(int[] a, int[] b) {
        VectorSpecies<Integer> species = IntVector.SPECIES_PREFERRED;
        IntVector sum = IntVector.zero(species);
        for (int i = 0; i < a.length; i += species.length()) {
            VectorMask<Integer> mask = species.indexInRange(i, a.length);
            sum = sum.add(IntVector.fromArray(species, a, i, mask).mul(IntVector.fromArray(species, b, i, mask)));
        }
        return sum.reduceLanes(VectorOperators.ADD);
    }

    public static void main(String[] args) {
        int[] a = new int[37];
        Arrays.setAll(a, i -> i * i - 50);
        long total = 0;
        for (int i = 0; i < 3000; i++) total += dot(a, a);
        System.out.println(total);
        FloatVector floats = FloatVector.fromArray(FloatVector.SPECIES_128, new float[] {4, -9, 16, 0.25f}, 0);
        System.out.println(floats.abs().sqrt() + " " + floats.lt(1) + " " + floats.blend(0, floats.lt(1)).fma(2, 1));
        System.out.println(floats.rearrange(VectorShuffle.fromValues(FloatVector.SPECIES_128, 3, 2, 1, 0)).convert(VectorOperators.F2I, 0));
        System.out.println(Math.round(1000 * DoubleVector.broadcast(DoubleVector.SPECIES_256, 1).lanewise(VectorOperators.SIN).lane(3)));
        System.out.println(ByteVector.broadcast(ByteVector.SPECIES_64, (byte) 100).addIndex(9).reinterpretAsShorts());
    }
}
