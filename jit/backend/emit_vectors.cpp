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
    Form{Op::kBitcast, "IF", Inst::kIdVmovups, Inst::kIdMovups},
    Form{Op::kBitcast, "FI", Inst::kIdVmovups, Inst::kIdMovups},
    Form{Op::kBitcast, "JD", Inst::kIdVmovups, Inst::kIdMovups},
    Form{Op::kBitcast, "DJ", Inst::kIdVmovups, Inst::kIdMovups},
    Form{Op::kReverseLanes, "", Inst::kIdVpshufb},
    Form{Op::kBlend, "", Inst::kIdVpblendvb},
    Form{Op::kLoad, "ZS", Inst::kIdVpmovzxbw},
    Form{Op::kLoad, "BS", Inst::kIdVpmovsxbw},
    Form{Op::kLoad, "ZI", Inst::kIdVpmovzxbd},
    Form{Op::kLoad, "BI", Inst::kIdVpmovsxbd},
    Form{Op::kLoad, "CI", Inst::kIdVpmovzxwd},
    Form{Op::kLoad, "SI", Inst::kIdVpmovsxwd},
    Form{Op::kConvert, "SB", Inst::kIdVpshufb},
    Form{Op::kConvert, "IB", Inst::kIdVpshufb},
    Form{Op::kConvert, "IS", Inst::kIdVpshufb},
    Form{Op::kConvert, "JI", Inst::kIdVpshufb},
    Form{Op::kConvert, "FI", Inst::kIdVcvttps2dq},
    Form{Op::kConvert, "DI", Inst::kIdVcvttpd2dq},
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
    Form{Op::kMul, "JJ", Inst::kIdVpmuludq},
    Form{Op::kMulHigh, "II", Inst::kIdVpmuldq},
    Form{Op::kMul, "FF", Inst::kIdVmulps, Inst::kIdMulps},
    Form{Op::kMul, "DD", Inst::kIdVmulpd, Inst::kIdMulpd},
    Form{Op::kDiv, "FF", Inst::kIdVdivps, Inst::kIdDivps},
    Form{Op::kDiv, "DD", Inst::kIdVdivpd, Inst::kIdDivpd},
    Form{Op::kSqrt, "FF", Inst::kIdVsqrtps, Inst::kIdSqrtps},
    Form{Op::kSqrt, "DD", Inst::kIdVsqrtpd, Inst::kIdSqrtpd},
    Form{Op::kRound, "DD", Inst::kIdVroundpd},
    Form{Op::kMulAdd, "FF", Inst::kIdVfmadd231ps},
    Form{Op::kMulAdd, "DD", Inst::kIdVfmadd231pd},
    Form{Op::kFloatMin, "FF", Inst::kIdVminps},
    Form{Op::kFloatMin, "DD", Inst::kIdVminpd},
    Form{Op::kFloatMax, "FF", Inst::kIdVmaxps},
    Form{Op::kFloatMax, "DD", Inst::kIdVmaxpd},
    Form{Op::kMin, "BB", Inst::kIdVpminsb},
    Form{Op::kMin, "SS", Inst::kIdVpminsw},
    Form{Op::kMin, "II", Inst::kIdVpminsd},
    Form{Op::kMax, "BB", Inst::kIdVpmaxsb},
    Form{Op::kMax, "SS", Inst::kIdVpmaxsw},
    Form{Op::kMax, "II", Inst::kIdVpmaxsd},
    Form{Op::kMask, "BB", Inst::kIdVpcmpgtb},
    Form{Op::kMask, "SS", Inst::kIdVpcmpgtw},
    Form{Op::kMask, "II", Inst::kIdVpcmpgtd},
    Form{Op::kMask, "JJ", Inst::kIdVpcmpgtq},
    Form{Op::kMask, "FI", Inst::kIdVcmpps},
    Form{Op::kMask, "DJ", Inst::kIdVcmppd},
    Form{Op::kShl, "SS", Inst::kIdVpsllw, Inst::kIdPsllw},
    Form{Op::kShr, "SS", Inst::kIdVpsraw, Inst::kIdPsraw},
    Form{Op::kUshr, "SS", Inst::kIdVpsrlw, Inst::kIdPsrlw},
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
  Type to = node.is(Op::kStore) ? node.stored().type.lane : node.type.lane;
  if (!is_access(node)) return instruction_for(node.op, node.input(0).type.lane, to);
  return instruction_for(node.op, size_shift(node.access().type) == size_shift(to) ? to : node.access().type, to);
}

x86::Vec vector_register(Register reg, const Node& value) {
  return value.type.bytes() > 16 ? x86::Vec(ymm(reg)) : xmm(reg);
}
x86::Vec vector_register(const Operand& operand) { return vector_register(operand.reg, *operand.value); }

