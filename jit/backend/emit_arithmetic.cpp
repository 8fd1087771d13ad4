// Arithmetic and conversions. The result's register may be that of any input.
#include "jit/backend/emitter.h"
#include "runtime/base/fatal.h"
#include "runtime/base/processor.h"

namespace demi::jit {

void Emitter::emit_arithmetic(const Step& step) {
  const Node& node = *step.node;
  if (node.is(Op::kBitcast)) return move(step.result, step.inputs[0]);
  if (node.is(Op::kConvert)) return emit_conversion(step);
  node.is_floating() ? emit_floating(step) : emit_integer(step);
}

void Emitter::emit_integer(const Step& step) {
  const Node& node = *step.node;
  const Operand& right = step.inputs.back();
  Register left = step.inputs[0].reg;
  x86::Gp result = gp(step.result, node.type);
  // Of the operand's width, which a count's result need not have.
  auto count = [&](Instruction instruction) {
    a_.emit(instruction, gp(step.result, right.value->type), source(right));
  };
  bool is_immediate = right.is_constant() && right.value->bits() == right.value->as_int();
  switch (node.op) {
    case Op::kAdd:
      if (step.result == left || step.result == right.reg || !(is_immediate || right.in_register()))
        return emit_binary(Inst::kIdAdd, step);
      a_.lea(result,
             is_immediate ? x86::ptr(gp64(left), right.value->as_int()) : x86::ptr(gp64(left), gp64(right.reg)));
      return;
    case Op::kSub: return emit_binary(Inst::kIdSub, step);
    case Op::kAnd:
      if (right.value->is_constant(UINT8_MAX)) {
        a_.movzx(gp32(step.result), gp32(left).r8());
      } else if (right.value->is_constant(UINT32_MAX)) {
        a_.mov(gp32(step.result), gp32(left));
      } else {
        emit_binary(Inst::kIdAnd, step);
      }
      return;
    case Op::kOr: return emit_binary(Inst::kIdOr, step);
    case Op::kXor: return emit_binary(Inst::kIdXor, step);
    case Op::kMul:
      if (!is_immediate) return emit_binary(Inst::kIdImul, step);
      if (int32_t factor = right.value->as_int(); factor == 3 || factor == 5 || factor == 9) {
        a_.lea(result, x86::ptr(gp64(left), gp64(left), std::countr_zero<uint32_t>(factor - 1)));
      } else {
        a_.imul(result, gp(left, node.type), factor);
      }
      return;
    case Op::kMulHigh:
    case Op::kDiv:
    case Op::kRem: return emit_division(step);
    case Op::kShl:
    case Op::kShr:
    case Op::kUshr:
    case Op::kRotateLeft: return emit_shift(step);
    case Op::kMin:
    case Op::kMax: {
      Operand other = step.result == right.reg ? step.inputs[0] : right;
      if (step.result != right.reg) move(step.result, step.inputs[0]);
      if (other.is_constant()) {
        move(kScratch, other);
        other.reg = kScratch;
      }
      a_.emit(Inst::kIdCmp, result, source(other));
      a_.emit(node.is(Op::kMin) ? Inst::kIdCmovg : Inst::kIdCmovl, result, source(other));
      return;
    }
    case Op::kNeg:
    case Op::kReverseBytes:
      move(step.result, right);
      a_.emit(node.is(Op::kNeg) ? Inst::kIdNeg : Inst::kIdBswap, result);
      return;
    case Op::kBitCount: return count(Inst::kIdPopcnt);
    case Op::kLeadingZeros: return count(Inst::kIdLzcnt);
    case Op::kTrailingZeros: return count(Inst::kIdTzcnt);
    default:
      DEMI_CHECK(node.is(Op::kNarrow));
      a_.emit(node.as<StoredType>().type == Type::kByte || node.as<StoredType>().type == Type::kShort ? Inst::kIdMovsx
                                                                                                      : Inst::kIdMovzx,
              result,
              size_shift(node.as<StoredType>().type) == 0 ? x86::Gp(gp32(left).r8()) : x86::Gp(gp32(left).r16()));
  }
}

// For an instruction that overwrites its first operand.
void Emitter::emit_binary(Instruction instruction, const Step& step) {
  const Node& node = *step.node;
  Operand left = step.inputs[0];
  Operand right = step.inputs[1];
  if (step.result == right.reg && node.has(kCommutes)) std::swap(left, right);
  if (step.result == right.reg && step.result != left.reg) {
    Register scratch = node.is_floating() ? kFloatScratch : kScratch;
    move(scratch, right);
    right.reg = scratch;
  }
  move(step.result, left);
  a_.emit(instruction, source({step.node, step.result}), source(right));
}

void Emitter::emit_shift(const Step& step) {
  const Node& node = *step.node;
  const Operand& distance = step.inputs[1];
  constexpr std::array kShifts{Inst::kIdShl, Inst::kIdSar, Inst::kIdShr, Inst::kIdRol};
  constexpr std::array kFreeShifts{Inst::kIdShlx, Inst::kIdSarx, Inst::kIdShrx};
  size_t kind = static_cast<size_t>(node.op) - static_cast<size_t>(Op::kShl);
  if (distance.is_constant()) {
    move(step.result, step.inputs[0]);
    a_.emit(kShifts[kind], gp(step.result, node.type), distance.value->as_int() & (32 * slot_count(node.type) - 1));
  } else if (kind < kFreeShifts.size() && processor_has(feature::kBmi2)) {
    a_.emit(kFreeShifts[kind], gp(step.result, node.type), source(step.inputs[0]), gp(distance.reg, node.type));
  } else {
    move(kRcx, distance);
    move(kScratch, step.inputs[0]);
    a_.emit(kShifts[kind], gp(kScratch, node.type), x86::cl);
    move(step.result, {step.node, kScratch});
  }
}

void Emitter::emit_division(const Step& step) {
  const Node& node = *step.node;
  x86::Gp rax = gp(kRax, node.type);
  x86::Gp rdx = gp(kRdx, node.type);
  Register right = step.inputs[1].in_register() ? step.inputs[1].reg : kScratch;
  x86::Gp divisor = gp(right, node.type);
  move(kRax, step.inputs[0]);
  move(right, step.inputs[1]);
  if (node.is(Op::kMulHigh)) {
    a_.imul(rdx, rax, divisor);
  } else {
    // The processor traps where Java wraps: on the least value divided by -1.
    Label done = a_.newLabel();
    a_.cmp(divisor, -1);
    a_.je(detour(done, [=, this] {
      a_.neg(rax);
      a_.xor_(rdx, rdx);
    }));
    node.type == Type::kLong ? a_.cqo(rdx, rax) : a_.cdq(rdx, rax);
    a_.idiv(rdx, rax, divisor);
    a_.bind(done);
  }
  move(step.result, {step.node, node.is(Op::kDiv) ? kRax : kRdx});
}

void Emitter::emit_floating(const Step& step) {
  const Node& node = *step.node;
  bool is_double = node.type == Type::kDouble;
  x86::Xmm result = xmm(step.result);
  // Each row: float and double, then both again with three operands.
  auto binary = [&](std::array<Instruction, 4> forms) {
    if (!processor_has(feature::kAvx)) return emit_binary(forms[is_double ? 1 : 0], step);
    a_.emit(forms[is_double ? 3 : 2], result, source(step.inputs[0]), source(step.inputs[1]));
  };
  auto input = [&](size_t index) { return xmm(step.inputs[index].reg); };
  uint64_t sign = uint64_t{1} << (is_double ? 63 : 31);
  switch (node.op) {
    case Op::kAdd: return binary({Inst::kIdAddss, Inst::kIdAddsd, Inst::kIdVaddss, Inst::kIdVaddsd});
    case Op::kSub: return binary({Inst::kIdSubss, Inst::kIdSubsd, Inst::kIdVsubss, Inst::kIdVsubsd});
    case Op::kMul: return binary({Inst::kIdMulss, Inst::kIdMulsd, Inst::kIdVmulss, Inst::kIdVmulsd});
    case Op::kDiv: return binary({Inst::kIdDivss, Inst::kIdDivsd, Inst::kIdVdivss, Inst::kIdVdivsd});
    case Op::kFloatMin:
      return emit_extremum(is_double ? Inst::kIdVminsd : Inst::kIdVminss, node, result, input(0), input(1));
    case Op::kFloatMax:
      return emit_extremum(is_double ? Inst::kIdVmaxsd : Inst::kIdVmaxss, node, result, input(0), input(1));
    case Op::kMulAdd:
      return emit_multiply_add(is_double ? Inst::kIdVfmadd231sd : Inst::kIdVfmadd231ss, result, input(0), input(1),
                               input(2));
    default: break;
  }
  // In place, so that the instruction does not wait for whatever last wrote the result's register.
  move(step.result, step.inputs[0]);
  switch (node.op) {
    case Op::kNeg: a_.xorps(result, pooled(sign)); return;
    case Op::kAbs: a_.andps(result, pooled(sign - 1)); return;
    case Op::kSqrt: a_.emit(is_double ? Inst::kIdSqrtsd : Inst::kIdSqrtss, result, result); return;
    default:
      DEMI_CHECK(node.is(Op::kRound) && is_double);  // The modes are in the processor's order.
      a_.roundsd(result, result, static_cast<int>(node.as<Rounding>()));
  }
}

// The instruction gives its second operand for two zeros or a NaN, so both orders are merged.
void Emitter::emit_extremum(Instruction instruction, const Node& node, const x86::Vec& result, const x86::Vec& left,
                            const x86::Vec& right) {
  x86::Vec other = xmm(kFloatScratch).cloneAs(result);
  a_.emit(instruction, other, left, right);
  a_.emit(instruction, result, right, left);
  if (node.is(Op::kFloatMin)) {
    a_.vorps(result, result, other);
    return;
  }
  // If they differ, it is by a NaN, which stays one, or by the sign of zero, which the subtraction takes off.
  constexpr std::array kSubtractions{Inst::kIdVsubss, Inst::kIdVsubsd, Inst::kIdVsubps, Inst::kIdVsubpd};
  a_.vxorps(result, result, other);
  a_.vorps(other, other, result);
  a_.emit(kSubtractions.at((node.is_vector() ? 2 : 0) + (node.type.lane == Type::kDouble ? 1 : 0)), result, other,
          result);
}

void Emitter::emit_multiply_add(Instruction instruction, const x86::Vec& result, const x86::Vec& left,
                                const x86::Vec& right, const x86::Vec& addend) {
  x86::Vec sum = result == addend ? result : xmm(kFloatScratch).cloneAs(result);
  if (sum != addend) a_.vmovaps(sum, addend);
  a_.emit(instruction, sum, left, right);
  if (sum != result) a_.vmovaps(result, sum);
}

void Emitter::emit_conversion(const Step& step) {
  const Node& node = *step.node;
  const Operand& input = step.inputs[0];
  bool to_double = node.type == Type::kDouble;
  if (!node.is_floating() && input.value->is_floating()) return emit_truncation(step);
  if (node.type == Type::kInt) {
    a_.mov(gp32(step.result), gp32(input.reg));
  } else if (node.type == Type::kLong && input.value->stamp.low >= 0) {
    move(step.result, input);
  } else if (node.type == Type::kLong) {
    a_.movsxd(gp64(step.result), gp32(input.reg));
  } else if (input.value->is_floating()) {
    move(step.result, input);
    a_.emit(to_double ? Inst::kIdCvtss2sd : Inst::kIdCvtsd2ss, xmm(step.result), xmm(step.result));
  } else {
    a_.xorps(xmm(step.result), xmm(step.result));
    a_.emit(to_double ? Inst::kIdCvtsi2sd : Inst::kIdCvtsi2ss, xmm(step.result), source(input));
  }
}

// The processor gives the least value for NaN and for anything out of range. Java gives zero, or the nearer end.
void Emitter::emit_truncation(const Step& step) {
  bool is_double = step.node->input(0).type == Type::kDouble;
  x86::Gp result = gp(step.result, step.node->type);
  x86::Xmm input = xmm(step.inputs[0].reg);
  Label done = a_.newLabel();
  a_.emit(is_double ? Inst::kIdCvttsd2si : Inst::kIdCvttss2si, result, input);
  a_.cmp(result, 1);
  a_.jo(detour(done, [=, this] {
    a_.mov(gp32(kScratch), 0);
    a_.emit(is_double ? Inst::kIdUcomisd : Inst::kIdUcomiss, input, pooled(0));
    a_.cmovp(result, gp64(kScratch).cloneAs(result));
    a_.jbe(done);
    a_.not_(result);
  }));
  a_.bind(done);
}

}  // namespace demi::jit
