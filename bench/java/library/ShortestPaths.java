import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;

/** Dijkstra's search as it is usually written: named nodes, hash maps, and a priority queue with a comparator. */
public class ShortestPaths implements Harness.Benchmark {
    record Edge(String to, int length) {}
    record Visit(String node, long distance) {}

    private final Map<String, List<Edge>> roads = new HashMap<>();

    public ShortestPaths() {
        Random random = new Random(11);
        for (int i = 0; i < 40_000; i++) {
            roads.computeIfAbsent("town" + i % 8_000, unused -> new ArrayList<>())
                .add(new Edge("town" + random.nextInt(8_000), 1 + random.nextInt(100)));
        }
    }

    private long totalDistanceFrom(String start) {
        Map<String, Long> settled = new HashMap<>();
        PriorityQueue<Visit> queue = new PriorityQueue<>(Comparator.comparingLong(Visit::distance));
        queue.add(new Visit(start, 0));
        while (!queue.isEmpty()) {
            Visit visit = queue.poll();
            if (settled.putIfAbsent(visit.node(), visit.distance()) != null) continue;
            for (Edge edge : roads.get(visit.node())) {
                if (!settled.containsKey(edge.to())) queue.add(new Visit(edge.to(), visit.distance() + edge.length()));
            }
        }
        return settled.values().stream().mapToLong(Long::longValue).sum();
    }

    @Override public long run() {
        long checksum = 0;
        for (int i = 0; i < 6; i++) checksum = checksum * 31 + totalDistanceFrom("town" + i);
        return checksum;
    }
}