// Eight bytes of a vector.
uint64_t pack(int first, const auto& byte_at) {
  uint64_t word = 0;
  for (int i = 0; i < 8; ++i) word |= uint64_t{static_cast<uint8_t>(byte_at(first + i))} << (8 * i);
  return word;
}

bool is_widened(const Node& node) { return node.is(Op::kConvert) && node.input(0).type.lane == Type::kInt; }

}  // namespace

int vector_bytes() { return processor_has(feature::kAvx2) ? 32 : 16; }

bool has_vector_form(const Node& node) {
  // Any processor can make a vector and take it apart.
  if (node.has(kUnique)) return true;
  bool shifts_by_vector = node.op >= Op::kShl && node.op <= Op::kUshr && node.input(1).is_vector();
  return instruction_for(node) != Inst::kIdNone &&
         (!shifts_by_vector || (processor_has(feature::kAvx2) && size_shift(node.type.lane) >= size_shift(Type::kInt)));
}

void Emitter::emit_vector(const Step& step) {
  const Node& node = *step.node;
  bool has_avx2 = processor_has(feature::kAvx2);
  switch (node.op) {
    case Op::kEndVectors:
      if (has_avx2) a_.vzeroupper();
      return;
    case Op::kBroadcast: return emit_broadcast(step);
    case Op::kConstants: return emit_constants(step);
    case Op::kFirstLane: {
      if (node.is_floating()) return move(step.result, step.inputs[0]);
      a_.emit(in_best_encoding(node.type == Type::kLong ? Inst::kIdMovq : Inst::kIdMovd), gp(step.result, node.type),
              xmm(step.inputs[0].reg));
      return;
    }
    case Op::kMaskBits: a_.vpmovmskb(gp32(step.result), vector_register(step.inputs[0])); return;
    case Op::kUpperHalf:
      if (node.as<ByteCount>().bytes == 16) {
        a_.vextracti128(xmm(step.result), ymm(step.inputs[0].reg), 1);
      } else {
        a_.emit(has_avx2 ? Inst::kIdVpshufd : Inst::kIdPshufd, xmm(step.result), xmm(step.inputs[0].reg),
                Imm(node.as<ByteCount>().bytes == 8 ? 0b1110 : 0b01));
      }
      return;
    case Op::kLoad:
    case Op::kStore: return emit_vector_access(step);
    default: {
      Instruction instruction = instruction_for(node);
      if (instruction == Inst::kIdVpshufb) return emit_shuffle(step);
      if (!emit_vector_sequence(instruction, step)) emit_vector_arithmetic(instruction, step);
    }
  }
}

void Emitter::emit_vector_access(const Step& step) {
  const Node& node = *step.node;
  Operand value = node.is(Op::kLoad) ? Operand{step.node, step.result} : step.inputs.back();
  Instruction instruction = instruction_for(node);
  if (uint32_t bytes = value.value->type.bytes();
      bytes < 16 && size_shift(node.access().type) == size_shift(value.value->type.lane)) {
    instruction = in_best_encoding(bytes == 8 ? Inst::kIdMovq : Inst::kIdMovd);
  }
  x86::Mem address = address_of_access(step, 0);
  node.is(Op::kLoad) ? a_.emit(instruction, vector_register(value), address)
                     : a_.emit(instruction, address, vector_register(value));
}

