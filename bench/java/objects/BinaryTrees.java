/** Many short-lived trees beside one that lives long: allocation, recursion and the collector. */
public class BinaryTrees implements Harness.Benchmark {
    record Node(Node left, Node right) {
        static Node ofDepth(int depth) {
            return depth == 0 ? new Node(null, null) : new Node(ofDepth(depth - 1), ofDepth(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    @Override public long run() {
        Node lasting = Node.ofDepth(16);
        long checksum = 0;
        for (int depth = 4; depth <= 16; depth += 4) {
            for (int i = 0; i < 1 << (19 - depth); i++) checksum += Node.ofDepth(depth).size();
        }
        return checksum * 31 + lasting.size();
    }
}
