// What the rows of the library's table are made of (see jdk.h). A class and its members are bound to their records when
// the class is loaded. To use one that the library lacks ends the process with a message: ask exists() first, unless
// every release has it.
#pragma once

#include <atomic>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"
#include "vm/library/release.h"

namespace demi {

class BuiltinTable;
class KnownMember;

class KnownClass {
 public:
  explicit constexpr KnownClass(std::string_view name, Releases releases = {}) : name_(name), releases_(releases) {}

  constexpr std::string_view class_name() const { return name_; }
  std::string descriptor() const;
  Releases releases() const { return releases_; }
  // In the order of the table; each leads to the next.
  KnownMember* first_member() const { return first_member_; }

  // These two load nothing.
  bool is(const Class& klass) const { return class_.load(std::memory_order_relaxed) == &klass; }
  bool is_supertype_of(const Class& klass) const {
    const Class* known = class_.load(std::memory_order_acquire);
    return known != nullptr && klass.is_subtype_of(*known);
  }

  // Loads the class from the image if need be. That runs no Java code and never collects, so it needs no thread.
  Class& get() {
    Class* known = class_.load(std::memory_order_acquire);
    return known != nullptr ? *known : load();
  }
  // The same for a class that the boot loader may lack. Each answer of false costs a search.
  bool exists() { return class_.load(std::memory_order_acquire) != nullptr || can_load(); }
  // Null if its initializer throws.
  Class* initialized(Thread& thread);

  // The boot loader does this for its classes, before anyone can find them. Any other is bound by whoever loads it, and
  // must never be unloaded.
  void bind(Class& klass);

  // The newest; each leads to the next.
  const BuiltinTable* builtins = nullptr;

 private:
  friend class KnownMember;

  Class& load();
  bool can_load() const;

  std::string_view name_;
  Releases releases_;
  KnownMember* first_member_ = nullptr;
  std::atomic<Class*> class_ = nullptr;
};

// One that its holder declares, and does not inherit.
class KnownMember {
 public:
  KnownClass& holder() const { return holder_; }
  std::string_view name() const { return name_; }
  // That of any field of a reference type is "L".
  std::string_view descriptor() const { return descriptor_; }
  Releases releases() const { return releases_; }
  // The VM adds this field to the class, unless the class declares it.
  bool is_injected() const { return is_injected_; }
  KnownMember* next() const { return next_; }

  // Loads the holder, if there is one.
  bool exists() { return holder_.exists() && bound_.load(std::memory_order_acquire) != 0; }
  // Null if the class has none of this name and type.
  const Member* find_in(const Class& klass) const;

 protected:
  constexpr KnownMember(KnownClass* holder, std::string_view name, std::string_view descriptor, Releases releases,
                        bool is_injected)
      : holder_(*holder), name_(name), descriptor_(descriptor), releases_(releases), is_injected_(is_injected) {
    KnownMember** last = &holder->first_member_;
    while (*last != nullptr) last = &(*last)->next_;
    *last = this;
  }

  // Loads the holder.
  uint32_t bind_or_fail();

  // A field's offset or a method's address; zero until it is bound.
  std::atomic<uint32_t> bound_ = 0;

 private:
  friend class KnownClass;

  bool is_method() const { return descriptor_[0] == '('; }
  void bind(const Class& klass);

  KnownClass& holder_;
  std::string_view name_;
  std::string_view descriptor_;
  KnownMember* next_ = nullptr;
  Releases releases_;
  bool is_injected_;
};

class KnownMethod : public KnownMember {
 public:
  constexpr KnownMethod(KnownClass* holder, std::string_view name, std::string_view descriptor, Releases releases = {})
      : KnownMember(holder, name, descriptor, releases, false) {}

  bool is(const Method& method) const {
    return bound_.load(std::memory_order_relaxed) == low_address(&method.original());
  }
  // It does not initialize the holder.
  Method& get() {
    uint32_t address = bound_.load(std::memory_order_acquire);
    return *at_address<Method>(address != 0 ? address : bind_or_fail());
  }
};

class KnownFieldBase : public KnownMember {
 public:
  bool is(const Field& field) const { return holder().is(*field.holder) && field.name == name(); }
  uint32_t offset() {
    uint32_t known = bound_.load(std::memory_order_relaxed);
    return known != 0 ? known : bind_or_fail();
  }

 protected:
  using KnownMember::KnownMember;
};

// T is Object*, a primitive type, or anything that has the size of an int or a long. The object of a static field is
// the mirror.
template <typename T>
class KnownField : public KnownFieldBase {
 public:
  constexpr KnownField(KnownClass* holder, std::string_view name, Releases releases = {}, bool is_injected = false)
      : KnownFieldBase(holder, name, letter(), releases, is_injected) {}

  T get(Object* object) {
    if constexpr (std::is_same_v<T, Object*>) {
      return object->load_ref(offset());
    } else {
      return object->at<T>(offset());
    }
  }
  void set(Object* object, T value) {
    if constexpr (std::is_same_v<T, Object*>) {
      object->store_ref(offset(), value);
    } else {
      object->at<T>(offset()) = value;
    }
  }

 private:
  static constexpr std::string_view letter() {
    if (std::is_same_v<T, Object*>) return "L";
    if (std::is_same_v<T, bool>) return "Z";
    if (std::is_same_v<T, char16_t>) return "C";
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? "F" : "D";
    if (sizeof(T) < 4) return sizeof(T) == 1 ? "B" : "S";
    return sizeof(T) == 4 ? "I" : "J";
  }
};

template <typename T>
class InjectedField : public KnownField<T> {
 public:
  constexpr InjectedField(KnownClass* holder, std::string_view name) : KnownField<T>(holder, name, {}, true) {}
};

}  // namespace demi
