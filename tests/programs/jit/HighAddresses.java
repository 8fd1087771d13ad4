// vm: -Xmx2500m
import java.util.Arrays;
import java.util.concurrent.ConcurrentHashMap;

/** Hot code works on objects that lie behind more than a gigabyte of others, where an address no longer fits a signed int. */
public class HighAddresses {
    record Link(Link next, int value) { }

    static Object ballast, garbage;

    public static void main(String[] args) {
        // AddressSanitizer takes the addresses above 2 GiB, so that build can only put the objects high in a smaller heap.
        ballast = new byte[(int) Math.min(1100 << 20, Runtime.getRuntime().maxMemory() * 3 / 4)];
        Link[] chains = new Link[100];
        ConcurrentHashMap<Integer, Link> map = new ConcurrentHashMap<>();
        for (int i = 0; i < 2000; i++) map.put(i, chains[i % 100] = new Link(chains[i % 100], i));
        long sum = 0;
        for (int round = 0; round < 400; round++) {
            garbage = new byte[100_000];
            for (Link chain : Arrays.copyOf(chains, 50)) {
                for (Link link = chain; link != null; link = link.next) {
                    synchronized (link) {
                        if (map.get(link.value) == link) sum += link.value;
                    }
                }
            }
            chains[round % 100] = new Link(chains[round % 100], round);
        }
        System.out.println(sum);
    }
}
