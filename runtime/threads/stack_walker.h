// The one walk over a thread's Java frames, whichever tier runs them.
#pragma once

#include <functional>

#include "runtime/frames/compiled_frame.h"
#include "runtime/frames/interpreted_frame.h"
#include "runtime/objects/roots.h"
#include "runtime/threads/thread.h"

namespace demi {

// Yields each activation from the youngest, inlined and native ones too. The thread is the current one, or is blocked
// in a stopped world. It allocates nothing, and touches no object but the arrays of suspended frames.
//   for (StackWalker frame(thread); frame.next();) use(frame.method(), frame.bci());
class StackWalker {
 public:
  // If the thread carries a virtual thread, the walk ends with that one's oldest frame.
  explicit StackWalker(const Thread& thread);
  // The frames of a continuation that nobody runs meanwhile. The slot follows it.
  explicit StackWalker(const Ref& continuation) { begin_suspended(continuation); }
  // Without the frames of the virtual thread that it carries.
  static StackWalker of_carrier(const Thread& thread);

  bool next();
  Method& method() const { return *method_; }
  int bci() const { return bci_; }
  // Such an activation has no frame to look into: see read_copy().
  bool is_suspended() const { return continuation_ != nullptr; }
  // Null if the activation is compiled or suspended.
  InterpretedFrame* interpreted() const { return interpreted_; }
  // Of a compiled activation.
  const Scope& scope() const { return *scope_; }
  const CompiledFrame& compiled() const { return compiled_; }
  // Shows `read` a copy of a suspended activation, as it would be on a stack. It must not collect.
  Object* read_copy(const std::function<Object*(const StackWalker&)>& read) const;

 private:
  void step_back() { next_interpreted_ = next_interpreted_ == oldest_ ? nullptr : next_interpreted_ - 1; }
  void begin_suspended(const Ref& continuation);
  bool next_suspended();
  void leave_mount();

  const InterpretedFrame* oldest_ = nullptr;
  InterpretedFrame* next_interpreted_ = nullptr;
  Anchor* next_anchor_ = nullptr;
  const Mount* next_mount_ = nullptr;
  const Scope* next_scope_ = nullptr;
  InterpretedFrame* interpreted_ = nullptr;
  const Scope* scope_ = nullptr;
  CompiledFrame compiled_;
  Method* method_ = nullptr;
  int bci_ = 0;

  // Among suspended frames: where the piece and its references are, how many of its interpreted frames or words of
  // stack have been passed, and how many activations that made.
  const Ref* continuation_ = nullptr;
  uint32_t piece_ = 0;
  uint32_t references_ = 0;
  uint32_t passed_ = 0;
  uint32_t activations_ = 0;
};

}  // namespace demi
