/** A call through an interface that only inherits the method fails for a class that has kept just the parent. */
public class Main {
    static int viaParent(Parent p) { return p.run(); }
    static int viaChild(Child c) { return c.run(); }

    public static void main(String[] args) {
        Child healthy = new Healthy(), defector = new Defector();
        for (int round = 0; round < 2; round++) {
            int sum = 0;
            for (int i = 0; i < 20_000; i++) sum += viaParent(defector) + viaParent(healthy) + viaChild(healthy);
            System.out.println(sum);
            try {
                System.out.println(viaChild(defector));
            } catch (IncompatibleClassChangeError e) {
                System.out.println(e.getClass().getName());
            }
        }
    }
}

interface Parent { int run(); }
interface Child extends Parent {}
class Healthy implements Child { public int run() { return 1; } }
class Defector implements Child { public int run() { return 2; } }
