#include "vm/objects/strings.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "runtime/base/locks.h"
#include "runtime/base/tunables.h"
#include "runtime/heap/bulk.h"
#include "runtime/objects/roots.h"
#include "runtime/records/unicode.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"
#include "vm/objects/allocation.h"
#include "vm/objects/exceptions.h"

namespace demi {
namespace {

Object* copy_to_string(Thread& thread, std::string_view bytes, bool is_latin1) {
  if (bytes.size() > INT32_MAX) return throw_out_of_memory(thread, "Required length exceeds implementation limit");
  Array* array = new_array(thread, primitive_array_class(Type::kByte), static_cast<int32_t>(bytes.size()));
  if (array == nullptr) return nullptr;
  auto source = reinterpret_cast<uintptr_t>(bytes.data());
  return new_string_of_bytes(thread, move_bytes(thread, nullptr, source, array, kArrayDataOffset, bytes.size()),
                             is_latin1);
}

class InternTable {
 public:
  // Adds `candidate`, unless it is null, if no string has these bytes.
  Object* find_or_add(std::string_view bytes, int8_t coder, Object* candidate) {
    size_t hash = std::hash<std::string_view>()(bytes);
    std::lock_guard lock(mutex_);
    for (auto [entry, end] = strings_.equal_range(hash); entry != end; ++entry) {
      Object* known = *entry->second;
      if (known != nullptr && jdk::string.coder.get(known) == coder && bytes_of(known) == bytes) return known;
    }
    if (candidate == nullptr) return nullptr;
    if (strings_.size() >= sweep_at_) sweep();
    strings_.emplace(hash, new_weak_global(candidate));
    return candidate;
  }

 private:
  void sweep() {
    std::erase_if(strings_, [](const auto& entry) {
      bool is_dead = *entry.second == nullptr;
      if (is_dead) release_global(entry.second);
      return is_dead;
    });
    sweep_at_ = std::max(tunables::first_intern_sweep, 2 * strings_.size());
  }

  Mutex mutex_{Rank::kStrings};
  std::unordered_multimap<size_t, Ref*> strings_;
  size_t sweep_at_ = tunables::first_intern_sweep;
};

InternTable& interned() {
  static InternTable table;
  return table;
}

// By the hash of a string's bytes: whether the program has had such a one added to the table.
std::array<std::atomic<bool>, 1 << 12> offered;

std::atomic<bool>& offer_of(Object* string) {
  return offered[std::hash<std::string_view>()(bytes_of(string)) % offered.size()];
}

Object* intern_method(Object* string) {
  if (Object* known = interned().find_or_add(bytes_of(string), jdk::string.coder.get(string), nullptr)) return known;
  offer_of(string) = true;
  return intern(string);
}

bool is_big_endian() { return false; }

constexpr BuiltinMethod kStringMethods[] = {builtin<intern_method>("intern")};
const BuiltinTable kString(jdk::string, kStringMethods);
constexpr BuiltinMethod kUtf16Methods[] = {builtin<is_big_endian>("isBigEndian").in(until(21))};
const BuiltinTable kStringUtf16(jdk::string_utf16, kUtf16Methods);

}  // namespace

Object* new_string_of_bytes(Thread& thread, Object* bytes, bool is_latin1) {
  HandleScope scope(thread);
  Handle value = scope.keep(bytes);
  Object* string = new_instance(thread, jdk::string.get());
  if (string == nullptr) return nullptr;
  jdk::string.value.set(string, value.get());
  jdk::string.coder.set(string, is_latin1 ? kLatin1 : kUtf16);
  return string;
}

Object* new_string(Thread& thread, std::string_view text) {
  if (outside_heap(thread, text.size(), [&] { return is_ascii(text); })) return copy_to_string(thread, text, true);
  return new_string(thread, outside_heap(thread, text.size(), [&] { return to_utf16(text); }));
}

Object* new_string(Thread& thread, std::u16string_view text) {
  auto fits = [](char16_t c) { return c <= UINT8_MAX; };
  if (outside_heap(thread, text.size(), [&] { return std::ranges::all_of(text, fits); })) {
    auto narrow = [&] { return std::string(text.begin(), text.end()); };
    return copy_to_string(thread, outside_heap(thread, text.size(), narrow), true);
  }
  return copy_to_string(thread, {reinterpret_cast<const char*>(text.data()), text.size() * sizeof(char16_t)}, false);
}

Object* intern(Thread& thread, std::string_view text) {
  Object* known = is_ascii(text) ? interned().find_or_add(text, kLatin1, nullptr) : nullptr;
  if (known != nullptr) return known;
  Object* string = new_string(thread, text);
  return string != nullptr ? intern(string) : nullptr;
}

Object* intern(Object* string) {
  return interned().find_or_add(bytes_of(string), jdk::string.coder.get(string), string);
}

bool may_be_interned_by_program(Object* string) { return offer_of(string); }

}  // namespace demi
