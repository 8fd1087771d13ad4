package jmh;

import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;

/** For JMH: a call with two receivers in turn, and three cases whose allocation shows what the compiler was told. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(java.util.concurrent.TimeUnit.NANOSECONDS)
public class Calls {
    abstract static class Animal { abstract int legs(); }
    static class Dog extends Animal { int legs() { return 4; } }
    static class Hen extends Animal { int legs() { return 2; } }
    record Pair(long left, long right) {}

    final Animal[] animals = new Animal[1024];
    long seed = 1;

    public Calls() { java.util.Arrays.setAll(animals, i -> i % 2 == 0 ? new Dog() : new Hen()); }

    @Benchmark
    @OperationsPerInvocation(1024)
    public void legs(Blackhole hole) {
        for (Animal animal : animals) hole.consume(animal.legs());
    }

    @CompilerControl(CompilerControl.Mode.INLINE)
    static long sumInline(Pair pair) { return pair.left() + pair.right(); }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static long sumApart(Pair pair) { return pair.left() + pair.right(); }

    @Benchmark
    public long pairInlined() { return sumInline(new Pair(seed, 2)); }

    @Benchmark
    public long pairPassed() { return sumApart(new Pair(seed, 2)); }

    @Benchmark
    public void pairConsumed(Blackhole hole) { hole.consume(new Pair(seed, 2)); }
}
