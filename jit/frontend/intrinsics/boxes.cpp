// valueOf of the boxes that have a cache. As one operation, it is an allocation that escape analysis can remove.
#include <algorithm>

#include "jit/frontend/intrinsics.h"
#include "runtime/base/tunables.h"
#include "vm/library/jdk.h"
#include "vm/objects/boxing.h"

namespace demi::jit {
namespace {

// Each branch that valueOf takes leads away from the cache.
double cached_share(const IntrinsicCall& call) {
  MethodProfile* profile = call.ops.frame.profile.find_callee(call.ops.frame.bci(), call.callee);
  if (profile == nullptr || profile->invocations < tunables::least_samples) profile = &MethodProfile::of(call.callee);
  double share = 1;
  for (const Instruction& instruction : Instructions(call.callee.bytecode)) {
    if (!is_conditional(instruction.opcode)) continue;
    const BranchProfile& counts = profile->branch(instruction.bci);
    share *= (counts.not_taken + 1.0) / (counts.not_taken + 1.0 + counts.taken);
  }
  return std::clamp(share, tunables::unusual_probability, 1 - tunables::unusual_probability);
}

// Quick code inlines the method, and so profiles it.
Node* value_of(const IntrinsicCall& call) {
  Builder& b = call.builder;
  Class& klass = *call.callee.holder;
  const jdk::Box& kind = *jdk::box_of(klass);
  BoxCache cache = box_cache(kind.type);
  if (!b.compilation.is_full() || cache.boxes == nullptr || !b.is_initialized(klass)) return nullptr;
  Node& boxes = b.constant(cache.boxes);
  b.premises.note_box_cache(kind.type, boxes);
  Node& value = b.narrow(call[0], kind.type);
  Access field{kind.type, static_cast<int32_t>(kind.value.offset()), low_address(kind.value.find_in(klass))};
  const Boxing* boxing = &b.graph().make(Boxing{field, &boxes, cache.low, cache.boxes->length, cached_share(call)});
  Node& box = b.make(Op::kBox, Type::kRef, {&value}, boxing);
  box.stamp = Stamp::exactly(klass);
  box.state = call.ops.frame.state_before();
  b.has_allocated = true;
  return &b.add(box);
}

constexpr Intrinsic kIntrinsics[] = {
    {jdk::boxed_byte, "valueOf", "(B)", value_of},  {jdk::boxed_char, "valueOf", "(C)", value_of},
    {jdk::boxed_short, "valueOf", "(S)", value_of}, {jdk::boxed_int, "valueOf", "(I)", value_of},
    {jdk::boxed_long, "valueOf", "(J)", value_of},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
