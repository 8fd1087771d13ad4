// Objects: making, testing and locking them.
#include "jit/frontend/parser.h"
#include "jit/tunables.h"
#include "vm/linker/resolution.h"

namespace demi::jit {
namespace {

constinit KnownClass null_exception{"java/lang/NullPointerException"};
constinit KnownClass cast_exception{"java/lang/ClassCastException"};

}  // namespace

void Parser::check_not_null(Node& object) {
  check({{Condition::kNotEqual}, &object, &b_.graph().null()}, Reason::kNull, null_exception);
}

// Hot code in a class's own initializer goes on, and so does this code once the class is ready.
void Parser::ensure_initialized(Class& klass) {
  if (klass.is_initialized()) return;
  Node& record = b_.graph().constant(klass);
  Node& state = b_.load(record, {Type::kByte, offsetof(Class, state)});
  Node& initializer = b_.load(record, {Type::kLong, offsetof(Class, initializing_thread)});
  Node& is_ready =
      b_.truth({{Condition::kEqual}, &state, &b_.constant(static_cast<int32_t>(ClassState::kInitialized))});
  Node& is_ours = b_.truth({{Condition::kEqual}, &initializer, &b_.add(Op::kCurrentThread, Type::kLong, {})});
  guard({{Condition::kNotEqual}, &b_.add(Op::kOr, Type::kInt, {&is_ready, &is_ours}), &b_.constant(0)},
        Reason::kUninitialized);
  b_.effect(Op::kFence, {}, nullptr);
}

Node& Parser::allocate(Class& klass) {
  Node& object = b_.make(Op::kNew, Type::kRef);
  object.stamp = Stamp::exactly(klass);
  object.state = state_before();
  b_.has_allocated = true;
  return b_.add(object);
}

void Parser::parse_new() {
  Class* klass = resolved_class(*method_.holder, instruction_.operand);
  if (klass == nullptr || klass->state < ClassState::kLinked) return deoptimize(Reason::kUnresolved, state_before());
  if (klass->is_abstract()) return deoptimize(Reason::kLinkage, state_before());
  ensure_initialized(*klass);
  push(allocate(*klass));
}

void Parser::record_type(Node& object) {
  if (!b_.compilation.is_full())
    b_.effect(Op::kRecordType, {&object}, nullptr, low_address(&profile_.types(instruction_.bci)));
}

TypeProfile Parser::type_counts() const {
  TypeProfile counts = profile_.types(instruction_.bci);
  if (counts.rows[0].klass == nullptr && counts.nulls == 0) counts = MethodProfile::of(method_).types(instruction_.bci);
  for (const TypeProfile::Row& row : counts.rows) {
    if (row.klass != nullptr) b_.rely_on(*row.klass);
  }
  return counts;
}

std::optional<Reason> Parser::class_guess() const {
  if (has_failed(Reason::kClassAgain)) return std::nullopt;
  return has_failed(Reason::kClass) ? Reason::kClassAgain : Reason::kClass;
}

void Parser::parse_type_test() {
  bool is_cast = instruction_.opcode == Opcode::kCheckcast;
  Node& object = pop(Type::kRef);
  Class* wanted = resolved_class(*method_.holder, instruction_.operand);
  if (wanted == nullptr) {
    // Null passes without resolving it.
    Block* other = b_.branch({{Condition::kNotEqual}, &object, &b_.graph().null()}, 0.5);
    if (b_.block != nullptr) deoptimize(Reason::kUnresolved, state_before());
    b_.block = other;
    return push(is_cast ? b_.graph().null() : b_.constant(0));
  }
  Comparison passes{{Condition::kInstance, is_cast}, &object, &b_.graph().constant(*wanted)};
  if (!b_.decide(passes)) {
    record_type(object);
    // Knowing the one class that comes here makes this test cheaper, and binds the calls that follow it.
    TypeProfile seen = type_counts();
    Class* only = seen.rows[0].klass;
    if (b_.compilation.is_full() && seen.rows[0].count >= tunables::kLeastSamples && seen.nulls == 0 &&
        !has_failed(Reason::kNull) &&
        strategy_at(method_, instruction_.bci, b_.compilation.options).follows_profile()) {
      guard({{Condition::kNotEqual}, &object, &b_.graph().null()}, Reason::kNull);
      if (seen.rows[1].klass == nullptr && only->is_subtype_of(*wanted) && !has_failed(Reason::kClass)) {
        guard({{Condition::kEqual}, &b_.load_class(object), &b_.graph().constant(*only)}, Reason::kClass);
      }
    }
  }
  if (is_cast) check(passes, Reason::kCast, cast_exception);
  push(is_cast ? object : b_.truth(passes));
}

void Parser::parse_monitor() {
  Node& object = pop(Type::kRef);
  check_not_null(object);
  if (instruction_.opcode == Opcode::kMonitorexit) {
    b_.effect(Op::kMonitorExit, {&object}, state_before());
    return;
  }
  int next = instruction_.next();
  b_.effect(Op::kMonitorEnter, {&object},
            make_state(Resume::kExecute, next, live_slots(next, top_ - method_.max_locals)));
}

}  // namespace demi::jit
