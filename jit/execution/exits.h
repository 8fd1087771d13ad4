// What compiled code asks of the VM, and what it tells the policy that decides what to compile.
#pragma once

#include <optional>

#include "jit/backend/code.h"
#include "jit/backend/stubs.h"

namespace demi::jit {

Continuation run_exit(Thread& thread, ExitFrame& frame);

// See Compiler::resume(). It leaves the result in the registers.
void resume_suspended(Thread& thread, std::span<const Value> stack, Registers& registers, std::optional<Value> result);

class Policy {
 public:
  // A profile's limit has been reached. Each sets the next one, and may compile, and so collect.
  virtual void after_calls(Thread& thread, Method& method) = 0;
  // Returns whether the frame should be deoptimized, so that the interpreter can enter better code at `loop`.
  virtual bool after_quick_loops(Thread& thread, const Code& code, const Scope& loop) = 0;

  // What to compile, if anything. They do not poll, so the caller submits it once it can bear a collection.
  virtual std::optional<Request> after_failed_guess(Code& code, Guess guess, Reason reason) = 0;
  virtual std::optional<Request> after_native_call(Method& method) = 0;
  virtual void submit(Thread& thread, const Request& request) = 0;

 protected:
  ~Policy() = default;
};

inline Policy* the_policy = nullptr;

}  // namespace demi::jit
