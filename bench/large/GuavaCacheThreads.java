import com.google.common.cache.*;
import com.google.common.collect.*;
import com.google.common.hash.Hashing;
import java.util.*;
import java.util.concurrent.*;

/** Four threads share a bounded Guava cache and a concurrent multiset. */
public class GuavaCacheThreads implements Harness.Benchmark {
    @Override public long run() {
        LoadingCache<Integer, ImmutableList<String>> cache = CacheBuilder.newBuilder().maximumSize(20_000)
            .build(CacheLoader.from(key -> ImmutableList.of("k" + key, Hashing.murmur3_128().hashInt(key).toString())));
        Multiset<String> prefixes = ConcurrentHashMultiset.create();
        ExecutorService pool = Executors.newFixedThreadPool(4);
        List<CompletableFuture<Long>> parts = new ArrayList<>();
        for (int t = 0; t < 4; t++) {
            Random random = new Random(t);
            parts.add(CompletableFuture.supplyAsync(() -> {
                long sum = 0;
                for (int i = 0; i < 200_000; i++) {
                    List<String> value = cache.getUnchecked(random.nextInt(random.nextInt(60_000) + 1));
                    prefixes.add(value.get(1).substring(0, 2));
                    sum += value.get(0).length();
                }
                return sum;
            }, pool));
        }
        long sum = parts.stream().mapToLong(CompletableFuture::join).sum();
        pool.shutdown();
        return sum + prefixes.count("7f");
    }
}