void Emitter::emit_vector_arithmetic(Instruction instruction, const Step& step) {
  const Node& node = *step.node;
  x86::Vec result = vector_register(step.result, node);
  const Operand& last = step.inputs.back();
  asmjit::Operand right = last.is_constant()  ? asmjit::Operand(Imm(last.value->bits()))
                          : is_absorbed(last) ? source(last)
                                              : vector_register(last);
  if (node.op >= Op::kShl && node.op <= Op::kUshr && !last.is_constant()) {
    constexpr std::array kShifts{Inst::kIdVpsllvd, Inst::kIdVpsravd, Inst::kIdVpsrlvd,
                                 Inst::kIdVpsllvq, Inst::kIdNone,    Inst::kIdVpsrlvq};
    instruction = kShifts.at(static_cast<size_t>(node.op) - static_cast<size_t>(Op::kShl) +
                             (node.type.lane == Type::kLong ? 3 : 0));
  }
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

// Emits those that are more than their instruction with the inputs in order, and says whether this is one.
bool Emitter::emit_vector_sequence(Instruction instruction, const Step& step) {
  const Node& node = *step.node;
  x86::Vec result = vector_register(step.result, node);
  x86::Vec scratch = vector_register(kFloatScratch, node);
  auto input = [&](size_t index) { return vector_register(step.inputs[index]); };
  switch (node.op) {
    case Op::kRound: a_.emit(instruction, result, input(0), static_cast<int>(node.as<Rounding>())); return true;
    case Op::kBlend: a_.emit(instruction, result, input(1), input(0), input(2)); return true;
    case Op::kMulAdd: emit_multiply_add(instruction, result, input(0), input(1), input(2)); return true;
    case Op::kFloatMin:
    case Op::kFloatMax: emit_extremum(instruction, node, result, input(0), input(1)); return true;
    case Op::kMask:
      if (is_floating(node.input(0).type.lane)) {
        a_.emit(instruction, result, input(0), input(1), predicate_for(node.test()));
      } else if (node.test().condition == Condition::kEqual) {
        constexpr std::array kEqualities{Inst::kIdVpcmpeqb, Inst::kIdVpcmpeqw, Inst::kIdVpcmpeqd, Inst::kIdVpcmpeqq};
        a_.emit(kEqualities.at(size_shift(node.type.lane)), result, input(0), input(1));
      } else {
        size_t greater = node.test().condition == Condition::kLess ? 1 : 0;
        a_.emit(instruction, result, input(greater), input(1 - greater));
      }
      return true;
    case Op::kMulHigh: {
      // The instruction multiplies the even lanes. One factor is the same in all, and may be on either side.
      size_t uniform = node.input(1).is(Op::kBroadcast) ? 1 : 0;
      a_.vpsrlq(scratch, input(1 - uniform), 32);
      a_.emit(instruction, scratch, scratch, input(uniform));
      a_.emit(instruction, result, input(0), input(1));
      a_.vpsrlq(result, result, 32);
      a_.vpblendd(result, result, scratch, 0b10101010);
      return true;
    }
    case Op::kMul:
      if (node.type.lane != Type::kLong) return false;
      if (is_widened(node.input(0)) && is_widened(node.input(1))) {
        a_.vpmuldq(result, input(0), input(1));
        return true;
      }
      // The product of the low halves, plus in the high half the sum of the two crosswise ones.
      a_.vpshufd(scratch, input(1), 0b10110001);
      a_.vpmulld(scratch, scratch, input(0));
      a_.emit(instruction, result, input(0), input(1));
      a_.vphaddd(scratch, scratch, scratch);
      a_.vpshufd(scratch, scratch, 0b01010000);
      a_.vpsllq(scratch, scratch, 32);
      a_.vpaddq(result, result, scratch);
      return true;
    default: return false;
  }
}

// Narrows the lanes, or reverses them. Bytes move only within each half of a wide register.
void Emitter::emit_shuffle(const Step& step) {
  const Node& node = *step.node;
  const Operand& input = step.inputs[0];
  int size = 1 << size_shift(node.type.lane);
  int from_size = 1 << size_shift(input.value->type.lane);
  int lanes = std::min<int>(node.type.lanes, 16 / from_size);
  auto origin = [&](int byte) {
    return (node.is(Op::kConvert) ? byte / size : lanes - 1 - byte / size) * from_size + byte % size;
  };
  x86::Mem order = pooled(pack(0, origin), pack(8, origin));
  x86::Xmm result = xmm(step.result);
  x86::Xmm upper = xmm(kFloatScratch);
  bool is_wide = lanes < node.type.lanes;
  if (is_wide && node.is(Op::kReverseLanes)) {
    a_.vbroadcasti128(upper.ymm(), order);
    a_.vpshufb(result.ymm(), ymm(input.reg), upper.ymm());
    a_.vpermq(result.ymm(), result.ymm(), 0b01001110);
    return;
  }
  if (is_wide) a_.vextracti128(upper, ymm(input.reg), 1);
  if (is_wide && node.type.lane == Type::kInt) {
    a_.vshufps(result, xmm(input.reg), upper, 0b10001000);
    return;
  }
  a_.vpshufb(result, xmm(input.reg), order);
  if (!is_wide) return;
  a_.vpshufb(upper, upper, order);
  a_.emit(lanes * size == 8 ? Inst::kIdVpunpcklqdq : Inst::kIdVpunpckldq, result, result, upper);
}

void Emitter::emit_constants(const Step& step) {
  const Node& node = *step.node;
  int size = 1 << size_shift(node.type.lane);
  auto byte_at = [&](int byte) { return node.input(byte / size % node.type.lanes).bits() >> (8 * (byte % size)); };
  a_.emit(in_best_encoding(Inst::kIdMovups), xmm(step.result), pooled(pack(0, byte_at), pack(8, byte_at)));
  if (node.type.bytes() > 16)
    a_.vinserti128(ymm(step.result), ymm(step.result), pooled(pack(16, byte_at), pack(24, byte_at)), 1);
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
