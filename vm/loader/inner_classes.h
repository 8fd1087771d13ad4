// Reading the InnerClasses attribute (JVMS 4.7.6).
#pragma once

#include <optional>

#include "runtime/records/attributes.h"
#include "runtime/records/class.h"
#include "runtime/records/constant_pool.h"

namespace demi {

// Pool indexes, of which `outer` and `name` may be zero.
struct InnerClass {
  uint16_t inner;
  uint16_t outer;
  uint16_t name;
  uint16_t access;
};

// The first row that is wanted.
template <typename Wanted>
std::optional<InnerClass> find_row(const Class& klass, Wanted is_wanted) {
  const uint8_t* next = find_attribute(klass, "InnerClasses").data();
  auto u2 = [&] { return read_u2(next += 2); };
  for (int left = IndexList(next).size(); left > 0; --left) {
    if (InnerClass row{u2(), u2(), u2(), u2()}; is_wanted(row)) return row;
  }
  return std::nullopt;
}

inline bool names(const Class& user, int index, const Class& named) {
  return index != 0 && !named.is_hidden && user.pool->text(index) == named.name;
}

inline std::optional<InnerClass> row_for(const Class& user, const Class& inner) {
  return find_row(user, [&](const InnerClass& row) { return names(user, row.inner, inner); });
}

// As Class.getModifiers() gives them.
inline int32_t find_modifiers(const Class& klass) {
  if (klass.is_array()) {
    return (find_modifiers(*klass.component) & (kAccPublic | kAccPrivate | kAccProtected)) | kAccAbstract | kAccFinal;
  }
  std::optional<InnerClass> row = row_for(klass, klass);
  return (row ? row->access : klass.access) & ~(kAccSuper | kAccModule);
}

}  // namespace demi
