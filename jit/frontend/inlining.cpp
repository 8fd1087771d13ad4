#include "jit/frontend/inlining.h"

#include <algorithm>

#include "jit/frontend/commands.h"
#include "jit/frontend/parser.h"
#include "runtime/base/tunables.h"
#include "vm/library/builtins.h"

namespace demi::jit {
namespace {

// Either one word for why a call is inlined, or what is in the way.
struct Verdict {
  Verdict(const char* obstacle) : obstacle(obstacle) {}
  static Verdict inlined(std::string_view why) {
    Verdict verdict("");
    verdict.why = why;
    return verdict;
  }

  std::string_view obstacle;
  std::string_view why;
};

Verdict judge(Operations& ops, Method& callee, Arguments arguments) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  size_t bytes = callee.bytecode.size();
  uint32_t nodes = b.compilation.plain_graph_size();
  bool is_full = b.compilation.is_full();
  if (!b.compilation.options.inlining) return "inlining is off";
  // The builder of a chain cannot be passed: see builder_chains.h.
  if (!arguments.empty() && arguments[0]->is(Op::kVirtual)) return Verdict::inlined("forced");
  if (bytes == 0 || callee.has(kDontInline) || find_builtin(callee) != nullptr) return "it has no bytecode to inline";
  Inlining command = commanded_inlining(b.compilation.options, callee);
  if (command == Inlining::kNever) return "a compile command forbids it";
  if (callee.has(kChangesCurrentThread) && !b.compilation.request.method->has(kChangesCurrentThread))
    return "it changes the current thread";
  if (frame.depth >= tunables::inline_forced_depth || nodes > tunables::inline_overfull_graph)
    return "the graph is full";
  if (!obstacle_to_compiling(callee).empty()) return "it cannot be compiled";
  if (callee.has(kForceInline) || callee.has(kLambdaForm)) return Verdict::inlined("forced");

  int recursion = 0;
  int depth = 0;
  for (const Frame* each = &frame; each != nullptr; each = each->caller) {
    recursion += &each->method == &callee ? 1 : 0;
    depth += each->method.has(kForceInline) || each->method.has(kLambdaForm) ? 0 : 1;
  }
  if (command == Inlining::kAlways && recursion == 0) return Verdict::inlined("forced");
  // What the caller has just made, the callee can use without tests, and perhaps without allocating it.
  bool gets_new_object = std::ranges::any_of(arguments, [&](Node* argument) {
    return argument->is(Op::kNew) ||
           (argument->type == Type::kRef && !argument->stamp.is_exact && b.has_hint(*argument));
  });
  int most_copies = gets_new_object ? tunables::inline_new_object_copies
                                    : static_cast<int>(std::clamp<size_t>(tunables::inline_recursive_bytes / bytes, 1,
                                                                          tunables::inline_recursive_copies));
  if (recursion > (is_full ? most_copies : 0)) return "it is recursive";
  if (bytes <= tunables::inline_trivial_bytes && depth <= tunables::inline_trivial_depth && recursion == 0)
    return Verdict::inlined("trivial");
  if (depth > (is_full ? tunables::inline_depth : tunables::inline_quick_depth)) return "it is too deep";
  if (nodes > (is_full ? tunables::inline_full_graph : tunables::inline_quick_graph)) return "the graph is full";
  // Saved quick code may have run it before the interpreter ever did.
  auto has_run = [](const MethodProfile* profile) { return profile != nullptr && profile->invocations != 0; };
  auto has_run_in = [&](const MethodProfile* caller) { return has_run(caller->find_callee(frame.bci(), callee)); };
  if (!has_run(callee.profile) && !has_run_in(&frame.profile) && !has_run_in(&MethodProfile::of(frame.method)))
    return "it has never run";

  double frequency = b.block->frequency;
  if (frequency < tunables::inline_warm_frequency) return "the call is rare";
  if (!is_full)
    return bytes <= tunables::inline_quick_bytes ? Verdict::inlined("small") : "it is too large for the quick tier";
  bool is_hot = frequency >= (nodes > tunables::inline_large_graph ? tunables::inline_large_graph_frequency
                                                                   : tunables::inline_hot_frequency) /
                                 (gets_new_object ? tunables::inline_new_object_frequency_gain : 1);
  uint32_t code_bytes = b.compilation.optimized_size_of(callee);
  if (code_bytes != 0) bytes = std::min<size_t>(bytes, code_bytes / tunables::code_bytes_per_bytecode);
  if (bytes > (is_hot ? tunables::inline_hot_bytes : tunables::inline_warm_bytes))
    return is_hot ? "it is too large" : "it is too large for how often it is called";
  if (code_bytes > tunables::inline_code_bytes * (gets_new_object ? tunables::inline_new_object_code_gain : 1)) {
    return "its code is too large";
  }
  return Verdict::inlined(is_hot ? "hot" : "warm");
}

// Quick code keeps a profile for each place that it inlines a method, so that a shared helper is known by its caller.
MethodProfile& profile_for(Operations& ops, Method& callee) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  bool is_full = b.compilation.is_full();
  for (MethodProfile* caller : {&frame.profile, &MethodProfile::of(frame.method)}) {
    MethodProfile* own = is_full ? caller->find_callee(frame.bci(), callee) : &caller->add_callee(frame.bci(), callee);
    if (is_full && (own == nullptr || own->invocations < tunables::least_samples)) continue;
    b.premises.of_callee(*caller, frame.bci(), *own);
    return *own;
  }
  return MethodProfile::of(callee);
}

}  // namespace

std::optional<Node*> try_inlining(Operations& ops, Method& callee, Arguments arguments) {
  Verdict verdict = judge(ops, callee, arguments);
  if (!verdict.obstacle.empty()) {
    ops.report_callee(EventKind::kNotInlined, callee, {}, verdict.obstacle);
    return std::nullopt;
  }
  ops.report_callee(EventKind::kInlined, callee, verdict.why);
  return Parser(ops.builder, callee, profile_for(ops, callee), &ops).run(arguments);
}

}  // namespace demi::jit
