// A dissolved object is *mixed* if, on some paths, it is an object that exists already, or null. It then starts with
// two more fields, at offsets in the header.
#pragma once

#include "jit/ir/payloads.h"
#include "runtime/objects/object.h"

namespace demi::jit {

// 1 on those paths, where the other fields mean nothing; and the reference there.
inline constexpr Access kExistsField{Type::kInt, 0};
inline constexpr Access kExistingField{Type::kRef, sizeof(int32_t)};

constexpr bool is_real_field(int64_t offset) { return offset >= kHeaderSize; }

}  // namespace demi::jit
