// A way for a tool to see the receiver of each call that a strategy dispatches in compiled code.
#pragma once

#include "vm/linker/call_target.h"

namespace demi::jit {

class ReceiverWatch {
 public:
  // On the calling thread, before the call. It must not poll, block or allocate an object.
  virtual void see(Class& receiver) = 0;

 protected:
  ~ReceiverWatch() = default;
};

// If set before the JIT starts, it gives the watch of an invoke instruction. That must last as long as the method.
inline ReceiverWatch& (*receiver_watch_at)(const Method& caller, int bci, const CallTarget& target) = nullptr;

}  // namespace demi::jit
