// JNI: local and global references, exceptions and monitors. The specification lets native code call these while an
// exception is pending.
#include "runtime/base/fatal.h"
#include "runtime/frames/interpreted_frame.h"
#include "runtime/objects/roots.h"
#include "runtime/threads/monitors.h"
#include "vm/jni/functions.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"
#include "vm/reflection/members.h"
#include "vm/upward.h"

namespace demi {
namespace {

bool is_own_local(const Env& env, const Ref* slot) { return slot >= env.locals && slot < env.thread->handles_top; }

// The references that a native method is given are the slots of its frame.
bool is_argument(const Thread& thread, const Ref* slot) {
  const InterpretedFrame* frame = thread.top_frame;
  if (frame == nullptr || !frame->method->is_native()) return false;
  return slot >= &frame->slots->as_ref && slot < &frame->slots[frame->method->argument_slots].as_ref;
}

void delete_local(JNIEnv* jni, jobject reference) {
  VmEntry vm(jni);
  Env& env = env_of(vm.thread);
  Ref* slot = slot_of(reference);
  if (is_argument(vm.thread, slot)) *slot = nullptr;
  if (!is_own_local(env, slot)) return;
  *slot = nullptr;
  Ref*& top = vm.thread.handles_top;
  while (top > env.locals && top[-1] == nullptr) --top;
  if (slot < top) env.holes.push_back(slot);
}

jint ensure_capacity(Thread& thread, jint count) {
  if (count >= 0 && count <= thread.handles_limit - thread.handles_top) return JNI_OK;
  throw_out_of_memory(thread, "too many JNI local references");
  return JNI_ERR;
}

jint push_frame(Thread& thread, jint capacity) {
  if (ensure_capacity(thread, capacity) != JNI_OK) return JNI_ERR;
  Env& env = env_of(thread);
  env.outer_locals.push_back(std::exchange(env.locals, thread.handles_top));
  return JNI_OK;
}

jobject pop_frame(JNIEnv* jni, jobject result) {
  VmEntry vm(jni);
  Env& env = env_of(vm.thread);
  if (env.outer_locals.empty()) return result;
  Object* kept = object_of(result);
  vm.thread.handles_top = std::exchange(env.locals, env.outer_locals.back());
  env.outer_locals.pop_back();
  return vm.local(kept);
}

template <uintptr_t kind>
jobject new_global_reference(Thread& /*thread*/, Object* object) {
  if (object == nullptr) return nullptr;
  return at_address<_jobject>(low_address(kind == kWeakReference ? new_weak_global(object) : new_global(object)) |
                              kind);
}

jobjectRefType kind_of(JNIEnv* /*env*/, jobject reference) {
  auto bits = reinterpret_cast<uintptr_t>(reference);
  if (reference == nullptr) return JNIInvalidRefType;
  if ((bits & kGlobalReference) != 0) return JNIGlobalRefType;
  return (bits & kWeakReference) != 0 ? JNIWeakGlobalRefType : JNILocalRefType;
}

void delete_global(Thread& /*thread*/, jobject reference) {
  if (kind_of(nullptr, reference) > JNILocalRefType) release_global(slot_of(reference));
}

Object* same(Thread& /*thread*/, Object* object) { return object; }
bool are_same(Thread& /*thread*/, Object* first, Object* second) { return first == second; }

jint throw_object(Thread& thread, Object* throwable) {
  thread.pending_exception = throwable;
  return JNI_OK;
}

jint throw_message(Thread& thread, Class& klass, const char* message) {
  if (initialize_class(thread, klass)) throw_new(thread, klass, message);
  return JNI_OK;
}

jthrowable pending_exception(JNIEnv* env) {
  VmEntry vm(env);
  return vm.local<jthrowable>(vm.thread.pending_exception);
}

// The collector never turns an exception into null, so a blocked thread may ask.
jboolean has_exception(JNIEnv* env) { return static_cast<Env*>(env)->thread->has_exception() ? JNI_TRUE : JNI_FALSE; }

void clear_exception(JNIEnv* env) { take_exception(VmEntry(env).thread); }

void describe_exception(JNIEnv* env) {
  VmEntry vm(env);
  Object* exception = take_exception(vm.thread);
  if (exception == nullptr) return;
  Method* print = select_override(vm.thread, jdk::throwable.print_stack_trace.get(), exception);
  if (print != nullptr) call_java(vm.thread, *print, exception);
  take_exception(vm.thread);
}

jint lock(Thread& thread, Object* object) {
  if (object == nullptr) {
    throw_null_pointer(thread);
    return JNI_ERR;
  }
  enter_noted_monitor(thread, object, nullptr);
  return JNI_OK;
}

jint unlock(Thread& thread, Object* object) {
  if (object != nullptr && (exit_noted_monitor(thread, object, nullptr) || exit_monitor(thread, object))) return JNI_OK;
  object == nullptr ? throw_null_pointer(thread)
                    : throw_new(thread, jdk::illegal_monitor_state_exception, "current thread is not owner");
  return JNI_ERR;
}

}  // namespace

jobject new_local(Env& env, Object* object) {
  if (object == nullptr) return nullptr;
  while (!env.holes.empty()) {
    Ref* hole = env.holes.back();
    env.holes.pop_back();
    if (!is_own_local(env, hole) || *hole != nullptr) continue;
    *hole = object;
    return reinterpret_cast<jobject>(hole);
  }
  return reinterpret_cast<jobject>(new_handle(*env.thread, object).slot());
}

void add_reference_functions(JniTable& table) {
  table.NewLocalRef = Jni<same>::entry;
  table.DeleteLocalRef = delete_local;
  table.EnsureLocalCapacity = Jni<ensure_capacity>::entry;
  table.PushLocalFrame = Jni<push_frame>::entry;
  table.PopLocalFrame = pop_frame;
  table.NewGlobalRef = Jni<new_global_reference<kGlobalReference>>::entry;
  table.NewWeakGlobalRef = Jni<new_global_reference<kWeakReference>>::entry;
  table.DeleteGlobalRef = table.DeleteWeakGlobalRef = Jni<delete_global>::entry;
  table.GetObjectRefType = kind_of;
  table.IsSameObject = Jni<are_same>::entry;

  table.Throw = Jni<throw_object>::entry;
  table.ThrowNew = Jni<throw_message>::entry;
  table.ExceptionOccurred = pending_exception;
  table.ExceptionCheck = has_exception;
  table.ExceptionClear = clear_exception;
  table.ExceptionDescribe = describe_exception;
  table.FatalError = [](JNIEnv*, const char* message) {
    fatal(std::string("fatal error in native method: ") + message);
  };

  table.MonitorEnter = Jni<lock>::entry;
  table.MonitorExit = Jni<unlock>::entry;
}

}  // namespace demi
