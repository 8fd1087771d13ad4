import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Matches buy and sell orders: records as keys, sorted maps, queues, and sealed types tested with instanceof. */
public class OrderBook implements Harness.Benchmark {
    sealed interface Order {
        int trader();
    }
    record Buy(int trader, int price) implements Order {}
    record Sell(int trader, int price) implements Order {}
    record Pair(int buyer, int seller) {}

    static final class Side {
        final TreeMap<Integer, ArrayDeque<Order>> levels;

        Side(Comparator<Integer> bestFirst) {
            levels = new TreeMap<>(bestFirst);
        }

        void add(int price, Order order) {
            levels.computeIfAbsent(price, unused -> new ArrayDeque<>()).add(order);
        }

        Order takeAtOrBetter(int price) {
            Map.Entry<Integer, ArrayDeque<Order>> best = levels.firstEntry();
            if (best == null || levels.comparator().compare(best.getKey(), price) > 0) return null;
            Order order = best.getValue().poll();
            if (best.getValue().isEmpty()) levels.remove(best.getKey());
            return order;
        }
    }

    @Override public long run() {
        Side bids = new Side(Comparator.reverseOrder()), asks = new Side(Comparator.naturalOrder());
        Map<Pair, Integer> trades = new HashMap<>();
        int random = 1;
        for (int i = 0; i < 300_000; i++) {
            random = random * 1_664_525 + 1_013_904_223;
            int trader = random >>> 8 & 31, price = 1000 + (random >>> 16 & 63);
            Order order = random < 0 ? new Buy(trader, price) : new Sell(trader, price);
            if (order instanceof Buy buy) {
                Order match = asks.takeAtOrBetter(buy.price());
                if (match == null) bids.add(price, buy); else trades.merge(new Pair(trader, match.trader()), 1, Integer::sum);
            } else if (order instanceof Sell sell) {
                Order match = bids.takeAtOrBetter(sell.price());
                if (match == null) asks.add(price, sell); else trades.merge(new Pair(match.trader(), trader), 1, Integer::sum);
            }
        }
        long checksum = 0;
        for (var trade : trades.entrySet()) checksum += (long) trade.getValue() * (trade.getKey().buyer() * 37 + trade.getKey().seller());
        return checksum;
    }
}
