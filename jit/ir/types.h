// The types of the graph's values, and the sets of them that signatures are made of.
#pragma once

#include <cstdint>

#include "runtime/base/fatal.h"
#include "runtime/base/value.h"

namespace demi::jit {

// An int, a long, a float, a double, a reference or nothing; or a vector, whose lanes may be bytes and shorts too. A
// class record is an int, and any other address a long.
struct ValueType {
  Type lane;
  uint8_t lanes = 1;

  constexpr ValueType(Type scalar) : lane(scalar) {}
  constexpr ValueType(Type lane, int lanes) : lane(lane), lanes(lanes) {}

  constexpr bool is_vector() const { return lanes > 1; }
  constexpr uint32_t bytes() const { return lanes << size_shift(lane); }
  constexpr bool operator==(const ValueType&) const = default;
  constexpr bool operator==(Type scalar) const { return lane == scalar && lanes == 1; }
  operator Type() const {
    DEMI_ASSERT(!is_vector());
    return lane;
  }
};

// What a result or an input may be.
using TypeSet = uint16_t;
namespace accepts {

inline constexpr TypeSet kInt = 1 << 0;
inline constexpr TypeSet kLong = 1 << 1;
inline constexpr TypeSet kFloat = 1 << 2;
inline constexpr TypeSet kDouble = 1 << 3;
inline constexpr TypeSet kRef = 1 << 4;
inline constexpr TypeSet kVector = 1 << 5;
inline constexpr TypeSet kVoid = 1 << 6;
inline constexpr TypeSet kInteger = kInt | kLong;
inline constexpr TypeSet kFloating = kFloat | kDouble;
inline constexpr TypeSet kNumber = kInteger | kFloating;
inline constexpr TypeSet kScalar = kNumber | kRef;
inline constexpr TypeSet kValue = kScalar | kVector;
// A reference, or its Address.
inline constexpr TypeSet kObject = kRef | kLong;
inline constexpr TypeSet kBase = kRef | kInteger;

// For inputs only: the type of the result; that of the first input, or a class if the node is an instance test.
inline constexpr TypeSet kSame = 1 << 7;
inline constexpr TypeSet kAsFirst = 1 << 8;
// Added to one input of a signature: it may be missing; there may be any number of it.
inline constexpr TypeSet kOptional = 1 << 9;
inline constexpr TypeSet kMany = 1 << 10;

}  // namespace accepts

}  // namespace demi::jit
