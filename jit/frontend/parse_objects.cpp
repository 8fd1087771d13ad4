// Objects: making, testing and locking them.

#include "jit/dispatch/strategy.h"
#include "jit/frontend/instructions.h"
#include "runtime/base/tunables.h"
#include "vm/library/jdk.h"
#include "vm/linker/resolution.h"

namespace demi::jit {

void parse_new(Operations& ops) {
  Frame& frame = ops.frame;
  Class* klass = ops.builder.resolved_class(frame.method, frame.instruction().operand);
  if (klass == nullptr || klass->state < ClassState::kLinked) return ops.deoptimize(Reason::kUnresolved);
  if (klass->is_abstract()) return ops.deoptimize(Reason::kLinkage);
  ops.ensure_initialized(*klass);
  frame.push(ops.allocate(*klass));
}

void parse_type_test(Operations& ops) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  bool is_cast = frame.instruction().opcode == Opcode::kCheckcast;
  Node& object = frame.pop(Type::kRef);
  Class* wanted = ops.builder.resolved_class(frame.method, frame.instruction().operand);
  if (wanted == nullptr) {
    // Null passes without resolving it.
    Block* other = b.branch({{Condition::kNotEqual}, &object, &b.graph().null()}, 0.5);
    if (b.block != nullptr) ops.deoptimize(Reason::kUnresolved);
    b.block = other;
    return frame.push(is_cast ? b.graph().null() : b.constant(0));
  }
  Comparison passes{{Condition::kInstance, is_cast}, &object, &b.graph().constant(*wanted)};
  if (!b.decide(passes)) {
    ops.record_type(object);
    // Knowing the one class that comes here makes this test cheaper, and binds the calls that follow it.
    TypeProfile seen = ops.type_counts();
    Class* only = seen.rows[0].klass;
    if (b.compilation.is_full() && seen.rows[0].count >= tunables::least_samples && seen.nulls == 0 &&
        !frame.has_failed(Reason::kNull) &&
        strategy_at(frame.method, frame.bci(), b.compilation.options).follows_profile()) {
      ops.guard({{Condition::kNotEqual}, &object, &b.graph().null()}, Reason::kNull);
      if (seen.rows[1].klass == nullptr && seen.others == 0 && (!is_cast || only->is_subtype_of(*wanted)) &&
          !frame.has_failed(Reason::kClass)) {
        ops.guard({{Condition::kEqual}, &b.load_class(object), &b.graph().constant(*only)}, Reason::kClass);
      }
    }
  }
  if (is_cast) ops.check(passes, Reason::kCast);
  frame.push(is_cast ? object : b.truth(passes));
}

void parse_monitor(Operations& ops) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  Node& object = frame.pop(Type::kRef);
  ops.check_not_null(object);
  if (frame.instruction().opcode == Opcode::kMonitorexit) {
    b.effect(Op::kMonitorExit, {&object}, frame.state_before());
    return;
  }
  int next = frame.instruction().next();
  b.effect(Op::kMonitorEnter, {&object}, frame.make_state(Resume::kExecute, next, frame.live_slots(next)));
}

}  // namespace demi::jit
