// Entering the VM from native code: what the JNI functions and the JVM_* entry points are written with.
//
//   DEMI_EXPORT jstring JVM_InternString(JNIEnv* env, jstring string) {
//     VmEntry vm(env);
//     return vm.local<jstring>(intern(object_of(string)));
//   }
#pragma once

#include <jni.h>

#include <utility>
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
  // Handles that were deleted out of order, and may be used again if they are still null and above `locals`.
  std::vector<Ref*> holes;
};

// Made on first use. A thread that ends releases it.
Env& make_env(Thread& thread);
inline Env& env_of(Thread& thread) {
  return thread.binding != nullptr ? *static_cast<Env*>(thread.binding) : make_env(thread);
}
void release_env(Thread& thread);

// A JNI reference is the address of a slot, with its kind in the low bits.
inline constexpr uintptr_t kGlobalReference = 1;
inline constexpr uintptr_t kWeakReference = 2;
inline Ref* slot_of(jobject reference) {
  return at_address<Ref>(reinterpret_cast<uintptr_t>(reference) & ~(kGlobalReference | kWeakReference));
}
inline Object* object_of(jobject reference) { return reference != nullptr ? slot_of(reference)->get() : nullptr; }
inline Class& class_of(jclass reference) { return class_of_mirror(object_of(reference)); }
// Mirrors never move, so this takes no handle. It does not keep the class loaded.
inline jclass jclass_of(Class* klass) { return klass != nullptr ? reinterpret_cast<jclass>(&klass->mirror) : nullptr; }

// Null for null.
jobject new_local(Env& env, Object* object);

// Calling native code from the VM. Its local references last as long as this does.
class NativeScope {
 public:
  explicit NativeScope(Thread& thread)
      : env(env_of(thread)),
        handles_(thread),
        saved_locals_(std::exchange(env.locals, thread.handles_top)),
        saved_frames_(env.outer_locals.size()) {}
  ~NativeScope() {
    env.locals = saved_locals_;
    if (env.outer_locals.size() > saved_frames_) env.outer_locals.resize(saved_frames_);
  }
  NativeScope(const NativeScope&) = delete;
  NativeScope& operator=(const NativeScope&) = delete;

  template <typename Call>
  auto run(Call call) {
    Blocked blocked(*env.thread);
    return call();
  }

  Env& env;

 private:
  HandleScope handles_;
  Ref* saved_locals_;
  size_t saved_frames_;
};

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
    return static_cast<Reference>(new_local(env_of(thread), object));
  }

  Thread& thread;
};

}  // namespace demi
