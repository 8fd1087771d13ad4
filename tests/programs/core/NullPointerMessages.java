import java.util.List;
import java.util.function.Supplier;

/** The message of a NullPointerException names the failed action and the expression that was null. */
public class NullPointerMessages {
    static class Node { Node next; long weight; int[] numbers; Node[] children = new Node[2]; Node self() { return next; } }

    static Node root;
    static int[][][][][][][] deep = new int[1][1][1][1][1][1][];
    Node field;

    static void show(Runnable action) {
        try {
            action.run();
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    static Node none(String text, Object[] rest, StringBuilder builder, long count) { return null; }
    static int parameter(long first, Node second) { return second.numbers.length; }
    static void reassigned(Node node) { node = node.next; node.weight = 1; }
    static void inLoop(Node node) { for (int i = 0; i < 3; i++) node = node.next; }
    static void afterHandler(Node node) {
        try {
            node = node.next.next;
        } catch (NullPointerException e) {
            node.next.weight++;
        }
    }
    void own() { field.weight++; }

    public static void main(String[] args) {
        Node node = new Node();
        int[] index = {1};
        show(() -> root.next = null);
        show(() -> node.next.next.weight = 2);
        show(() -> node.numbers[0]++);
        show(() -> node.numbers[0] = 1);
        show(() -> node.children[index[0]].self());
        show(() -> node.children[args.length + 1].self());
        show(() -> node.self().self());
        show(() -> node.self().children.clone());
        show(() -> none("", null, null, 0).toString());
        show(() -> deep[0][0][0][0][0][0][0] = 1);
        show(() -> (args.length == 0 ? node.next : root).self());
        show(() -> ((String) (Object) root).length());
        show(() -> ((StringBuilder) null).append("x"));
        show(() -> ((List<String>) null).add(0, "x"));
        show(() -> { synchronized (root) { index[0]++; } });
        show(() -> { throw null; });
        show(() -> { boolean[] flags = null; flags[0] = true; });
        show(() -> { double[] values = null; values[0] += 1; });
        show(() -> { Object[] objects = null; objects[0] = ""; });
        show(() -> { Integer boxed = null; index[0] = boxed; });
        show(() -> { Supplier<Long> supplier = () -> null; index[0] += supplier.get(); });
        show(() -> parameter(1, null));
        show(() -> parameter(1, node));
        show(() -> reassigned(node));
        show(() -> inLoop(node));
        show(() -> afterHandler(node));
        show(new NullPointerMessages()::own);
        show(() -> { throw new NullPointerException(); });
        show(() -> { java.util.function.Function<String, Integer> length = String::length; length.apply(null); });
        show(() -> System.arraycopy(null, 0, index, 0, 0));
    }
}
