// What the VM asks of a compiler.
#pragma once

#include <optional>
#include <span>

#include "runtime/frames/compiled_frame.h"
#include "runtime/frames/interpreted_frame.h"
#include "runtime/threads/thread.h"

namespace demi {

class StackWalker;

// Running compiled code ends in one of three ways: with a result; with a pending exception; or, if it deoptimized, with
// new interpreted frames above the thread's top frame, which the caller then resumes (see interpreter.h).
class Compiler {
 public:
  // A profile's invocations have reached its invocation_limit, and the new frame is on top, at offset zero. The
  // compiler sets the next limit. May collect; never throws.
  virtual void method_is_hot(Thread& thread, Method& method) = 0;
  // Likewise for back_edges, with the top frame at the head of the loop. Returns code to enter there, or null.
  virtual CompiledCode* loop_is_hot(Thread& thread, InterpretedFrame& frame) = 0;

  // Runs a method that the caller has just seen to be compiled, and that gets no interpreted frame. The arguments are
  // in the thread's slots, which go on beyond them. They are taken before anything can collect, and the slots cleared:
  // the caller's operand stack must not keep alive what the method lets go of.
  virtual Value call(Thread& thread, Method& method, Value* arguments) = 0;
  // Runs the rest of a method. The caller has popped its frame without unlocking, and has not polled since
  // loop_is_hot(); `slots` and `locked` are that frame's.
  virtual Value enter_loop(Thread& thread, CompiledCode& code, const Value* slots, Object* locked) = 0;

  // A class has been linked, and has no instances yet. Code that assumed there was no such class is discarded. The
  // caller holds no lock that a running thread could wait for. May collect; never throws.
  virtual void class_linked(Thread& thread, Class& klass) = 0;

  // Discards the code that rests on the bytecode of these classes, running frames included, and whatever is being
  // compiled. The world is stopped.
  virtual void forget_bytecode_of(std::span<const Class* const> classes) = 0;

  // Returns the array in CompiledCode::keeper, which it makes if there is none. A frame of this thread runs the code.
  // May collect; null if the heap is full.
  virtual Object* keeper_of(Thread& thread, CompiledCode& code) = 0;
  // Runs frames that were suspended, until the oldest has returned a value of that type. `stack` is read before
  // anything can collect. The youngest frame is at a call, which gives `result` or the pending exception, or else has
  // just got a monitor.
  virtual Value resume(Thread& thread, std::span<const Value> stack, Registers& registers, std::optional<Value> result,
                       Type type) = 0;

  // What a local variable of a compiled activation refers to or, with none, what its synchronized method has locked.
  // Null if the object is dead or was never allocated. The world is stopped.
  virtual Object* reference_in(const StackWalker& activation, std::optional<int> variable) = 0;
  // On all compilations so far.
  virtual int64_t time_spent_ns() = 0;

 protected:
  ~Compiler() = default;
};

// Null under -Xint. Set before boot.
inline Compiler* the_compiler = nullptr;
// For --count-sites: compiled code has counted the call that the interpreter is about to make again.
inline thread_local bool call_was_counted = false;
// Under --jit-sync the VM leaves nothing to chance that would change a profile. Set before boot.
inline bool runs_repeat = false;

}  // namespace demi
