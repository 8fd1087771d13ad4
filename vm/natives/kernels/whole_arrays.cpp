// The loops of java.util.Arrays that the compiler cannot put in vectors: hashing numbers, and filling with a reference.
#include <algorithm>
#include <array>

#include "vm/library/jdk.h"
#include "vm/natives/kernels/kernel.h"

namespace demi {
namespace {

constexpr size_t kLanes = 32;

// 31 to the powers from kLanes down to zero.
constexpr auto kPowers = [] {
  std::array<uint32_t, kLanes + 1> powers{};
  powers[kLanes] = 1;
  for (size_t i = kLanes; i > 0; --i) powers[i - 1] = powers[i] * 31;
  return powers;
}();

// Each lane hashes every kLanes-th element. The number of elements is a multiple of that.
template <typename Element>
[[gnu::target("avx2"), gnu::noinline]] uint32_t hash_in_lanes(uint32_t sum, std::span<Element> elements) {
  std::array<uint32_t, kLanes> lanes{};
  lanes.back() = sum;
  for (size_t at = 0; at < elements.size(); at += kLanes) {
    for (size_t i = 0; i < kLanes; ++i) lanes[i] = lanes[i] * kPowers[0] + static_cast<uint32_t>(elements[at + i]);
  }
  sum = 0;
  for (size_t i = 0; i < kLanes; ++i) sum += lanes[i] * kPowers[i + 1];
  return sum;
}

template <typename Element>
int32_t hash(Pieces& pieces, Array* array) {
  if (array == nullptr) return 0;
  auto sum = static_cast<uint32_t>(pieces.done == 0 ? 1 : pieces.carry);
  std::span<Element> elements = pieces.next(within<Element>(array));
  size_t whole = elements.size() / kLanes * kLanes;
  if (whole != 0) sum = hash_in_lanes(sum, elements.first(whole));
  for (Element element : elements.subspan(whole)) sum = sum * 31 + static_cast<uint32_t>(element);
  pieces.carry = sum;
  return static_cast<int32_t>(sum);
}

int32_t fill_range(Pieces& pieces, Array* array, int32_t from, int32_t to, Object* value) {
  if (!holds(array, from, int64_t{to} - from)) return kUnfinished;
  if (value != nullptr && !value->is_instance_of(*array->klass->component)) return kUnfinished;
  std::span<Ref> slots = pieces.next(within<Ref>(array, from, to - from));
  Cards::store_in_bulk(slots.data(), slots.size_bytes(), [&] {
    constexpr size_t kAtOnce = 8;
    size_t at = 0;
    for (; at + kAtOnce <= slots.size(); at += kAtOnce) std::fill_n(&slots[at], kAtOnce, Ref(value));
    std::ranges::fill(slots.subspan(at), Ref(value));
  });
  return 0;
}

int32_t fill(Pieces& pieces, Array* array, Object* value) {
  return fill_range(pieces, array, 0, array != nullptr ? array->length : 0, value);
}

constexpr BuiltinMethod kMethods[] = {
    kernel<hash<int8_t>, Touch::kReads, Type::kByte>("hashCode", "([B)").needing(feature::kAvx2),
    kernel<hash<uint16_t>, Touch::kReads, Type::kChar>("hashCode", "([C)").needing(feature::kAvx2),
    kernel<hash<int16_t>, Touch::kReads, Type::kShort>("hashCode", "([S)").needing(feature::kAvx2),
    kernel<hash<int32_t>, Touch::kReads, Type::kInt>("hashCode", "([I)").needing(feature::kAvx2),
    shortcut<fill>("fill", "([**)"),
    shortcut<fill_range>("fill", "([*II*)"),
};
const BuiltinTable kTable(jdk::arrays, kMethods);

}  // namespace
}  // namespace demi
