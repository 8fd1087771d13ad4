import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;

/** Hand-written lazy iterators, stacked over four kinds of collection. */
public class IteratorChains implements Harness.Benchmark {
    record Mapped<A, B>(Iterator<A> source, Function<A, B> function) implements Iterator<B> {
        @Override public boolean hasNext() { return source.hasNext(); }
        @Override public B next() { return function.apply(source.next()); }
    }

    static final class Filtered<T> implements Iterator<T> {
        private final Iterator<T> source;
        private final Predicate<T> test;
        private T ready;

        Filtered(Iterator<T> source, Predicate<T> test) {
            this.source = source;
            this.test = test;
        }

        @Override public boolean hasNext() {
            while (ready == null && source.hasNext()) {
                T candidate = source.next();
                if (test.test(candidate)) ready = candidate;
            }
            return ready != null;
        }

        @Override public T next() {
            T result = ready;
            ready = null;
            return result;
        }
    }

    private final List<Iterable<Integer>> collections;

    public IteratorChains() {
        List<Integer> numbers = new ArrayList<>();
        for (int i = 0; i < 5_000; i++) numbers.add(i * 7919 % 100_003);
        collections = List.of(numbers, new LinkedList<>(numbers), new ArrayDeque<>(numbers), new TreeSet<>(numbers));
    }

    @Override public long run() {
        long checksum = 0;
        for (int round = 1; round <= 60; round++) {
            int factor = round;
            for (Iterable<Integer> numbers : collections) {
                Iterator<Integer> scaled = new Mapped<>(new Filtered<>(numbers.iterator(), n -> n % 8 != 0), n -> n * factor);
                Iterator<Long> squares = new Mapped<>(new Filtered<>(scaled, n -> n > 1000), n -> (long) n * n);
                while (squares.hasNext()) checksum = checksum * 3 + squares.next();
            }
        }
        return checksum;
    }
}
