// Instructions that do the work of two or three nodes in a row, each of which only feeds the next.
// A node that is absorbed has been given a register, but nothing is written to it. So the registers of its inputs keep
// their values until the next node's first instruction, which must be the one that reads them.
#include <algorithm>

#include "jit/backend/emitter.h"
#include "runtime/base/processor.h"
#include "runtime/objects/object.h"

namespace demi::jit {
namespace {

// Null unless it can take over the step's work. The steps of a block are in one array.
const Step* user_of(const Step& step) {
  const Step* next = &step + 1;
  return step.node->is_fused && next->moves.empty() ? next : nullptr;
}

// Of a step with two inputs.
const Operand& other_input(const Step& user, const Step& step) {
  return user.inputs[user.inputs[0].value == step.node ? 1 : 0];
}

bool is_immediate(const Operand& operand) {
  return operand.is_constant() && operand.value->bits() == operand.value->as_int();
}

bool compares_integers(const Node& node) {
  return node.has(kTests) && !node.test().is_instance_test() &&
         (node.input(0).type == Type::kInt || node.input(0).type == Type::kLong);
}

uint32_t loaded_bytes(const Node& load) {
  return load.is(Op::kLoad) ? load.type.lanes << size_shift(load.access().type) : sizeof(int32_t);
}

Instruction updating_instruction(Op op) {
  switch (op) {
    case Op::kAdd: return Inst::kIdAdd;
    case Op::kSub: return Inst::kIdSub;
    case Op::kAnd: return Inst::kIdAnd;
    case Op::kOr: return Inst::kIdOr;
    case Op::kXor: return Inst::kIdXor;
    default: return Inst::kIdNone;
  }
}

// Whether the user's first instruction can take the load's address where it asks source() for the value.
bool takes_memory(const Step& user, const Step& load) {
  const Node& node = *user.node;
  const Node& value = *load.node;
  if (loaded_bytes(value) != value.type.bytes()) return false;
  if (node.has(kTests))
    return compares_integers(node) && (other_input(user, load).in_register() || is_immediate(other_input(user, load)));
  if (node.inputs.back() != &value) return false;
  bool is_one_instruction = updating_instruction(node.op) != Inst::kIdNone || node.is(Op::kMul);
  if (value.is_vector()) {
    bool widens = node.is(Op::kConvert) && node.type.bytes() >= value.type.bytes();
    bool is_plain = (is_one_instruction && !(node.is(Op::kMul) && node.type.lane == Type::kLong)) ||
                    node.is(Op::kMin) || node.is(Op::kMax);
    return processor_has(feature::kAvx2) && value.type.bytes() >= 16 && (widens || is_plain);
  }
  if (value.is_floating()) return processor_has(feature::kAvx) && (is_one_instruction || node.is(Op::kDiv));
  return is_one_instruction && user.inputs[0].reg == user.result;
}

}  // namespace

x86::Mem Emitter::address_of_load(const Step& load) {
  if (load.node->is(Op::kArrayLength)) return place_in(load.inputs[0], kArrayLengthOffset);
  return address_of_access(load, loaded_bytes(*load.node));
}

bool Emitter::emit_fused(const Step& step) {
  if (steps_done_ > 0) {
    --steps_done_;
    return true;
  }
  const Step* user = user_of(step);
  if (user == nullptr || std::ranges::any_of(step.inputs, [&](const Operand& input) { return is_absorbed(input); }))
    return false;
  const Node& node = *step.node;
  if (node.is(Op::kLoad) || node.is(Op::kArrayLength)) {
    if (node.type == Type::kRef) return false;
    if (emit_update(step, *user) || emit_extension(step, *user)) return true;
    // Under stress a guard starts with another instruction.
    if (!takes_memory(*user, step) || (node.state != nullptr && options_.deopt_stress)) return false;
    note_fault(step);
  } else if ((!node.is(Op::kAnd) && !tells_overflow(node.op)) || !compares_integers(*user->node)) {
    return emit_pair(step, *user);
  }
  absorbed_ = &step;
  return true;
}

// As in `a[i] += x`.
bool Emitter::emit_update(const Step& load, const Step& change) {
  const Step* store = user_of(change);
  const Node& loaded = *load.node;
  Instruction instruction = updating_instruction(change.node->op);
  if (store == nullptr || instruction == Inst::kIdNone || !store->node->is(Op::kStore) || !loaded.is(Op::kLoad) ||
      is_in_float_register(loaded.type) || store->node->state != nullptr ||
      !std::ranges::equal(loaded.inputs, store->node->inputs.first(store->inputs.size() - 1)) ||
      loaded.access().offset != store->node->access().offset || loaded.access().type != store->node->access().type) {
    return false;
  }
  const Operand& operand = other_input(change, load);
  if ((change.node->is(Op::kSub) && change.inputs[0].value != &loaded) ||
      !(operand.in_register() || is_immediate(operand)))
    return false;
  note_fault(load);
  a_.emit(instruction, address_of_load(load), truncated(operand, loaded.access().type));
  steps_done_ = 2;
  return true;
}

// As in `a[i] & 255` of bytes, and `(long) a[i]` of ints.
bool Emitter::emit_extension(const Step& load, const Step& user) {
  const Node& node = *user.node;
  uint32_t bytes = loaded_bytes(*load.node);
  bool is_unsigned = load.node->type == Type::kInt && node.is(Op::kAnd) && bytes < 4 &&
                     node.input(1).is_constant((1 << 8 * bytes) - 1);
  bool is_signed = load.node->type == Type::kInt && node.is(Op::kConvert) && node.type == Type::kLong && bytes == 4;
  if (!is_unsigned && !is_signed) return false;
  note_fault(load);
  a_.emit(is_signed ? Inst::kIdMovsxd : Inst::kIdMovzx, gp(user.result, node.type), address_of_load(load));
  steps_done_ = 1;
  return true;
}

// The fusing pass has matched the operations: x << n + y, ~x & y, (x - 1) & y, and -x & y.
bool Emitter::emit_pair(const Step& step, const Step& user) {
  const Node& node = *step.node;
  if (!user.node->is(Op::kAdd) && !user.node->is(Op::kAnd)) return false;
  const Operand& value = step.inputs[0];
  const Operand& other = other_input(user, step);
  if (!other.in_register()) return false;
  x86::Gp result = gp(user.result, node.type);
  bool has_bmi = processor_has(feature::kBmi1);
  if (node.is(Op::kShl) && node.input(1).bits() >= 1 && node.input(1).bits() <= 3) {
    a_.lea(result, x86::ptr(gp64(other.reg), gp64(value.reg), node.input(1).as_int()));
  } else if (has_bmi && node.is(Op::kXor)) {
    a_.andn(result, gp(value.reg, node.type), gp(other.reg, node.type));
  } else if (has_bmi && !node.is(Op::kShl) && other.value == value.value) {
    a_.emit(node.is(Op::kNeg) ? Inst::kIdBlsi : Inst::kIdBlsr, result, gp(value.reg, node.type));
  } else {
    return false;
  }
  steps_done_ = 1;
  return true;
}

}  // namespace demi::jit
