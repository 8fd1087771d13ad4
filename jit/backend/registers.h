// The registers, and the one calling convention of compiled code. The callee keeps kSurviving. An int or a reference is
// always zero-extended in its register.
#pragma once

#include <array>
#include <cstdint>

#include "jit/ir/types.h"
#include "runtime/frames/compiled_frame.h"

namespace demi::jit {

// As in demi::Registers.
enum Register : int8_t {
  kNoRegister = -1,
  kRax,
  kRcx,
  kRdx,
  kRbx,
  kRsp,
  kRbp,
  kRsi,
  kRdi,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15,
  kXmm0 = kGeneralRegisters,
  kXmm15 = kXmm0 + 15,
};
inline constexpr int kRegisterCount = kXmm15 + 1;

using RegisterSet = uint32_t;
constexpr RegisterSet set_of(int index) { return index < 0 ? 0 : RegisterSet{1} << index; }

inline constexpr Register kThreadRegister = kR15;
// Free for any instruction sequence. They carry a stub's first argument and its result.
inline constexpr Register kScratch = kR11;
inline constexpr Register kFloatScratch = kXmm15;
// A stub's second argument, and the input that a call has besides its arguments.
inline constexpr Register kExtra = kR10;

inline constexpr RegisterSet kIntegerRegisters = 0xffff & ~(set_of(kRsp) | set_of(kScratch) | set_of(kThreadRegister));
inline constexpr RegisterSet kFloatRegisters = 0xffff0000 & ~set_of(kFloatScratch);
inline constexpr RegisterSet kSavedByC = set_of(kRbx) | set_of(kRbp) | set_of(kR12) | set_of(kR13) | set_of(kR14);
static_assert((kSurviving & ~kSavedByC) == 0);

constexpr bool is_floating(Type type) { return type == Type::kFloat || type == Type::kDouble; }
constexpr bool is_in_float_register(ValueType type) { return type.is_vector() || is_floating(type.lane); }
constexpr RegisterSet registers_for(ValueType type) {
  return is_in_float_register(type) ? kFloatRegisters : kIntegerRegisters;
}
constexpr Register result_register(Type type) { return is_floating(type) ? kXmm0 : kRax; }
inline constexpr Register kReceiverRegister = kRdi;

inline constexpr std::array kIntegerArguments{kReceiverRegister, kRsi, kRdx, kRcx, kR8, kR9};

// Whether its argument slots are the first of kIntegerArguments, so that nobody need read its descriptor.
inline bool has_slots_in_registers(const Method& method) {
  return method.has_plain_arguments && method.argument_slots <= kIntegerArguments.size();
}

// Places arguments in turn: in C's registers, then in words at the bottom of the caller's frame.
class ArgumentPlacer {
 public:
  Location next(Type type) {
    constexpr uint32_t kFloatArguments = 8;
    if (is_floating(type) && floats_ < kFloatArguments) return {Location::kRegister, kXmm0 + floats_++};
    if (!is_floating(type) && integers_ < kIntegerArguments.size()) {
      return {Location::kRegister, static_cast<uint32_t>(kIntegerArguments[integers_++])};
    }
    return {Location::kStack, stack_words_++};
  }

 private:
  uint32_t integers_ = 0;
  uint32_t floats_ = 0;
  uint32_t stack_words_ = 0;
};

// Calls `visit(Type, int slot, Location)` for the receiver, if there is one, and for each parameter.
template <typename Visit>
void for_each_argument(const Method& method, Visit visit) {
  ArgumentPlacer placer;
  int slot = 0;
  auto place = [&](Type type, std::string_view /*descriptor*/) {
    visit(type, slot, placer.next(type));
    slot += slot_count(type);
  };
  if (!method.is_static()) place(Type::kRef, {});
  for_each_parameter(method.descriptor, place);
}

}  // namespace demi::jit
