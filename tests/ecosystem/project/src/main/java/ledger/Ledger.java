package ledger;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

public class Ledger {
    public record Entry(String account, BigDecimal amount) {}

    private final List<Entry> entries = new CopyOnWriteArrayList<>();

    public void transfer(String from, String to, String amount) {
        BigDecimal sum = new BigDecimal(amount);
        if (sum.signum() <= 0) throw new IllegalArgumentException("not positive: " + amount);
        entries.addAll(List.of(new Entry(from, sum.negate()), new Entry(to, sum)));
    }

    public Map<String, BigDecimal> balances() {
        return entries.stream().collect(Collectors.toMap(Entry::account, Entry::amount, BigDecimal::add, TreeMap::new));
    }
}
