// Searching a class's own members and its hashed supertypes.
#include "runtime/records/class.h"

#include <algorithm>
#include <bit>

#include "runtime/base/tunables.h"
#include "runtime/records/arena.h"
#include "runtime/records/names.h"
#include "runtime/records/unicode.h"

namespace demi {
namespace {

size_t hash_of(std::string_view name, std::string_view descriptor) {
  return std::hash<std::string_view>()(name) * 31 + std::hash<std::string_view>()(descriptor);
}

// An index is a hash table, at most half full, of positions among the members counted from one.
size_t index_mask(size_t members) { return std::bit_ceil(2 * members) - 1; }

template <typename T>
uint16_t* build_index(std::span<T> members) {
  size_t mask = index_mask(members.size());
  auto* index = Arena::of(members.data()).template make_array<uint16_t>(mask + 1).data();
  uint16_t position = 0;
  for (const T& member : members) {
    size_t slot = hash_of(member.name, member.descriptor);
    while (index[slot & mask] != 0) ++slot;
    index[slot & mask] = ++position;
  }
  return index;
}

template <typename T>
T* find_member(std::span<T> members, std::atomic<uint16_t*>& cached_index, std::string_view name,
               std::string_view descriptor) {
  auto matches = [&](const T& member) { return member.name == name && member.descriptor == descriptor; };
  if (members.size() <= tunables::most_members_to_scan) {
    auto found = std::ranges::find_if(members, matches);
    return found == members.end() ? nullptr : &*found;
  }
  if (cached_index == nullptr) cached_index = build_index(members);
  const uint16_t* index = cached_index;
  size_t mask = index_mask(members.size());
  for (size_t slot = hash_of(name, descriptor); index[slot & mask] != 0; ++slot) {
    T& member = members[index[slot & mask] - 1];
    if (matches(member)) return &member;
  }
  return nullptr;
}

}  // namespace

bool Class::has_hashed_super(const Class& other) const { return std::ranges::binary_search(hashed_supers, &other); }

Method* Class::declared_method(std::string_view method_name, std::string_view descriptor) const {
  return find_member(methods, method_index, method_name, descriptor);
}

Field* Class::declared_field(std::string_view field_name, std::string_view descriptor) const {
  return find_member(fields, field_index, field_name, descriptor);
}

std::string Class::java_name() const {
  const Class* element = this;
  while (element->is_array()) element = element->component;
  std::string text = dotted(name);
  if (element->is_hidden) text[text.rfind('+')] = '/';
  return is_ascii(text) ? text : to_utf8(text);
}

std::string Method::java_name() const { return holder->java_name() + '.' + to_utf8(name); }

}  // namespace demi
