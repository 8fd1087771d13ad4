#include "vm/library/jdk.h"

#include <algorithm>
#include <bit>

namespace demi::jdk {
namespace {

constexpr KnownClass* kClasses[] = {
#define DEMI_CLASS(variable, name) &variable,
#define DEMI_CLASS_IN(releases, variable, name, ...) &variable,
#define DEMI_NAMES(variable, ...)
#define DEMI_TEXT(variable, text)
#include "vm/library/jdk.def"
};

constexpr size_t kSlots = std::bit_ceil(4 * std::size(kClasses));

// Every class that is loaded, and the holder of every method that runs, is looked for. Most come to an empty slot.
constexpr size_t home_slot(std::string_view name) {
  auto letter = [&](size_t index) -> size_t { return static_cast<uint8_t>(name[index]); };
  return (131 * name.size() + 17 * letter(name.size() - 1) + 59 * letter(name.size() * 3 / 4)) % kSlots;
}

// One more than a place in kClasses; zero is empty. A search goes on to the next slots, wrapping round.
constexpr std::array<uint16_t, kSlots> kIndex = [] {
  std::array<uint16_t, kSlots> index{};
  uint16_t count = 0;
  auto add = [&](std::string_view name) {
    size_t slot = home_slot(name);
    while (index[slot] != 0) slot = (slot + 1) % kSlots;
    index[slot] = ++count;
  };
#define DEMI_CLASS(variable, name) add(name);
#define DEMI_CLASS_IN(releases, variable, name, ...) add(name);
#define DEMI_NAMES(variable, ...)
#define DEMI_TEXT(variable, text)
#include "vm/library/jdk.def"
  return index;
}();

constexpr Box box(Type type, auto& row) {
  return {type, row, row.value, row.value_of, row.unbox, row.hash_code, row.compare};
}

constexpr Box kBoxes[] = {box(Type::kInt, boxed_int),         box(Type::kLong, boxed_long),
                          box(Type::kBoolean, boxed_boolean), box(Type::kDouble, boxed_double),
                          box(Type::kFloat, boxed_float),     box(Type::kChar, boxed_char),
                          box(Type::kByte, boxed_byte),       box(Type::kShort, boxed_short)};

}  // namespace

KnownClass* find(std::string_view class_name) {
  if (class_name.empty()) return nullptr;
  for (size_t slot = home_slot(class_name); kIndex[slot] != 0; slot = (slot + 1) % kSlots) {
    KnownClass* row = kClasses[kIndex[slot] - 1];
    if (row->class_name() == class_name) return row;
  }
  return nullptr;
}

std::span<KnownClass* const> all_classes() { return kClasses; }

const Box& box_of(Type type) { return *std::ranges::find(kBoxes, type, &Box::type); }

const Box* box_of(const Class& klass) {
  const Box* found = std::ranges::find_if(kBoxes, [&](const Box& box) { return box.klass.is(klass); });
  return found != std::end(kBoxes) ? found : nullptr;
}

}  // namespace demi::jdk
