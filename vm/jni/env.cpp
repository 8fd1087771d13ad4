// Each thread's JNIEnv, the JavaVM, and the invocation interface.
#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/objects/roots.h"
#include "runtime/threads/lifecycle.h"
#include "vm/jni/functions.h"
#include "vm/library/string_view.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/threads.h"

namespace demi {
namespace {

bool is_supported(jint version) {
  // The major number is in the high half.
  constexpr std::array kVersions{0x10001, 0x10002,  0x10004,  0x10006,  0x10008, 0x90000,
                                 0xa0000, 0x130000, 0x140000, 0x150000, 0x180000};
  return version <= library_release.jni_version && std::ranges::count(kVersions, version) != 0;
}

bool is_virtual_thread(Thread& /*thread*/, Object* object) {
  return object != nullptr && jdk::base_virtual_thread.is_supertype_of(*object->klass);
}

size_t whole_utf8_length(Thread& /*thread*/, Object* string) { return to_modified_utf8(string).size(); }

// The functions after GetModule, which the jni.h of an older JDK does not declare.
struct JniAdditions {
  jboolean (*is_virtual_thread)(JNIEnv*, jobject);
  jlong (*get_string_utf_length_as_long)(JNIEnv*, jstring);
};

// Whichever jni.h the VM is compiled with, the additions follow GetModule.
struct WholeTable {
  JniTable declared;
  JniAdditions room;
};

WholeTable make_table() {
  WholeTable whole{};
  JniTable& table = whole.declared;
  table.GetVersion = [](JNIEnv*) -> jint { return library_release.jni_version; };
  table.GetJavaVM = [](JNIEnv*, JavaVM** vm) -> jint {
    *vm = the_java_vm();
    return JNI_OK;
  };
  add_call_functions(table);
  add_class_functions(table);
  add_data_functions(table);
  add_reference_functions(table);
  JniAdditions additions{Jni<is_virtual_thread>::entry, Jni<whole_utf8_length>::entry};
  std::memcpy(reinterpret_cast<char*>(&whole) + offsetof(JniTable, GetModule) + sizeof table.GetModule, &additions,
              sizeof additions);
  return whole;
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
  static const WholeTable kTable = make_table();
  auto* env = new Env{{&kTable.declared}, &thread, thread.handles_top, {}, {}};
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
