// Names for the classes and members of java.base that the VM uses. Declare them `constinit` where they are needed; each
// finds its record on first use, and the process ends with a message if the library lacks it.
#pragma once

#include <atomic>
#include <string_view>
#include <type_traits>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"

namespace demi {

class KnownClass {
 public:
  explicit constexpr KnownClass(std::string_view name) : name_(name) {}
  // Loads the class if need be. That runs no Java code and never collects, so it needs no thread.
  Class& get() {
    Class* known = class_.load(std::memory_order_acquire);
    return known != nullptr ? *known : find();
  }
  // Whether a class of the boot loader is this one, which is not loaded to find out.
  bool is(const Class& klass) const { return klass.name == name_; }
  // Null if its initializer throws.
  Class* initialized(Thread& thread);

 private:
  Class& find();

  std::string_view name_;
  std::atomic<Class*> class_ = nullptr;
};

class KnownMethod {
 public:
  constexpr KnownMethod(KnownClass& holder, std::string_view name, std::string_view descriptor)
      : holder_(holder), name_(name), descriptor_(descriptor) {}
  // As declared by the holder, which this does not initialize.
  Method& get();

 private:
  KnownClass& holder_;
  std::string_view name_;
  std::string_view descriptor_;
  std::atomic<Method*> method_ = nullptr;
};

class KnownFieldBase {
 public:
  constexpr KnownFieldBase(KnownClass& holder, std::string_view name) : holder_(holder), name_(name) {}
  uint32_t offset() {
    uint32_t known = offset_.load(std::memory_order_relaxed);
    return known != 0 ? known : find();
  }

 private:
  uint32_t find();

  KnownClass& holder_;
  std::string_view name_;
  std::atomic<uint32_t> offset_ = 0;
};

// T is a primitive type, Object*, or Low<Record> for an injected int. The object of a static field is the mirror.
template <typename T>
class KnownField : public KnownFieldBase {
 public:
  using KnownFieldBase::KnownFieldBase;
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
};

inline constinit KnownClass object_class{"java/lang/Object"};
inline constinit KnownClass class_class{"java/lang/Class"};
inline constinit KnownClass string_class{"java/lang/String"};
inline constinit KnownClass throwable_class{"java/lang/Throwable"};

inline constinit KnownClass system_class{"java/lang/System"};

}  // namespace demi
