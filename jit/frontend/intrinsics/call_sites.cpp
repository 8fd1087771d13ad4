// The target of a call site that can change. It is guessed to stay, so that its method handles fold down to their
// methods, and the guess is tested at every use, so a new target needs no invalidation.
#include "jit/frontend/intrinsics.h"
#include "runtime/base/tunables.h"
#include "vm/library/jdk.h"

namespace demi::jit {
namespace {

template <bool is_volatile>
Node* target(const IntrinsicCall& call) {
  Builder& b = call.builder;
  Object* site = Builder::object_of(call[0]);
  if (site == nullptr || !b.compilation.is_full() || !site->is_instance_of(jdk::call_site.get())) return nullptr;
  // The site counts its own failures, since all sites share the instructions at which a profile would be marked.
  int32_t guesses = jdk::call_site.guesses.get(site);
  if (guesses / 2 >= tunables::call_site_guesses) return nullptr;
  jdk::call_site.guesses.set(site, guesses | 1);
  b.premises.abandon();
  Node& guessed = b.constant(jdk::call_site.target.get(site));
  // As memory that nothing is known of, it is read each time, which is what MutableCallSite.syncAll relies on.
  Node& found = b.load(call[0], {Type::kRef, static_cast<int32_t>(jdk::call_site.target.offset())});
  call.ops.guard({{Condition::kEqual}, &found, &guessed}, Reason::kIntrinsic);
  if (is_volatile) b.effect(Op::kFence, {}, nullptr);
  return &guessed;
}

constexpr Intrinsic kIntrinsics[] = {
    {jdk::mutable_call_site, "getTarget", "", target<false>, true},
    {jdk::call_site, "getTargetVolatile", "", target<true>, true},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
