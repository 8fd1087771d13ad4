// Operations on vectors, with AVX2 or else SSE2. The result's register may be that of any input.
#include <algorithm>

#include "jit/backend/emitter.h"
#include "jit/ir/target.h"
#include "runtime/base/processor.h"

namespace demi::jit {
namespace {

struct Form {
  Op op;
  // The letters of the types of the lanes, before and after.
  std::string_view types;
  Instruction avx2;
  Instruction sse2 = Inst::kIdNone;
};

// A form with no types is for any that stay the same.
constexpr std::array kForms{
    Form{Op::kLoad, "", Inst::kIdVmovups, Inst::kIdMovups},
    Form{Op::kStore, "", Inst::kIdVmovups, Inst::kIdMovups},
    Form{Op::kAnd, "", Inst::kIdVpand, Inst::kIdPand},
    Form{Op::kOr, "", Inst::kIdVpor, Inst::kIdPor},
    Form{Op::kXor, "", Inst::kIdVpxor, Inst::kIdPxor},
    Form{Op::kLoad, "ZI", Inst::kIdVpmovzxbd},
    Form{Op::kLoad, "BI", Inst::kIdVpmovsxbd},
    Form{Op::kLoad, "CI", Inst::kIdVpmovzxwd},
    Form{Op::kLoad, "SI", Inst::kIdVpmovsxwd},
    Form{Op::kConvert, "IJ", Inst::kIdVpmovsxdq},
    Form{Op::kConvert, "IF", Inst::kIdVcvtdq2ps, Inst::kIdCvtdq2ps},
    Form{Op::kConvert, "ID", Inst::kIdVcvtdq2pd},
    Form{Op::kConvert, "FD", Inst::kIdVcvtps2pd},
    Form{Op::kConvert, "DF", Inst::kIdVcvtpd2ps},
    Form{Op::kAdd, "BB", Inst::kIdVpaddb, Inst::kIdPaddb},
    Form{Op::kAdd, "SS", Inst::kIdVpaddw, Inst::kIdPaddw},
    Form{Op::kAdd, "II", Inst::kIdVpaddd, Inst::kIdPaddd},
    Form{Op::kAdd, "JJ", Inst::kIdVpaddq, Inst::kIdPaddq},
    Form{Op::kAdd, "FF", Inst::kIdVaddps, Inst::kIdAddps},
    Form{Op::kAdd, "DD", Inst::kIdVaddpd, Inst::kIdAddpd},
    Form{Op::kSub, "BB", Inst::kIdVpsubb, Inst::kIdPsubb},
    Form{Op::kSub, "SS", Inst::kIdVpsubw, Inst::kIdPsubw},
    Form{Op::kSub, "II", Inst::kIdVpsubd, Inst::kIdPsubd},
    Form{Op::kSub, "JJ", Inst::kIdVpsubq, Inst::kIdPsubq},
    Form{Op::kSub, "FF", Inst::kIdVsubps, Inst::kIdSubps},
    Form{Op::kSub, "DD", Inst::kIdVsubpd, Inst::kIdSubpd},
    Form{Op::kMul, "SS", Inst::kIdVpmullw, Inst::kIdPmullw},
    Form{Op::kMul, "II", Inst::kIdVpmulld},
    Form{Op::kMul, "FF", Inst::kIdVmulps, Inst::kIdMulps},
    Form{Op::kMul, "DD", Inst::kIdVmulpd, Inst::kIdMulpd},
    Form{Op::kDiv, "FF", Inst::kIdVdivps, Inst::kIdDivps},
    Form{Op::kDiv, "DD", Inst::kIdVdivpd, Inst::kIdDivpd},
    Form{Op::kSqrt, "FF", Inst::kIdVsqrtps, Inst::kIdSqrtps},
    Form{Op::kSqrt, "DD", Inst::kIdVsqrtpd, Inst::kIdSqrtpd},
    Form{Op::kMin, "II", Inst::kIdVpminsd},
    Form{Op::kMax, "II", Inst::kIdVpmaxsd},
    Form{Op::kSelect, "II", Inst::kIdVpblendvb},
    Form{Op::kSelect, "JJ", Inst::kIdVpblendvb},
    Form{Op::kShl, "II", Inst::kIdVpslld, Inst::kIdPslld},
    Form{Op::kShl, "JJ", Inst::kIdVpsllq, Inst::kIdPsllq},
    Form{Op::kShr, "II", Inst::kIdVpsrad, Inst::kIdPsrad},
    Form{Op::kUshr, "II", Inst::kIdVpsrld, Inst::kIdPsrld},
    Form{Op::kUshr, "JJ", Inst::kIdVpsrlq, Inst::kIdPsrlq},
};

Instruction instruction_for(Op op, Type from, Type to) {
  const std::array letters{static_cast<char>(from), static_cast<char>(to)};
  const auto* form = std::ranges::find_if(kForms, [&](const Form& each) {
    return each.op == op && (each.types.empty() ? from == to : std::ranges::equal(each.types, letters));
  });
  if (form == kForms.end()) return Inst::kIdNone;
  return processor_has(feature::kAvx2) ? form->avx2 : form->sse2;
}

Instruction instruction_for(const Node& node) {
  if (node.inputs.empty()) return Inst::kIdNone;
  Type from = is_access(node) ? node.access().type : node.input(0).type.lane;
  return instruction_for(node.op, from, node.is(Op::kStore) ? from : node.type.lane);
}

x86::Vec vector_register(Register reg, const Node& value) {
  return value.type.bytes() > 16 ? x86::Vec(ymm(reg)) : xmm(reg);
}
x86::Vec vector_register(const Operand& operand) { return vector_register(operand.reg, *operand.value); }

}  // namespace

int vector_bytes() { return processor_has(feature::kAvx2) ? 32 : 16; }

bool has_vector_form(Op op, Type from, Type to) { return instruction_for(op, from, to) != Inst::kIdNone; }

void Emitter::emit_vector(const Step& step) {
  const Node& node = *step.node;
  bool has_avx2 = processor_has(feature::kAvx2);
  Instruction instruction = instruction_for(node);
  switch (node.op) {
    case Op::kEndVectors:
      if (has_avx2) a_.vzeroupper();
      return;
    case Op::kBroadcast: return emit_broadcast(step);
    case Op::kSelect: return emit_blend(instruction, step);
    case Op::kFirstLane: {
      constexpr std::array kMoves{Inst::kIdMovd, Inst::kIdMovq, Inst::kIdVmovd, Inst::kIdVmovq};
      a_.emit(kMoves.at((has_avx2 ? 2 : 0) + (node.type == Type::kLong ? 1 : 0)), gp(step.result, node.type),
              xmm(step.inputs[0].reg));
      return;
    }
    case Op::kUpperHalf:
      if (node.as<ByteCount>().bytes == 16) {
        a_.vextracti128(xmm(step.result), ymm(step.inputs[0].reg), 1);
      } else {
        a_.emit(has_avx2 ? Inst::kIdVpshufd : Inst::kIdPshufd, xmm(step.result), xmm(step.inputs[0].reg),
                Imm(node.as<ByteCount>().bytes == 8 ? 0b1110 : 0b01));
      }
      return;
    case Op::kLoad: a_.emit(instruction, vector_register(step.result, node), address_of_access(step, 0)); return;
    case Op::kStore: a_.emit(instruction, address_of_access(step, 0), vector_register(step.inputs.back())); return;
    default: return emit_vector_arithmetic(instruction, step);
  }
}

void Emitter::emit_vector_arithmetic(Instruction instruction, const Step& step) {
  const Node& node = *step.node;
  x86::Vec result = vector_register(step.result, node);
  const Operand& last = step.inputs.back();
  asmjit::Operand right = last.is_constant()
                              ? asmjit::Operand(Imm(last.value->bits() & (32 * slot_count(node.type.lane) - 1)))
                              : vector_register(last);
  if (step.inputs.size() == 1) {
    a_.emit(instruction, result, right);
  } else if (processor_has(feature::kAvx2)) {
    a_.emit(instruction, result, vector_register(step.inputs[0]), right);
  } else {
    if (step.result == last.reg) {
      move(kFloatScratch, last);
      right = xmm(kFloatScratch);
    }
    move(step.result, step.inputs[0]);
    a_.emit(instruction, result, right);
  }
}

// The processor compares only for equal and for greater.
void Emitter::emit_blend(Instruction instruction, const Step& step) {
  constexpr std::array kComparisons{Inst::kIdVpcmpeqd, Inst::kIdVpcmpeqq, Inst::kIdVpcmpgtd, Inst::kIdVpcmpgtq};
  const Node& node = *step.node;
  size_t is_negated = static_cast<size_t>(node.test().condition) % 2;
  Condition condition = (is_negated != 0 ? node.test().negated() : node.test()).condition;
  size_t greater = condition == Condition::kLess ? 1 : 0;
  x86::Vec mask = vector_register(kFloatScratch, node);
  a_.emit(kComparisons.at((condition == Condition::kEqual ? 0 : 2) + (node.type.lane == Type::kLong ? 1 : 0)), mask,
          vector_register(step.inputs[greater]), vector_register(step.inputs[1 - greater]));
  a_.emit(instruction, vector_register(step.result, node), vector_register(step.inputs[3 - is_negated]),
          vector_register(step.inputs[2 + is_negated]), mask);
}

void Emitter::emit_broadcast(const Step& step) {
  const Node& node = *step.node;
  const Operand& input = step.inputs[0];
  int shift = size_shift(node.type.lane);
  x86::Xmm low = xmm(step.result);
  if (processor_has(feature::kAvx2)) {
    constexpr std::array kBroadcasts{Inst::kIdVpbroadcastb, Inst::kIdVpbroadcastw, Inst::kIdVpbroadcastd,
                                     Inst::kIdVpbroadcastq};
    if (input.reg < kXmm0) a_.vmovq(low, gp64(input.reg));
    a_.emit(kBroadcasts.at(shift), vector_register(step.result, node), input.reg < kXmm0 ? low : xmm(input.reg));
    return;
  }
  constexpr std::array kDoublings{Inst::kIdPunpcklbw, Inst::kIdPunpcklwd, Inst::kIdPunpckldq, Inst::kIdPunpcklqdq};
  move(step.result, input);
  for (Instruction doubling : std::span(kDoublings).subspan(shift)) a_.emit(doubling, low, low);
}

}  // namespace demi::jit
