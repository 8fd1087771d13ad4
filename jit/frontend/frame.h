// The abstract frame of one activation, the compiled method's or one that is inlined into it: which node each variable
// and operand holds at the current instruction, and what the profile says of that instruction.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jit/ir/graph.h"
#include "vm/bytecode/instruction.h"
#include "vm/profile/profile.h"

namespace demi::jit {

// One node for each value.
using Arguments = std::span<Node* const>;
// The local variables, then the operand stack. Null where dead, and after a long or a double.
using Slots = std::vector<Node*>;

class Frame {
 public:
  // The caller has popped its arguments.
  Frame(Graph& graph, Method& method, MethodProfile& profile, Frame* caller);

  Method& method;
  MethodProfile& profile;
  // Null unless this activation is inlined.
  const Frame* const caller;
  const int depth;
  // What a synchronized method has locked.
  Node* locked = nullptr;
  // As in FrameState.
  bool borrows_lock = false;

  void assign(const Slots& slots);
  void begin_instruction(int bci);
  const Instruction& instruction() const { return instruction_; }
  int bci() const { return instruction_.bci; }
  Origin origin_at(int bci) const { return {&method, bci, call_}; }
  Origin origin() const { return origin_at(bci()); }

  // Whether --count-sites has counted the call that the instruction makes. The state before it then says so.
  bool is_counted() const { return is_counted_; }
  void set_counted(bool is_counted) {
    if (std::exchange(is_counted_, is_counted) != is_counted) state_before_ = nullptr;
  }

  Node*& variable(int index) { return slots_[index]; }
  void push(Node& value);
  Node& pop(Type type) { return *slots_[top_ -= slot_count(type)]; }
  void push_slot(Node* slot) { slots_[top_++] = slot; }
  // Valid until the next push.
  std::span<Node* const> pop_slots(size_t count) { return std::span(slots_).subspan(top_ -= count, count); }

  // The variables that are live at an offset; and those with the operand stack.
  Slots live_variables(int bci) const { return live_below(bci, method.max_locals); }
  Slots live_slots(int bci) const { return live_below(bci, top_); }
  FrameState* make_state(Resume resume, int bci, const Slots& slots);
  // In which the current instruction runs again. It must not yet have pushed anything.
  FrameState* state_before();
  // In which it has taken its operands, and awaits a callee's result.
  FrameState* state_awaiting();

  bool has_failed(Reason guess) const { return (profile.marks(bci()) & mark_of(guess)) != 0; }
  bool has_thrown() const { return (MethodProfile::of(method).marks(bci()) & MethodProfile::kThrew) != 0; }
  // The reason for a guess about a class here, unless such guesses have failed too often.
  std::optional<Reason> class_guess() const;
  // Whether this activation or a caller is a constructor of the class.
  bool is_constructing(const Class& klass) const;

 private:
  Slots live_below(int bci, size_t top) const;

  Graph& graph_;
  FrameState* caller_state_;
  const Origin* call_;
  Instruction instruction_{};
  bool is_counted_ = false;
  // Popping leaves the values here, so that the frame as it was before the instruction can still be described.
  Slots slots_;
  size_t top_ = 0;
  size_t top_before_ = 0;
  FrameState* state_before_ = nullptr;
  FrameState* state_awaiting_ = nullptr;
};

}  // namespace demi::jit
