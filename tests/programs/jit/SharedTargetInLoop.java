/** Two classes share one method test. The inlined method's loads must stay under it, though its receiver is invariant. */
public class SharedTargetInLoop {
    abstract static class Shape {
        abstract int size(int i);
    }

    static class Boxed extends Shape {
        int[] sizes = {1, 2, 3, 4};

        @Override int size(int i) { return sizes[i & 3]; }
    }

    static class Tall extends Boxed { }

    static class Wide extends Boxed { }

    /** Its number lies where the others have a reference. */
    static class Plain extends Shape {
        int number = 0x10001;

        @Override int size(int i) { return number + i; }
    }

    static long total(Shape shape) {
        long sum = 0;
        for (int i = 0; i < 40; i++) sum += shape.size(i);
        return sum;
    }

    public static void main(String[] args) {
        Shape[] shapes = new Shape[40];
        for (int i = 0; i < shapes.length; i++) shapes[i] = i == 3 ? new Plain() : i % 2 == 0 ? new Tall() : new Wide();
        long sum = 0;
        for (int round = 0; round < 4000; round++) sum += total(shapes[round % shapes.length]);
        System.out.println(sum);
    }
}
