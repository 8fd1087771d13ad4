// Times the full compile of a method with loops, array accesses and inlined calls, at several sizes.
#include <benchmark/benchmark.h>

#include "jit/jit.h"
#include "runtime/base/clock.h"
#include "runtime/base/fatal.h"
#include "tests/support/vm.h"
#include "tools/launcher/fault_report.h"
#include "vm/objects/threads.h"
#include "vm/upward.h"

namespace demi::bench {
namespace {

std::string source_with_loops(int64_t loops) {
  std::string source = R"(class Main {
    interface Step { int apply(int x); }
    static class Add implements Step { public int apply(int x) { return x + 3; } }
    static class Mix implements Step { public int apply(int x) { return x ^ x >>> 5; } }
    static Step[] steps = {new Add(), new Mix()};
    static int[] data = new int[8];
    static int work(int x) {)";
  for (int64_t i = 0; i < loops; ++i) {
    source += "for (int i = 0; i < data.length; i++) { x = steps[i & 1].apply(x + data[i]); if (i > 3) data[i] = x * " +
              std::to_string(i) + "; }\n";
  }
  return source + "return x; } }";
}

void compile_method(benchmark::State& state) {
  Thread& thread = test::booted_vm();
  std::string source = source_with_loops(state.range(0));
  size_t bytes = 0;
  while (state.KeepRunning()) {
    // A method is compiled only once, so each iteration loads and profiles a new copy.
    Method& work = *test::load_java(source).declared_method("work", "(I)I");
    for (int32_t i = 0; i < 20; ++i) call_java(thread, work, i);
    int64_t start = monotonic_ns();
    DEMI_CHECK(jit::compile_now(thread, work));
    state.SetIterationTime(static_cast<double>(monotonic_ns() - start) / kNanosPerSecond);
    bytes = work.bytecode.size();
  }
  state.counters["bytecode_bytes"] = static_cast<double>(bytes);
  state.SetBytesProcessed(static_cast<int64_t>(bytes) * state.iterations());
}
BENCHMARK(compile_method)->Arg(1)->Arg(10)->Arg(100)->UseManualTime()->Unit(benchmark::kMicrosecond)->Iterations(20);

}  // namespace
}  // namespace demi::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  demi::jit::Options options;
  options.threshold = 1'000'000;
  options.only_tier = demi::jit::Tier::kFull;
  demi::install_fault_handlers();
  demi::jit::start_jit(options);
  benchmark::RunSpecifiedBenchmarks();
  std::fflush(nullptr);
  demi::halt_vm(demi::test::booted_vm(), 0);
}
