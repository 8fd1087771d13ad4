#include "runtime/threads/stack_walker.h"

#include <bit>

#include "runtime/frames/compiled_frame.h"

namespace demi {

StackWalker::StackWalker(const Thread& thread)
    : thread_(thread), next_interpreted_(thread.top_frame), next_anchor_(thread.anchor) {}

bool StackWalker::next() {
  while (next_scope_ == nullptr) {
    if (compiled_ || (next_anchor_ != nullptr && next_anchor_->top_frame == next_interpreted_)) {
      if (compiled_) {
        compiled_.step_to_caller();
      } else {
        compiled_ = CompiledFrame(*std::exchange(next_anchor_, next_anchor_->previous));
      }
      if (compiled_) next_scope_ = &compiled_.code().scopes[compiled_.site().scope];
    } else {
      interpreted_ = next_interpreted_;
      if (interpreted_ == nullptr || interpreted_ < thread_.frames) return false;
      next_interpreted_ = interpreted_ == thread_.frames ? nullptr : interpreted_ - 1;
      method_ = interpreted_->method;
      bci_ = static_cast<int>(interpreted_->bci);
      return true;
    }
  }
  interpreted_ = nullptr;
  method_ = next_scope_->method;
  bci_ = next_scope_->bci;
  scope_ = std::exchange(next_scope_, next_scope_->caller());
  return true;
}

void visit_compiled_frames(Thread& thread, RootVisitor& visitor) {
  for (Anchor* anchor = thread.anchor; anchor != nullptr; anchor = anchor->previous) {
    for (CompiledFrame frame(*anchor); frame; frame.step_to_caller()) {
      const Site& site = frame.site();
      for (uint32_t i = 0; i < site.reference_count; ++i) {
        visitor.visit(frame.stack()[frame.code().reference_slots[site.first_reference + i]].as_ref);
      }
      for (uint32_t rest = site.reference_registers; rest != 0; rest &= rest - 1) {
        visitor.visit(frame.register_at(std::countr_zero(rest)).as_ref);
      }
    }
  }
}

}  // namespace demi
