// The one walk over a thread's Java frames, whichever tier runs them.
#pragma once

#include "runtime/frames/interpreted_frame.h"
#include "runtime/objects/roots.h"
#include "runtime/threads/thread.h"

namespace demi {

struct Scope;

// Yields each activation from the youngest, inlined and native ones too. The thread is the current one, or is blocked
// in a stopped world. It touches no object and allocates nothing.
//   for (StackWalker frame(thread); frame.next();) use(frame.method(), frame.bci());
class StackWalker {
 public:
  explicit StackWalker(const Thread& thread);
  bool next();
  Method& method() const { return *method_; }
  int bci() const { return bci_; }
  // Null if the activation is compiled.
  InterpretedFrame* interpreted() const { return interpreted_; }
  // Of a compiled activation: its scope, the return address into its frame, and the anchor of its run of frames.
  const Scope& scope() const { return *scope_; }
  uintptr_t* return_slot() const { return return_slot_; }
  const Anchor& anchor() const { return *anchor_; }

 private:
  const Thread& thread_;
  InterpretedFrame* next_interpreted_;
  const Anchor* next_anchor_;
  uintptr_t* next_return_ = nullptr;
  const Scope* next_scope_ = nullptr;
  InterpretedFrame* interpreted_ = nullptr;
  const Scope* scope_ = nullptr;
  uintptr_t* return_slot_ = nullptr;
  const Anchor* anchor_ = nullptr;
  Method* method_ = nullptr;
  int bci_ = 0;
};

// The references in a blocked or current thread's compiled frames, from their stack maps.
void visit_compiled_frames(Thread& thread, RootVisitor& visitor);

}  // namespace demi
