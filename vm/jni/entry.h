// Entering the VM from native code: what the JNI functions and the JVM_* entry points are written with.
//
//   DEMI_EXPORT jstring JVM_InternString(JNIEnv* env, jstring string) {
//     VmEntry vm(env);
//     return vm.local<jstring>(intern(object_of(string)));
//   }
#pragma once

#include <jni.h>

#include <vector>

#include "runtime/threads/handles.h"
#include "runtime/threads/safepoint.h"

#define DEMI_EXPORT extern "C" __attribute__((visibility("default")))

namespace demi {

// What Thread::binding points to.
struct Env : JNIEnv {
  Thread* thread;
  // The first handle that the innermost native method, or local frame, may delete.
  Ref* locals;
  // The earlier values of `locals`, for PopLocalFrame.
  std::vector<Ref*> outer_locals;
};

// Made on first use. A thread that ends releases it.
Env& env_of(Thread& thread);
void release_env(Thread& thread);

// A JNI reference is the address of a slot, with its kind in the low bits.
inline constexpr uintptr_t kGlobalReference = 1;
inline constexpr uintptr_t kWeakReference = 2;
inline Ref* slot_of(jobject reference) {
  return at_address<Ref>(reinterpret_cast<uintptr_t>(reference) & ~(kGlobalReference | kWeakReference));
}
inline Object* object_of(jobject reference) { return reference != nullptr ? slot_of(reference)->get() : nullptr; }
inline Class& class_of(jclass reference) { return class_of_mirror(object_of(reference)); }
// Mirrors never move, so this takes no handle, and lasts for ever.
inline jclass jclass_of(Class* klass) { return klass != nullptr ? reinterpret_cast<jclass>(&klass->mirror) : nullptr; }

// Native code is blocked; the thread runs for as long as this lives. Handles made meanwhile last until the native
// method returns.
class VmEntry {
 public:
  explicit VmEntry(Thread& entering) : thread(entering) { end_blocking(thread); }
  explicit VmEntry(JNIEnv* env) : VmEntry(*static_cast<Env*>(env)->thread) {}
  ~VmEntry() { begin_blocking(thread); }
  VmEntry(const VmEntry&) = delete;
  VmEntry& operator=(const VmEntry&) = delete;

  template <typename Reference = jobject>
  Reference local(Object* object) {
    return object != nullptr ? reinterpret_cast<Reference>(new_handle(thread, object).slot()) : nullptr;
  }

  Thread& thread;
};

}  // namespace demi
