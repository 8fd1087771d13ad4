// Times the VM's own compiled call sites, without inlining, in turn with hand-placed code of the same shape. The
// counters are nanoseconds a call, loop included, in the fastest pass of each.
#include <benchmark/benchmark.h>

#include <algorithm>

#include "bench/hand_placed.h"
#include "jit/jit.h"
#include "runtime/base/clock.h"
#include "runtime/base/fatal.h"
#include "tests/support/vm.h"
#include "tools/launcher/fault_report.h"
#include "vm/linker/finding.h"
#include "vm/objects/threads.h"
#include "vm/upward.h"

namespace demi::bench {
namespace {

struct Site {
  const char* name;
  const char* strategy;
  const char* loop;
  // While the receivers fit the cache, and after.
  Shape shape;
  int most_cached;
  Shape overflow_shape;
};

constexpr Site kSites[] = {
    {"direct", "vtable", "directLoop", Shape::kDirect, 1, Shape::kDirect},
    {"vtable", "vtable", "virtualLoop", Shape::kVtable, 0, Shape::kVtable},
    {"interface", "vtable", "interfaceLoop", Shape::kInterfaceTable, 0, Shape::kInterfaceTable},
    {"mono", "mono", "virtualLoop", Shape::kCacheStub, 1, Shape::kVtable},
    {"poly", "poly", "virtualLoop", Shape::kCacheStub, jit::kMaxCacheSize, Shape::kVtable},
};

const std::string& loop_source() {
  static const std::string source = host::read_file(test::source_path("tools/lab/DispatchLoop.java"));
  return source;
}

// A process has one set of options, so each strategy gets a copy of the loops in a file of its own name.
std::string file_of(const Site& site) { return std::string(site.strategy) + ".java"; }

jit::Options jit_options() {
  jit::Options options;
  options.cache_size = jit::kMaxCacheSize;
  options.devirtualize = jit::Devirtualize::kFinal;
  options.inlining = false;
  options.threshold = 200;
  options.only_tier = jit::Tier::kFull;
  options.synchronous = true;
  for (const Site& site : kSites) {
    options.dispatch_at.push_back({file_of(site), test::line_of(loop_source(), site.loop) + 1, site.strategy});
  }
  return options;
}

Method& method_named(Class& klass, std::string_view name) {
  return *std::ranges::find(klass.methods, name, &Method::name);
}

// The classes are named R1 to R16, for what they add.
std::vector<int> steps_of(Array* receivers) {
  std::vector<int> steps;
  for (int32_t i = 0; i < receivers->length; ++i) {
    std::string_view name = receivers->get(i)->klass->name;
    steps.push_back(std::stoi(std::string(name.substr(name.rfind('R') + 1))));
  }
  return steps;
}

void time_site(benchmark::State& state, const Site& site, int classes, char order) {
  Thread& thread = test::booted_vm();
  Class& loops =
      *load_class(thread, test::folder_loader(test::compile_java(loop_source(), file_of(site))), "DispatchLoop");
  DEMI_CHECK(initialize_class(thread, loops));
  HandleScope scope(thread);
  Handle receivers =
      scope.keep(call_java(thread, method_named(loops, "arrange"), classes, int32_t{order}, int64_t{1}).as_ref);
  Handle harness =
      scope.keep(call_java(thread, method_named(loops, "builtIn"), int32_t{site.loop[0]}, receivers).as_ref);
  int32_t checksum = call_java(thread, method_named(loops, "warmUp"), harness).as_int;
  Method& loop = method_named(loops, site.loop);
  DEMI_CHECK(loop.compiled != nullptr);
  HandPlacedLoop by_hand(classes <= site.most_cached ? site.shape : site.overflow_shape, classes,
                         steps_of(receivers.array()));

  auto time_pass = [&](auto pass) {
    int64_t start = monotonic_ns();
    DEMI_CHECK(pass() == checksum);
    return static_cast<double>(monotonic_ns() - start);
  };
  double vm_ns = 1e18, hand_ns = 1e18, calls = receivers.array()->length;
  while (state.KeepRunning()) {
    double elapsed = time_pass([&] { return call_java(thread, loop, receivers, 0).as_int; });
    state.SetIterationTime(elapsed / kNanosPerSecond);
    vm_ns = std::min(vm_ns, elapsed / calls);
    hand_ns = std::min(hand_ns, time_pass([&] { return by_hand.run(0); }) / calls);
  }
  state.counters = {{"demi", vm_ns}, {"by_hand", hand_ns}, {"ratio", vm_ns / hand_ns}};
}

void add(const Site& site, int classes, const std::string& order) {
  std::string name = site.name + ("/" + std::to_string(classes)) + "/" + order;
  benchmark::RegisterBenchmark(name.c_str(), time_site, site, classes, order[0])
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond)
      ->Iterations(100);
}

}  // namespace
}  // namespace demi::bench

int main(int argc, char** argv) {
  using namespace demi::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  demi::install_fault_handlers();
  demi::jit::start_jit(jit_options());
  for (const Site& site : kSites) {
    add(site, 1, "cyclic");
    if (site.shape == Shape::kDirect) continue;
    for (const char* order : {"cyclic", "random"}) {
      for (int classes : {2, 8}) add(site, classes, order);
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  std::fflush(nullptr);
  demi::halt_vm(demi::test::booted_vm(), 0);
}
