// Arrays.fill with a reference, whose loop would test the class and mark a card for each element.
#include <algorithm>

#include "vm/library/jdk.h"
#include "vm/natives/kernels/kernel.h"

namespace demi {
namespace {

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
    shortcut<fill>("fill", "([**)"),
    shortcut<fill_range>("fill", "([*II*)"),
};
const BuiltinTable kTable(jdk::arrays, kMethods);

}  // namespace
}  // namespace demi
