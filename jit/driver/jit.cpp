// The JIT's two faces: to the VM, and to the tools.
#include "jit/jit.h"

#include <algorithm>

#include "jit/backend/patching.h"
#include "jit/backend/registers.h"
#include "jit/backend/stubs.h"
#include "jit/dispatch/strategy.h"
#include "jit/driver/compile.h"
#include "jit/driver/tiers.h"
#include "jit/execution/code_cache.h"
#include "jit/execution/deoptimize.h"
#include "jit/execution/perf_map.h"
#include "jit/passes/passes.h"
#include "jit/saved/warm_start.h"
#include "runtime/base/memory_limits.h"
#include "runtime/code/code_memory.h"
#include "runtime/code/entry_points.h"
#include "vm/compiler.h"
#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

const Options* chosen_options = nullptr;

class Jit final : public Compiler, public Tiers {
 public:
  using Tiers::Tiers;

  void submit(Thread& thread, const Request& request) override { jit::submit(thread, request); }
  Code* code_for(const Method& method, int loop_bci) override { return find_code(method, loop_bci); }

  void method_is_hot(Thread& thread, Method& method) override { after_calls(thread, method); }
  CompiledCode* loop_is_hot(Thread& thread, InterpretedFrame& frame) override {
    return after_interpreted_loops(thread, *frame.method, static_cast<int>(frame.bci));
  }

  Value call(Thread& thread, Method& method, Value* arguments) override {
    Registers registers;
    // No larger than it must be, for a recursion may pass through here at every level.
    auto* stack = static_cast<Value*>(__builtin_alloca(method.argument_slots * sizeof(Value)));
    size_t words = 0;
    if (has_slots_in_registers(method)) {
      for (size_t i = 0; i < kIntegerArguments.size(); ++i) registers[kIntegerArguments[i]] = arguments[i].as_int;
      std::fill_n(arguments, kIntegerArguments.size(), Value(0));
    } else {
      for_each_argument(method, [&](Type type, int slot, Location place) {
        Value value = slot_count(type) == 2 ? arguments[slot] : Value(arguments[slot].as_int);
        (place.kind == Location::kRegister ? registers[place.index] : stack[words++]) = value;
        arguments[slot] = 0;
      });
    }
    enter_code(thread, method.entry, registers, {stack, words});
    return registers[result_register(method.result_type)];
  }

  Value enter_loop(Thread& thread, CompiledCode& code, const Value* slots, Object* locked) override {
    Type result = code.method->result_type;
    Registers registers;
    ArgumentPlacer placer;
    registers[placer.next(Type::kLong).index] = reinterpret_cast<int64_t>(slots);
    registers[placer.next(Type::kRef).index] = locked;
    enter_code(thread, code.begin, registers, {});
    return registers[result_register(result)];
  }

  Object* keeper_of(Thread& thread, CompiledCode& code) override {
    return jit::keeper_of(thread, static_cast<Code&>(code));
  }

  Value resume(Thread& thread, std::span<const Value> stack, Registers& registers, std::optional<Value> result,
               Type type) override {
    resume_suspended(thread, stack, registers, result);
    return registers[result_register(type)];
  }

  void class_linked(Thread& thread, Class& klass) override {
    for (Method* method : invalidate_for(thread, klass)) after_invalidation(*method);
  }

  void forget_bytecode_of(std::span<const Class* const> classes) override {
    prepare_for_code();
    invalidate_readers_of(classes);
  }

  Object* reference_in(const StackWalker& activation, std::optional<int> variable) override {
    return jit::reference_in(activation, variable);
  }
  int64_t time_spent_ns() override { return compilation_time_ns(); }
};

template <typename Visit>
void for_each_stub(Visit visit) {
  for (int number = 0; number < static_cast<int>(Stub::kCount); ++number) {
    CodeAddress address = address_of(static_cast<Stub>(number));
    visit(address, address_of(static_cast<Stub>(number + 1)) - address, name_of(static_cast<Stub>(number)));
  }
}

}  // namespace

const Options& options() { return *chosen_options; }

void start_jit(const Options& options) {
  chosen_options = new Options(options);
  static Jit jit(*chosen_options);
  the_policy = &jit;
  MethodProfile::first_limit = jit.first_threshold();
  initialize_code_cache([](Method& method) { jit.after_invalidation(method); });
  if (options.code_cache_bytes != 0) limit_method_code(options.code_cache_bytes);
  // The tools name the stubs, and a limit is better met now than in the middle of a run.
  if (options.perf_map || options.keep_listings || options.keep_positions || maps_on_demand()) prepare_for_code();
  if (options.perf_map) {
    open_perf_map();
    for_each_stub(add_to_perf_map);
  }
  prepare_warm_start(options);
  runs_repeat = options.synchronous;
  the_compiler = &jit;
}

std::vector<std::string_view> strategy_names() {
  std::vector<std::string_view> names;
  for (const Strategy* strategy : Strategy::all()) names.push_back(strategy->name());
  return names;
}

std::vector<std::string_view> optional_pass_names() {
  std::vector<std::string_view> names(kOptionalParts.begin(), kOptionalParts.end());
  for (const Pass& pass : pipeline()) {
    if (pass.use != Pass::kRequired && std::ranges::count(names, pass.name) == 0) names.push_back(pass.name);
  }
  return names;
}

bool handle_fault(void* context) {
  uintptr_t address = site_of_fault(context);
  const CompiledCode* code = code_at(address);
  if (code == nullptr || code->find_site(address) == nullptr) return false;
  call_from_fault(context, address_of(Stub::kDeoptimize));
  return true;
}

std::string describe_code_address(uintptr_t address) {
  if (const CompiledCode* code = code_at(address)) {
    return title_of(static_cast<const Code&>(*code)) + " + " + std::to_string(address - code->begin);
  }
  std::string name = kCacheCode.contains(address)        ? "inline cache stub"
                     : kTrampolineCode.contains(address) ? "trampoline"
                                                         : "";
  for_each_stub([&](CodeAddress start, size_t bytes, std::string_view stub) {
    if (address - start < bytes) name = stub;
  });
  return name;
}

std::vector<CodeListing> inspect_code() {
  if (the_compiler == nullptr) return {};
  std::vector<CodeListing> listings = list_code();
  std::ranges::move(list_cache_stubs(), std::back_inserter(listings));
  for_each_stub([&](CodeAddress address, size_t bytes, std::string_view name) {
    if (address == address_of(Stub::kInterfaceSearch))
      listings.push_back(stub_listing(std::string(name), address, bytes));
  });
  return listings;
}

std::vector<CodeListing::Name> stub_names() {
  if (the_compiler == nullptr) return {};
  std::vector<CodeListing::Name> names;
  for (const CodeListing& listing : list_cache_stubs()) names.push_back({listing.address, listing.title});
  for_each_stub([&](CodeAddress address, size_t /*bytes*/, std::string_view name) {
    names.push_back({address, std::string(name)});
  });
  return names;
}

bool compile_now(Thread& thread, Method& method) {
  if (the_compiler == nullptr || method.bytecode.empty()) return false;
  prepare_for_code();
  return method.compiled != nullptr ||
         compile(thread, options(), {&method, Tier::kFull, kMethodEntry, "it was asked for"}) == Verdict::kInstalled;
}

}  // namespace demi::jit
