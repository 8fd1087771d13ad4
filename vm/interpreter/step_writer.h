// Writing steps while following the operand stack. A load or a constant is only noted, for the step that uses it to
// name directly; it is copied to its place on the stack when something needs it there.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "vm/interpreter/step.h"

namespace demi {

// Where the value of a slot of the operand stack is to be found.
struct Operand {
  enum class Kind : uint32_t { kSlot, kConstant, kSecondHalf };
  Kind kind;
  bool may_be_reference;
  // The constant, or the number of the slot: a variable's, its own, or that of a deeper operand that is in its place.
  Value value;

  static Operand slot(uint32_t index, bool may_be_reference = true) {
    return {Kind::kSlot, may_be_reference, int64_t{index}};
  }
  static Operand constant(Value value, Type type) { return {Kind::kConstant, type == Type::kRef, value}; }
  bool is_slot(uint32_t index) const { return kind == Kind::kSlot && value.as_long == index; }
};

class StepWriter {
 public:
  // Begins a piece, with `depth` operands in their places.
  void reset(uint32_t stack_base, int max_stack, int depth) {
    steps_.clear();
    stack_.resize(std::max<size_t>(stack_.size(), max_stack + kSpareOperands));
    depth_ = 0;
    stack_base_ = stack_base;
    last_ = Last::kOther;
    push_in_place(depth);
  }
  std::span<const Step> steps() const { return steps_; }
  int depth() const { return depth_; }
  // The first slot above the stack.
  uint32_t top_slot() const { return stack_base_ + depth(); }
  void begin_instruction(int bci) { bci_ = static_cast<uint16_t>(bci); }

  // The step is valid until the next is written.
  Step& write(Action action, Operand right = Operand::slot(0), uint32_t left = 0) {
    last_ = Last::kOther;
    Step& step = steps_.emplace_back();
    step.action = action;
    step.has_constant = right.kind == Operand::Kind::kConstant;
    step.bci = bci_;
    step.result = top_slot();
    step.left = left;
    step.right = right.value;
    return step;
  }
  // The last step has left a value, or nothing, on top of the stack.
  void push_result(Type type) {
    if (type == Type::kVoid) return;
    push(Operand::slot(top_slot(), type == Type::kRef), type);
    last_ = Last::kProducer;
  }

  void push(Operand operand, Type type) {
    stack_[depth_] = operand;
    stack_[depth_ + 1].kind = Operand::Kind::kSecondHalf;
    depth_ += slot_count(type);
  }
  Operand top() const { return stack_[depth_ - 1]; }
  void drop(int slots) { depth_ -= slots; }
  Operand pop(Type type) {
    Operand operand = stack_[depth() - slot_count(type)];
    drop(slot_count(type));
    return operand;
  }
  uint32_t pop_slot(Type type) {
    int index = depth() - slot_count(type);
    if (stack_[index].kind == Operand::Kind::kConstant) place(index);
    return pop(type).value.as_int;
  }

  void place_top(int slots) {
    for (int index = depth() - slots; index < depth(); ++index) place(index);
  }
  void place_references() {
    for (int index = 0; index < depth(); ++index) {
      if (stack_[index].may_be_reference) place(index);
    }
  }
  // Before a variable changes.
  void place_copies_of(uint32_t variable) {
    for (int index = 0; index < depth(); ++index) {
      if (stack_[index].is_slot(variable)) place(index);
    }
  }
  // Lets control come in at the next step from elsewhere.
  void place_label() {
    place_top(depth());
    last_ = Last::kOther;
  }

  void store(uint32_t variable, Type type) {
    Operand operand = pop(type);
    place_copies_of(variable);
    if (last_ == Last::kProducer && operand.is_slot(top_slot()) && steps_.back().result == top_slot()) {
      steps_.back().result = variable;
      last_ = Last::kOther;
    } else {
      move(variable, operand);
    }
  }

  // Copies the top `copied` slots to beneath the top `span` slots.
  void duplicate(int copied, int span) {
    if (copied == span) {
      for (int count = 0; count < copied; ++count) push(stack_[depth_ - copied], Type::kInt);
      return;
    }
    place_top(span);
    drop(span);
    uint32_t base = top_slot();
    for (int index = span - 1; index >= 0; --index) move(base + index + copied, Operand::slot(base + index));
    for (int index = 0; index < copied; ++index) move(base + index, Operand::slot(base + span + index));
    push_in_place(span + copied);
  }

 private:
  // What the last step is, if the next may be merged with it.
  enum class Last : uint8_t { kOther, kProducer, kMoveOfSlot };

  // For swap's copy, and the second half that push() writes whatever the type.
  static constexpr int kSpareOperands = 2;

  void push_in_place(int slots) {
    while (slots-- > 0) push(Operand::slot(top_slot()), Type::kInt);
  }

  void place(int index) {
    Operand& operand = stack_[index];
    uint32_t own = stack_base_ + index;
    if (operand.kind == Operand::Kind::kSecondHalf || operand.is_slot(own)) return;
    move(own, operand);
    operand = Operand::slot(own, operand.may_be_reference);
  }

  void move(uint32_t to, Operand from) {
    if (last_ != Last::kMoveOfSlot) {
      write(Action::kMove, from).result = to;
      if (from.kind == Operand::Kind::kSlot) last_ = Last::kMoveOfSlot;
      return;
    }
    Step& both = steps_.back();
    both.action = Action::kMoveTwo;
    both.left = both.right.as_int;
    both.operand = std::exchange(both.result, to);
    both.has_constant = from.kind == Operand::Kind::kConstant;
    both.right = from.value;
    last_ = Last::kOther;
  }

  std::vector<Step> steps_;
  std::vector<Operand> stack_;
  int depth_ = 0;
  uint32_t stack_base_ = 0;
  uint16_t bci_ = 0;
  Last last_ = Last::kOther;
};

}  // namespace demi
