// Comparisons and type tests, and the operations that choose by them.
#include "jit/backend/emitter.h"
#include "jit/frontend/premises.h"
#include "jit/ir/simplifier.h"
#include "runtime/base/processor.h"

namespace demi::jit {

using x86::CondCode;

namespace {

bool is_order(Test test) { return test.condition != Condition::kEqual && test.condition != Condition::kNotEqual; }

}  // namespace

void Emitter::set_overflow_flag(const Step& step) {
  constexpr std::array kInstructions{Inst::kIdAdd, Inst::kIdSub, Inst::kIdImul};
  move(kScratch, step.inputs[0]);
  a_.emit(kInstructions[static_cast<size_t>(step.node->op) - static_cast<size_t>(Op::kAddOverflows)],
          gp(kScratch, step.node->input(0).type), source(step.inputs[1]));
}

void Emitter::emit_overflow(const Step& step) {
  set_overflow_flag(step);
  a_.seto(gp32(step.result).r8());
  a_.movzx(gp32(step.result), gp32(step.result).r8());
}

CondCode Emitter::compare_integers(const Step& step, Test test) {
  constexpr std::array kCodes{CondCode::kE,  CondCode::kNE, CondCode::kL,  CondCode::kGE, CondCode::kG,
                              CondCode::kLE, CondCode::kB,  CondCode::kAE, CondCode::kA,  CondCode::kBE};
  if (is_absorbed(step.inputs[0]) && tells_overflow(absorbed_->node->op)) {
    set_overflow_flag(*absorbed_);
    return test.condition == Condition::kEqual ? CondCode::kNO : CondCode::kO;
  }
  if (is_absorbed(step.inputs[0]) && absorbed_->node->is(Op::kAnd)) {
    asmjit::Operand value = source(absorbed_->inputs[0]);
    asmjit::Operand mask = source(absorbed_->inputs[1]);
    a_.emit(Inst::kIdTest, mask.isMem() ? mask : value, mask.isMem() ? value : mask);
  } else if (asmjit::Operand left = source(step.inputs[0]); left.isReg() && step.node->input(1).is_constant(0)) {
    a_.emit(Inst::kIdTest, left, left);
  } else {
    emit_with(Inst::kIdCmp, left, step.inputs[1]);
  }
  return kCodes[static_cast<size_t>(test.condition)];
}

void Emitter::branch(const Step& step, Test test, const Label& target) {
  if (test.is_instance_test()) return branch_on_instance(step, test, target);
  if (step.node->input(0).is_floating()) return branch_on_floats(step, test, target);
  a_.j(compare_integers(step, test), target);
}

// Unordered operands set the flags of "below" and of "equal" at once, and the parity flag.
// So the code that this gives is the whole answer only for an order.
CondCode Emitter::compare_floats(const Step& step, Test test) {
  Operand left = step.inputs[0];
  Operand right = step.inputs[1];
  bool is_less = test.condition == Condition::kLess || test.condition == Condition::kLessOrEqual;
  if (is_order(test) && is_less != test.if_special) {
    if (!right.in_register()) move(kFloatScratch, right);
    if (!right.in_register()) right.reg = kFloatScratch;
    std::swap(left, right);
    test = test.mirrored();
  }
  a_.emit(left.value->type == Type::kDouble ? Inst::kIdUcomisd : Inst::kIdUcomiss, source(left), source(right));
  constexpr std::array kCodes{CondCode::kE, CondCode::kNE, CondCode::kB, CondCode::kAE, CondCode::kA, CondCode::kBE};
  return kCodes[static_cast<size_t>(test.condition)];
}

void Emitter::branch_on_floats(const Step& step, Test test, const Label& target) {
  CondCode code = compare_floats(step, test);
  Label done = a_.newLabel();
  if (!is_order(test) && (test.condition == Condition::kEqual) != test.if_special)
    a_.jp(test.if_special ? target : done);
  a_.j(code, target);
  a_.bind(done);
}

int Emitter::predicate_for(Test test) {
  // By the condition: false for NaN, then true.
  constexpr std::array<std::array<int, 2>, 6> kPredicates{{{0, 8}, {12, 4}, {1, 9}, {13, 5}, {14, 6}, {2, 10}}};
  return kPredicates.at(static_cast<size_t>(test.condition)).at(test.if_special ? 1 : 0);
}

void Emitter::branch_on_instance(const Step& step, Test test, const Label& target) {
  Register object = step.inputs[0].reg;
  const Operand& wanted = step.inputs[1];
  const Class* known = wanted.is_constant() ? &wanted.value->as_class() : nullptr;
  bool jumps_if_instance = test.condition == Condition::kInstance;
  Label done = a_.newLabel();
  Label yes = jumps_if_instance ? target : done;
  Label no = jumps_if_instance ? done : target;
  if (!step.node->test().skips_null) {
    a_.emit(Inst::kIdTest, source(step.inputs[0]), source(step.inputs[0]));
    a_.jz(test.if_special ? target : done);
  }
  bool is_hashed = known != nullptr && known->super_index >= kDisplayDepth;
  x86::Mem slot = is_hashed ? a_.slot_at(kScratch, slot_offset_of(*known), Mention::kSuperSlot, known)
                            : at(kScratch, known != nullptr ? slot_offset_of(*known) : offsetof(Class, supers));
  bool is_final = known != nullptr && declared_stamp(&wanted.value->as_class()).is_exact;
  if (is_final) {
    slot = at(object, 0);
  } else if (known != nullptr) {
    a_.mov(gp32(kScratch), at(object, 0));
  } else {
    a_.imul(gp32(kScratch), at(wanted.reg, offsetof(Class, super_index)), sizeof(uint32_t));
    a_.add(gp32(kScratch), at(object, 0));
  }
  a_.emit(Inst::kIdCmp, slot, source(wanted));
  auto search = [=, this] {
    a_.mov(gp32(kScratch), at(object, 0));
    known != nullptr ? a_.push(low_address(known)) : a_.push(gp64(wanted.reg));
    call_stub(Stub::kSuperSearch);
    a_.je(yes);
  };
  if (is_final || (known != nullptr && !is_hashed)) {
    a_.j(jumps_if_instance ? CondCode::kE : CondCode::kNE, target);
  } else if (step.node->is(Op::kGuard) && !jumps_if_instance) {
    a_.jne(detour(no, search));
  } else {
    a_.je(yes);
    a_.cmp(slot, kSupersCollide);
    a_.je(detour(no, search));
    if (!jumps_if_instance) a_.jmp(no);
  }
  a_.bind(done);
}

void Emitter::emit_switch(const Step& step) {
  a_.jmp(x86::ptr_abs(INT32_MAX, gp64(step.inputs[0].reg), 3, sizeof(uint64_t)));
  a_.end_with_address_of(jump_tables_.emplace_back(a_.newLabel(), step.node).first);
}

void Emitter::emit_guard(const Step& step) {
  if (options_.deopt_stress && !step.node->as<Check>().presumes_failure) {
    a_.dec(absolute(low_address(&stress_countdown())));
    a_.js(later([this, &step] { call_exit(Stub::kStress, step); }));
  }
  branch(step, step.node->test().negated(), later([this, &step] { call_exit(Stub::kDeoptimize, step); }));
}

void Emitter::emit_select(const Step& step) {
  const Node& node = *step.node;
  Operand if_true = step.inputs[2];
  Operand if_false = step.inputs[3];
  bool tests_floats = node.input(0).is_floating();
  if (tests_floats && node.type == node.input(0).type && processor_has(feature::kAvx)) {
    bool is_double = node.type == Type::kDouble;
    x86::Xmm mask = xmm(kFloatScratch);
    a_.emit(is_double ? Inst::kIdVcmpsd : Inst::kIdVcmpss, mask, source(step.inputs[0]), source(step.inputs[1]),
            predicate_for(node.test()));
    a_.emit(is_double ? Inst::kIdVblendvpd : Inst::kIdVblendvps, xmm(step.result), xmm(if_false.reg), xmm(if_true.reg),
            mask);
    return;
  }
  if (node.is_floating() || (tests_floats && !is_order(node.test())) || node.test().is_instance_test()) {
    Label taken = a_.newLabel();
    Label done = a_.newLabel();
    branch(step, node.test(), taken);
    move(step.result, if_false);
    a_.short_().jmp(done);
    a_.bind(taken);
    move(step.result, if_true);
    a_.bind(done);
    return;
  }
  CondCode code = tests_floats ? compare_floats(step, node.test()) : compare_integers(step, node.test());
  if (node.type != Type::kRef && ((if_true.value->is_constant(1) && if_false.value->is_constant(0)) ||
                                  (if_true.value->is_constant(0) && if_false.value->is_constant(1)))) {
    // All of the register is written first, so that the instruction does not wait for its old value.
    a_.mov(gp32(step.result), 0);
    a_.set(if_true.value->is_constant(1) ? code : x86::negateCond(code), gp32(step.result).r8());
    return;
  }
  if (if_true.reg == step.result || (if_true.is_constant() && if_false.reg != step.result)) {
    std::swap(if_true, if_false);
    code = x86::negateCond(code);
  }
  if (if_true.is_constant()) {
    move(kScratch, if_true);
    if_true.reg = kScratch;
  }
  move(step.result, if_false);
  a_.emit(Inst::cmovccFromCond(code), gp(step.result, node.type), source(if_true));
}

void Emitter::emit_comparison(const Step& step) {
  const Node& node = *step.node;
  x86::Gp result = gp32(step.result);
  bool is_floating = node.input(0).is_floating();
  Instruction compare = node.input(0).type == Type::kDouble ? Inst::kIdUcomisd : Inst::kIdUcomiss;
  // Unordered reads as "below", so the operands are exchanged if it should count as greater.
  bool is_exchanged = is_floating && node.as<Unordered>() == Unordered::kGreater;
  a_.emit(is_floating ? compare : Inst::kIdCmp, source(step.inputs[is_exchanged ? 1 : 0]),
          source(step.inputs[is_exchanged ? 0 : 1]));
  a_.set(is_floating ? CondCode::kA : CondCode::kG, (is_exchanged ? gp32(kScratch) : result).r8());
  a_.set(is_floating ? CondCode::kB : CondCode::kL, (is_exchanged ? result : gp32(kScratch)).r8());
  a_.sub(result.r8(), gp32(kScratch).r8());
  a_.movsx(result, result.r8());
}

}  // namespace demi::jit
