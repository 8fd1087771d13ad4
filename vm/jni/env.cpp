// Each thread's JNIEnv, the JavaVM, and the invocation interface.
#include "runtime/objects/roots.h"
#include "runtime/threads/lifecycle.h"
#include "vm/jni/functions.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/threads.h"

namespace demi {
namespace {

bool is_supported(jint version) {
  return version == JNI_VERSION_1_1 || version == JNI_VERSION_1_2 || version == JNI_VERSION_1_4 ||
         version == JNI_VERSION_1_6 || version == JNI_VERSION_1_8 || version == JNI_VERSION_9 ||
         version == JNI_VERSION_10;
}

JniTable make_table() {
  JniTable table{};
  table.GetVersion = [](JNIEnv*) -> jint { return JNI_VERSION_10; };
  table.GetJavaVM = [](JNIEnv*, JavaVM** vm) -> jint {
    *vm = the_java_vm();
    return JNI_OK;
  };
  add_call_functions(table);
  add_class_functions(table);
  add_data_functions(table);
  add_reference_functions(table);
  return table;
}

jint get_env(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  Thread* thread = Thread::current();
  if (thread == nullptr) return JNI_EDETACHED;
  if (!is_supported(version)) return JNI_EVERSION;
  *env = &env_of(*thread);
  return JNI_OK;
}

template <bool is_daemon>
jint attach(JavaVM* vm, void** env, void* raw_arguments) {
  if (Thread::current() == nullptr) {
    if (is_halted) return JNI_ERR;
    Thread* thread = attach_current_thread();
    if (thread == nullptr) return JNI_ENOMEM;
    JavaVMAttachArgs none{};
    const JavaVMAttachArgs& arguments =
        raw_arguments != nullptr ? *static_cast<JavaVMAttachArgs*>(raw_arguments) : none;
    if (!make_java_thread(*thread, arguments.name != nullptr ? arguments.name : "", object_of(arguments.group),
                          is_daemon)) {
      take_exception(*thread);
      release_env(*thread);
      detach_current_thread(*thread);
      return JNI_ERR;
    }
    env_of(*thread).locals = thread->handles_top;
    begin_blocking(*thread);
  }
  return get_env(vm, env, JNI_VERSION_10);
}

jint detach(JavaVM* /*vm*/) {
  Thread* thread = Thread::current();
  if (thread == nullptr || is_halted) return JNI_OK;
  if (thread->top_frame != nullptr) return JNI_ERR;
  end_blocking(*thread);
  end_java_thread(*thread);
  release_env(*thread);
  detach_current_thread(*thread);
  return JNI_OK;
}

// The launcher owns the VM's life.
jint refuse_to_destroy(JavaVM* /*vm*/) { return JNI_ERR; }

constexpr JNIInvokeInterface_ kInvokeInterface{nullptr,       nullptr, nullptr, refuse_to_destroy,
                                               attach<false>, detach,  get_env, attach<true>};
constinit JavaVM java_vm{&kInvokeInterface};

}  // namespace

JavaVM* the_java_vm() { return &java_vm; }

Env& make_env(Thread& thread) {
  static const JniTable kTable = make_table();
  auto* env = new Env{{&kTable}, &thread, thread.handles_top, {}, {}};
  thread.binding = env;
  return *env;
}

void release_env(Thread& thread) { delete static_cast<Env*>(std::exchange(thread.binding, nullptr)); }

JniEntry::JniEntry(JNIEnv* env) : VmEntry(env), handles_top_(thread.handles_top) {
  if (thread.has_exception()) earlier_exception_ = new_global(take_exception(thread));
}

JniEntry::~JniEntry() {
  thread.handles_top = handles_top_;
  if (earlier_exception_ == nullptr) return;
  if (!thread.has_exception()) thread.pending_exception = *earlier_exception_;
  release_global(earlier_exception_);
}

jobject JniEntry::result(Object* object) {
  thread.handles_top = handles_top_;
  jobject reference = local(object);
  handles_top_ = thread.handles_top;
  return reference;
}

DEMI_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return is_supported(version) ? JNI_TRUE : JNI_FALSE; }

}  // namespace demi

jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  if (capacity > 0) *vms = demi::the_java_vm();
  if (count != nullptr) *count = 1;
  return JNI_OK;
}

jint JNI_CreateJavaVM(JavaVM** /*vm*/, void** /*env*/, void* /*arguments*/) { return JNI_EEXIST; }
