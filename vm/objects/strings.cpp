#include "vm/objects/strings.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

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

// Open addressing, since every literal that a run meets is added.
class InternTable {
 public:
  InternTable() { rebuild(); }

  // Adds `candidate`, unless it is null, if no string has these bytes.
  Object* find_or_add(std::string_view bytes, int8_t coder, Object* candidate) {
    auto hash = static_cast<uint32_t>(std::hash<std::string_view>()(bytes));
    auto is_it = [&](Object* known) {
      return known != nullptr && jdk::string.coder.get(known) == coder && bytes_of(known) == bytes;
    };
    std::lock_guard lock(mutex_);
    Slot& slot = search(hash, is_it);
    if (slot.string != nullptr) return *slot.string;
    if (candidate == nullptr) return nullptr;
    slot = {hash, new_weak_global(candidate)};
    if (--room_ == 0) rebuild();
    return candidate;
  }

 private:
  struct Slot {
    uint32_t hash;
    Low<Ref> string;
  };

  // Ends at an empty one, if at no other.
  template <typename Test>
  Slot& search(uint32_t hash, Test is_it) {
    for (size_t index = hash;; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.string == nullptr || (slot.hash == hash && is_it(*slot.string))) return slot;
    }
  }

  // Leaves out the dead. The table is then at most half full, and may become three quarters so.
  void rebuild() {
    std::vector<Slot> living = std::move(slots_);
    std::erase_if(living, [](Slot slot) {
      bool is_dead = slot.string != nullptr && *slot.string == nullptr;
      if (is_dead) release_global(slot.string);
      return is_dead || slot.string == nullptr;
    });
    slots_ = std::vector<Slot>(std::bit_ceil(2 * std::max(living.size(), tunables::first_intern_sweep)));
    for (Slot slot : living) search(slot.hash, [](Object*) { return false; }) = slot;
    room_ = slots_.size() * 3 / 4 - living.size();
  }

  Mutex mutex_{Rank::kStrings};
  std::vector<Slot> slots_;
  size_t room_ = 0;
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
