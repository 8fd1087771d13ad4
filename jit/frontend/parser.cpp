#include "jit/frontend/parser.h"

#include <algorithm>

#include "jit/frontend/instructions.h"
#include "runtime/base/fatal.h"
#include "vm/bytecode/arithmetic.h"
#include "vm/invoke/invoke.h"
#include "vm/library/jdk.h"

namespace demi::jit {
namespace {

// The operations come in the order of their opcodes, each for several types.
Op arithmetic_op(Opcode opcode) {
  constexpr std::array kNumeric{Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kRem, Op::kNeg};
  constexpr std::array kBitwise{Op::kShl, Op::kShr, Op::kUshr, Op::kAnd, Op::kOr, Op::kXor};
  if (opcode < Opcode::kIshl) return kNumeric[distance(Opcode::kIadd, opcode) / 4];
  if (opcode < Opcode::kIinc) return kBitwise[distance(Opcode::kIshl, opcode) / 2];
  return opcode < Opcode::kLcmp ? Op::kConvert : Op::kCompare;
}

}  // namespace

Parser::Parser(Builder& builder, Method& method, MethodProfile& profile, Operations* caller, int entry_bci)
    : b_(builder),
      frame_(builder.graph(), method, profile, caller == nullptr ? nullptr : &caller->frame),
      flow_(builder, frame_, caller == nullptr ? nullptr : &caller->flow, entry_bci),
      ops_{builder, frame_, flow_} {
  builder.compilation.belongings.read_bytecode_of(*method.holder);
  builder.premises.of(profile);
}

Node* Parser::run(Arguments arguments) {
  Slots slots;
  for (Node* argument : arguments) {
    slots.push_back(argument);
    if (slot_count(argument->type) == 2) slots.push_back(nullptr);
  }
  slots.resize(frame_.method.max_locals);
  if (frame_.caller != nullptr) b_.count(frame_.profile.invocations);
  if (!frame_.method.is_synchronized()) return run_from_frame(std::move(slots), nullptr);
  frame_.assign(slots);
  frame_.locked = frame_.method.is_static() ? &b_.mirror_of(*frame_.method.holder) : arguments[0];
  for (const Frame* caller = frame_.caller; caller != nullptr; caller = caller->caller) {
    frame_.borrows_lock |= caller->locked == frame_.locked && b_.compilation.options.is_enabled(kLocksPass);
  }
  if (!frame_.borrows_lock)
    b_.effect(Op::kMonitorEnter, {frame_.locked}, frame_.make_state(Resume::kExecute, 0, frame_.live_slots(0)));
  return run_from_frame(std::move(slots), frame_.locked);
}

Node* Parser::run_from_frame(Slots slots, Node* locked) {
  frame_.locked = locked;
  return flow_.walk(std::move(slots), [this] { parse_instruction(); });
}

void Parser::parse_instruction() {
  Opcode opcode = frame_.instruction().opcode;
  int32_t operand = frame_.instruction().operand;
  if (is_load(opcode)) return frame_.push(*frame_.variable(operand));
  if (is_array_load(opcode)) return parse_array_load(ops_);
  if (is_array_store(opcode)) return parse_array_store(ops_);
  if (is_conditional(opcode)) return parse_branch(ops_);
  if (is_return(opcode)) return parse_return();
  if (is_field_access(opcode)) return parse_field(ops_);
  if (is_invoke(opcode)) return parse_invoke(ops_);
  if (is_store(opcode)) {
    frame_.variable(operand) = &frame_.pop(local_type(opcode));
    return;
  }
  if (is_shuffle(opcode)) {
    std::array<Node*, 4> taken{};
    std::ranges::copy(frame_.pop_slots(info(opcode).pops.size()), taken.begin());
    for (char letter : info(opcode).pushes) frame_.push_slot(taken[letter - 'a']);
    return;
  }
  switch (opcode) {
    case Opcode::kNop: return;
    case Opcode::kAconstNull: return frame_.push(b_.graph().null());
    case Opcode::kIconst: return frame_.push(b_.constant(operand));
    case Opcode::kLconst: return frame_.push(b_.constant(Type::kLong, int64_t{operand}));
    case Opcode::kFconst: return frame_.push(b_.constant(Type::kFloat, static_cast<float>(operand)));
    case Opcode::kDconst: return frame_.push(b_.constant(Type::kDouble, static_cast<double>(operand)));
    case Opcode::kLdc: return parse_constant();
    case Opcode::kIinc:
      frame_.variable(operand) =
          &b_.add(Op::kAdd, Type::kInt, {frame_.variable(operand), &b_.constant(frame_.instruction().count)});
      return;
    case Opcode::kI2b: return frame_.push(b_.narrow(frame_.pop(Type::kInt), Type::kByte));
    case Opcode::kI2c: return frame_.push(b_.narrow(frame_.pop(Type::kInt), Type::kChar));
    case Opcode::kI2s: return frame_.push(b_.narrow(frame_.pop(Type::kInt), Type::kShort));
    case Opcode::kGoto: return flow_.go_to(operand);
    case Opcode::kTableswitch:
    case Opcode::kLookupswitch: return parse_switch(ops_);
    case Opcode::kNew: return parse_new(ops_);
    case Opcode::kNewarray:
    case Opcode::kAnewarray:
    case Opcode::kMultianewarray: return parse_new_array(ops_);
    case Opcode::kCheckcast:
    case Opcode::kInstanceof: return parse_type_test(ops_);
    case Opcode::kMonitorenter:
    case Opcode::kMonitorexit: return parse_monitor(ops_);
    case Opcode::kArraylength:
    case Opcode::kAthrow: {
      Node& object = frame_.pop(Type::kRef);
      ops_.check_not_null(object);
      return opcode == Opcode::kAthrow ? flow_.throw_exception(object) : frame_.push(b_.array_length(object));
    }
    default: DEMI_CHECK(is_between(opcode, Opcode::kIadd, Opcode::kDcmpg)); return parse_arithmetic();
  }
}

void Parser::parse_arithmetic() {
  Opcode opcode = frame_.instruction().opcode;
  std::string_view operands = info(opcode).pops;
  auto type = static_cast<Type>(info(opcode).pushes[0]);
  Op op = arithmetic_op(opcode);
  Node* right = &frame_.pop(static_cast<Type>(operands.back()));
  if (operands.size() == 1) return frame_.push(b_.add(op, type, {right}));
  Node* left = &frame_.pop(static_cast<Type>(operands[0]));
  if (op == Op::kRem && left->is_floating()) {
    std::array both{left, right};
    return frame_.push(type == Type::kDouble ? b_.call_native(Op::kCallPure, java_remainder<double>, type, both)
                                             : b_.call_native(Op::kCallPure, java_remainder<float>, type, both));
  }
  if ((op == Op::kDiv || op == Op::kRem) && !left->is_floating()) {
    ops_.check({{Condition::kNotEqual}, right, &b_.graph().constant(type, 0)}, Reason::kZeroDivisor);
  }
  Node& node = b_.make(op, type, {left, right});
  if (op == Op::kCompare)
    node.payload = opcode == Opcode::kFcmpg || opcode == Opcode::kDcmpg ? Unordered::kGreater : Unordered::kLess;
  frame_.push(b_.add(node));
}

void Parser::parse_constant() {
  std::optional<Constant> constant = peek_constant(frame_.method.pool(), frame_.instruction().operand);
  if (!constant) return ops_.deoptimize(Reason::kUnresolved);
  Node& value = constant->type == Type::kRef ? b_.constant(constant->slot->get())
                                             : b_.constant(constant->type, constant->primitive);
  b_.premises.note_constant(frame_.method, frame_.instruction().operand, value);
  frame_.push(value);
}

void Parser::parse_return() {
  Type type = frame_.method.result_type;
  flow_.return_with(type == Type::kVoid ? nullptr : &b_.narrow(frame_.pop(stack_type(type)), type));
}

}  // namespace demi::jit
