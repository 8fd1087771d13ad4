// Calls whose target is known: whether to inline them, and doing it.
#include <algorithm>

#include "jit/frontend/intrinsics.h"
#include "jit/frontend/parser.h"
#include "jit/tunables.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/bytecode/lock_analysis.h"
#include "vm/library/builtins.h"

namespace demi::jit {

using namespace tunables;

Node* Parser::call_known(Method& callee, Arguments arguments) {
  b_.method = &method_;
  b_.bci = instruction_.bci;
  b_.rely_on(*callee.holder);
  if (callee.linker != Linker::kNone) return call_linker(callee, arguments);
  // An intrinsic's guard would repeat a call that has been counted. That of Object's constructor has none.
  bool may_expand = !counting_sites || callee.is_constructor();
  if (Node* result = may_expand ? expand_intrinsic(*this, callee, arguments) : nullptr) {
    return callee.result_type == Type::kVoid ? nullptr : result;
  }
  if (is_leaf_builtin(callee)) return call_leaf_builtin(b_, callee, arguments);
  std::string_view obstacle = inlining_obstacle(callee, arguments);
  if (obstacle.empty()) {
    Parser parser(b_, callee, profile_for(callee), this);
    if (parser.is_reducible()) {
      if (is_wanted(EventKind::kInlined)) report(EventKind::kInlined, {}, callee.java_name());
      Node* result = parser.run(arguments);
      if (b_.block != nullptr) note_boxing(b_, callee, arguments, result);
      return result;
    }
    obstacle = "a loop has two entries";
  }
  if (is_wanted(EventKind::kNotInlined))
    report(EventKind::kNotInlined, {}, callee.java_name() + ": " + std::string(obstacle));
  return call_directly(callee, arguments);
}

std::string_view Parser::inlining_obstacle(Method& callee, Arguments arguments) const {
  size_t bytes = callee.bytecode.size();
  uint32_t nodes = b_.graph().node_count();
  bool is_full = b_.compilation.is_full();
  if (!b_.compilation.options.inlining) return "inlining is off";
  if (bytes == 0 || callee.has(kDontInline) || find_builtin(callee) != nullptr) return "it has no bytecode to inline";
  if (depth_ >= kMaxForcedDepth || nodes > 3 * kFullGraph) return "the graph is full";
  if (bytes > kMaxBytecodes || FrameAnalysis::of(callee).has_subroutines() ||
      FrameAnalysis::of(callee).has_mixed_operands() || !has_structured_locking(callee))
    return "it cannot be compiled";
  if (callee.has(kForceInline) || callee.has(kLambdaForm)) return {};

  int recursion = 0;
  int depth = 0;
  for (const Parser* parser = this; parser != nullptr; parser = parser->caller_) {
    recursion += &parser->method_ == &callee ? 1 : 0;
    depth += parser->method_.has(kForceInline) || parser->method_.has(kLambdaForm) ? 0 : 1;
  }
  // What the caller has just made, the callee can use without tests, and perhaps without allocating it.
  bool gets_new_object = std::ranges::any_of(arguments, [&](Node* argument) {
    return argument->is(Op::kNew) ||
           (argument->type == Type::kRef && !argument->stamp.is_exact && b_.has_hint(*argument));
  });
  if (recursion > (is_full ? kMaxRecursion + (gets_new_object ? 3 : 0) : 0)) return "it is recursive";
  if (bytes <= kTrivialBytes && depth <= kMaxDepth + 4 && recursion == 0) return {};
  if (depth > (is_full ? kMaxDepth : kMaxQuickDepth)) return "it is too deep";
  if (nodes > (is_full ? kFullGraph : kQuickGraph)) return "the graph is full";
  const MethodProfile* profile = callee.profile;
  if (profile == nullptr || profile->invocations == 0) return "it has never run";

  double frequency = b_.block->frequency;
  if (frequency < kWarmFrequency) return "the call is rare";
  if (!is_full) return bytes <= kQuickBytes ? "" : "it is too large for the quick tier";
  bool is_hot = frequency >= (nodes > kLargeGraph ? 1 : kHotFrequency) / (gets_new_object ? 4 : 1);
  if (bytes > (is_hot ? kHotBytes : kWarmBytes))
    return is_hot ? "it is too large" : "it is too large for how often it is called";
  const auto* code = static_cast<const Code*>(callee.compiled.load());
  if (code != nullptr && code->tier == Tier::kFull && code->hot_size > kLargeCodeBytes * (gets_new_object ? 3 : 1)) {
    return "its code is too large";
  }
  return {};
}

// Quick code keeps a profile for each place that it inlines a method, so that a shared helper is known by its caller.
MethodProfile& Parser::profile_for(Method& callee) {
  if (!b_.compilation.is_full()) return profile_.add_callee(instruction_.bci, callee);
  for (const MethodProfile* caller : {&profile_, &MethodProfile::of(method_)}) {
    MethodProfile* own = caller->find_callee(instruction_.bci, callee);
    if (own != nullptr && own->invocations >= kLeastSamples) return *own;
  }
  return MethodProfile::of(callee);
}

}  // namespace demi::jit
