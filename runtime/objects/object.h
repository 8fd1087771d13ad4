// The layout of objects: a class, a lock word, and then the fields, or an array's length and its elements. How a
// reference among them is stored is base/ref.h's to say.
#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/base/value.h"
#include "runtime/records/class.h"

namespace demi {

inline constexpr uint32_t kObjectAlignment = 1 << kObjectAlignmentShift;
inline constexpr uint32_t kHeaderSize = 8;
inline constexpr uint32_t kLockWordOffset = 4;
inline constexpr uint32_t kArrayLengthOffset = 8;
// The same for every element type: the library's atomic views of byte arrays need it 8-aligned. The four bytes
// before it are always zero.
inline constexpr uint32_t kArrayDataOffset = 16;

// The lock word is zero in a new object. Its low two bits say what the rest is.
//   thin:    the owner's Thread::lock_id, plus kThinRecursion for each time it was entered again
//   hashed:  the identity hash, unlocked
//   monitor: the index of a monitor, which holds the owner and the hash
// Locking is a compare-and-swap from zero to lock_id, and unlocking one back; all else is the monitors' slow path.
inline constexpr int kLockTagBits = 2;
inline constexpr uint32_t kLockTagMask = (1 << kLockTagBits) - 1;
inline constexpr uint32_t kThinTag = 0;
inline constexpr uint32_t kHashedTag = 1;
inline constexpr uint32_t kMonitorTag = 2;
inline constexpr uint32_t kThinRecursion = 1 << kLockTagBits;
inline constexpr int kThinOwnerShift = 10;

struct Object {
  Low<Class> klass;
  std::atomic<uint32_t> lock_word;

  // A primitive field, or a slot.
  template <typename T>
  T& at(uint32_t offset) {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(this) + offset);
  }
  Object* load_ref(uint32_t offset) { return at<Ref>(offset); }
  void store_ref(uint32_t offset, Object* value) { at<Ref>(offset).store(value); }
  bool is_instance_of(const Class& type) const { return klass->is_subtype_of(type); }
};

struct Array : Object {
  int32_t length;

  template <typename T>
  T* data() {
    return &at<T>(kArrayDataOffset);
  }
  Object* get(int32_t index) { return data<Ref>()[index]; }
  // The caller has checked the index and the element's class.
  void set(int32_t index, Object* value) { store_ref(kArrayDataOffset + index * sizeof(Ref), value); }
};

inline Array* as_array(Object* object) { return static_cast<Array*>(object); }

// A place is an object and an offset in it, or null and an address.
inline char* address_in(Object* base, uintptr_t offset) { return at_address<char>(address_of(base) + offset); }

constexpr size_t array_size(Type element, int32_t length) {
  return align_up(kArrayDataOffset + (static_cast<size_t>(length) << size_shift(element)), kObjectAlignment);
}

// A mirror's first field, which the VM injects, is its class.
inline constexpr uint32_t kMirrorClassOffset = kHeaderSize;
inline Class& class_of_mirror(Object* mirror) { return *mirror->at<Low<Class>>(kMirrorClassOffset); }

}  // namespace demi
