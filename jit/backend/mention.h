// A place in machine code that may hold something else in another process.
#pragma once

#include <cstdint>

#include "runtime/base/address_space.h"

namespace demi::jit {

struct Mention {
  enum Kind : uint8_t {
    // The value itself, which may be a mere number.
    kImmediate,
    // The value, as an absolute address in a record or a mirror.
    kPlace,
    // A displacement that depends on where the class, or the selector of the call's target, has its slot.
    kSuperSlot,
    kSelectorSlot,
    // An address within the code, and the distance to a stub.
    kOwnAddress,
    kTransfer,
  };
  static constexpr uint32_t kNotFound = UINT32_MAX;

  // Of a record or a mirror, or of whatever lies where the system chose.
  static constexpr bool may_be_address(uint64_t value) {
    constexpr Region kChosenBySystem{uint64_t{1} << 32, uint64_t{1} << 47};
    return Region{kRecordRegion.begin, kMirrorRegion.end}.contains(value) || kChosenBySystem.contains(value);
  }

  Kind kind;
  uint32_t offset;
  uint64_t value = 0;
};

}  // namespace demi::jit
