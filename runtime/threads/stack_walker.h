// The one walk over a thread's Java frames, whichever tier runs them.
#pragma once

#include "runtime/frames/compiled_frame.h"
#include "runtime/frames/interpreted_frame.h"
#include "runtime/objects/roots.h"
#include "runtime/threads/thread.h"

namespace demi {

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
  // Of a compiled activation.
  const Scope& scope() const { return *scope_; }
  const CompiledFrame& compiled() const { return compiled_; }

 private:
  const Thread& thread_;
  InterpretedFrame* next_interpreted_;
  Anchor* next_anchor_;
  const Scope* next_scope_ = nullptr;
  InterpretedFrame* interpreted_ = nullptr;
  const Scope* scope_ = nullptr;
  CompiledFrame compiled_;
  Method* method_ = nullptr;
  int bci_ = 0;
};

// The references in a blocked or current thread's compiled frames, from their stack maps.
void visit_compiled_frames(Thread& thread, RootVisitor& visitor);

}  // namespace demi
