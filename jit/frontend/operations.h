// What one instruction is made of, where that needs its frame: checks, allocations and calls. Whatever is rare is left
// to the interpreter, which repeats the instruction: code that has never run, entries of the constant pool that are not
// resolved, and checks that have never failed.
#pragma once

#include <string>
#include <vector>

#include "jit/frontend/control_flow.h"
#include "jit/ir/call_info.h"
#include "runtime/base/events.h"
#include "vm/library/known.h"

namespace demi::jit {

struct Operations {
  Builder& builder;
  Frame& frame;
  ControlFlow& flow;

  // Ends the path.
  void deoptimize(Reason reason) { builder.deoptimize(reason, frame.state_before()); }
  void guard(Comparison comparison, Reason reason);
  // Like a guard, but it stays a branch: it is never moved, and never taken unless the comparison really fails.
  void exit_unless(const Comparison& comparison, Reason reason);
  // One of Java's own checks, whose reason says which exception it throws. It is a guard until it has failed.
  void check(const Comparison& comparison, Reason reason);
  void check_not_null(Node& object);
  void ensure_initialized(Class& klass);

  Node& allocate(Class& klass);
  Node& allocate_array(Node& array_class, Type element, Node& length);

  // Real calls, whatever the method. `extra` is the input that some forms have after the arguments.
  Node* emit_call(CallInfo info, const Method& signature, Arguments arguments, Node* extra = nullptr);
  Node* call_directly(Method& callee, Arguments arguments);

  // Quick code records the classes that come here; the counts are this caller's, or else those of all.
  void record_type(Node& object);
  TypeProfile type_counts() const;
  void report(EventKind kind, std::string_view choice, std::string reason,
              std::vector<const Class*> classes = {}) const;
  // The event's reason is the callee's name, and the obstacle if there is one.
  void report_callee(EventKind kind, const Method& callee, std::string_view choice,
                     std::string_view obstacle = {}) const;
};

}  // namespace demi::jit
