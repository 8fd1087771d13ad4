// How the JNI's function table is filled. Most functions are written in the VM's own types, and Jni<> adapts them to
// whichever signature the table's member has:
//   Class* superclass(Thread& thread, Class& klass);
//   table.GetSuperclass = Jni<superclass>::entry;
#pragma once

#include <type_traits>

#include "vm/jni/entry.h"

namespace demi {

using JniTable = JNINativeInterface_;

void add_call_functions(JniTable& table);
void add_class_functions(JniTable& table);
void add_data_functions(JniTable& table);
void add_reference_functions(JniTable& table);

JavaVM* the_java_vm();

// A VmEntry that drops the handles made under it, and sets aside an exception that the caller has left pending.
class JniEntry : public VmEntry {
 public:
  explicit JniEntry(JNIEnv* env);
  ~JniEntry();
  jobject result(Object* object);

 private:
  Ref* handles_top_;
  Ref* earlier_exception_ = nullptr;
};

// A JNI argument as the parameter type T: a reference may be an Object*, an Array*, a Class& or a jobject, and an ID is
// a Method& or a Field&.
template <typename T, typename Argument>
T from_jni(Argument argument) {
  if constexpr (std::is_same_v<T, Class&>) {
    return class_of(argument);
  } else if constexpr (std::is_same_v<T, Object*> || std::is_same_v<T, Array*>) {
    return static_cast<T>(object_of(argument));
  } else if constexpr (std::is_reference_v<T>) {
    return *reinterpret_cast<std::remove_reference_t<T>*>(argument);
  } else {
    return static_cast<T>(argument);
  }
}

template <typename Result, typename T>
Result to_jni(JniEntry& entry, T value) {
  if constexpr (std::is_same_v<T, Class*>) {
    bool needs_handle = value != nullptr && value->is_collectable;
    return needs_handle ? static_cast<Result>(entry.result(value->mirror)) : jclass_of(value);
  } else if constexpr (std::is_same_v<T, Value> && std::is_pointer_v<Result>) {
    return entry.result(entry.thread.has_exception() ? nullptr : value.as_ref.get());
  } else if constexpr (std::is_same_v<T, Value>) {
    return entry.thread.has_exception() ? 0 : reinterpret_cast<Result&>(value);
  } else if constexpr (std::is_same_v<T, Object*> || std::is_same_v<T, Array*>) {
    return static_cast<Result>(entry.result(value));
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<Result>(value);
  } else {
    return static_cast<Result>(value);
  }
}

template <auto function>
struct Jni;

template <typename Own, typename... Parameters, Own (*function)(Thread&, Parameters...)>
struct Jni<function> {
  template <typename Result, typename... Arguments>
  static Result entry(JNIEnv* env, Arguments... arguments) {
    JniEntry vm(env);
    if constexpr (std::is_void_v<Result>) {
      function(vm.thread, from_jni<Parameters>(arguments)...);
    } else {
      return to_jni<Result>(vm, function(vm.thread, from_jni<Parameters>(arguments)...));
    }
  }
};

}  // namespace demi
