#include "jit/frontend/frame.h"

#include <algorithm>

#include "vm/bytecode/frame_analysis.h"

namespace demi::jit {

Frame::Frame(Graph& graph, Method& method, MethodProfile& profile, Frame* caller)
    : method(method),
      profile(profile),
      caller(caller),
      depth(caller == nullptr ? 0 : caller->depth + 1),
      graph_(graph),
      caller_state_(caller == nullptr ? nullptr : caller->state_awaiting()),
      call_(caller == nullptr ? nullptr : &graph.make(caller->origin())),
      slots_(method.max_locals + method.max_stack + 1) {}

void Frame::assign(const Slots& slots) {
  std::ranges::copy(slots, slots_.begin());
  top_ = slots.size();
}

void Frame::begin_instruction(int bci) {
  instruction_ = decode(method.bytecode, bci);
  top_before_ = top_;
  is_counted_ = false;
  state_before_ = state_awaiting_ = nullptr;
}

void Frame::push(Node& value) {
  push_slot(&value);
  if (slot_count(value.type) == 2) push_slot(nullptr);
}

Slots Frame::live_below(int bci, size_t top) const {
  std::vector<Type> types = FrameAnalysis::of(method).variables_at(bci);
  Slots slots(slots_.data(), slots_.data() + top);
  for (size_t i = 0; i < method.max_locals; ++i) {
    if (types[i] == Type::kVoid) slots[i] = nullptr;
  }
  return slots;
}

FrameState* Frame::make_state(Resume resume, int bci, const Slots& slots) {
  return &graph_.make(
      FrameState{&method, &profile, bci, resume, graph_.keep<Node*>(slots), locked, caller_state_, borrows_lock});
}

FrameState* Frame::state_before() {
  if (state_before_ == nullptr) state_before_ = make_state(Resume::kExecute, bci(), live_below(bci(), top_before_));
  state_before_->is_counted = is_counted_;
  return state_before_;
}

FrameState* Frame::state_awaiting() {
  if (state_awaiting_ == nullptr) state_awaiting_ = make_state(Resume::kAwait, bci(), live_slots(bci()));
  return state_awaiting_;
}

std::optional<Reason> Frame::class_guess() const {
  if (has_failed(Reason::kClassAgain)) return std::nullopt;
  return has_failed(Reason::kClass) ? Reason::kClassAgain : Reason::kClass;
}

bool Frame::is_constructing(const Class& klass) const {
  return (method.holder == &klass && method.is_constructor()) || (caller != nullptr && caller->is_constructing(klass));
}

}  // namespace demi::jit
