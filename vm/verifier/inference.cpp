// The JDK's libverify does the inference. It reads the class through these entry points, of which all but one touch no
// object other than a mirror, which never moves, and so leave the thread blocked.
#include "vm/verifier/inference.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "vm/jni/entry.h"
#include "vm/library/jdk.h"
#include "vm/linker/errors.h"
#include "vm/linker/finding.h"
#include "vm/loader/loader.h"
#include "vm/options.h"
#include "vm/verifier/types.h"

namespace demi {
namespace {

enum Verdict : jboolean { kRejected, kAccepted, kOutOfMemory, kMalformed };
using Verify = Verdict (*)(JNIEnv* env, jclass klass, char* message, jint size, jint major_version);

Verify find_libverify() {
  void* library = dlopen((vm_options.jdk_home + "/lib/libverify.so").c_str(), RTLD_LAZY);
  return library == nullptr ? nullptr : reinterpret_cast<Verify>(dlsym(library, "VerifyClassForMajorVersion"));
}

// What this thread is having verified. Every question about a pool or a method is about that, whichever class it names.
struct Subject {
  PoolUser user;
  std::span<const Method> methods;
};
thread_local const Subject* subject = nullptr;

const char* lend(std::string_view text) { return strndup(text.data(), text.size()); }
WrittenMethod method_of(jint index) { return WrittenMethod(subject->methods[index]); }
NameAndType member_at(jint index) { return subject->user.pool.member(index); }
const char* owner_at(jint index) { return lend(class_name_at(subject->user, subject->user.pool.first(index))); }
IndexList exceptions_of(jint index) {
  return IndexList(find_attribute(subject->user.pool, subject->methods[index].attributes, "Exceptions").data());
}
jint flags_of(const Member* member) { return member == nullptr ? -1 : member->access; }
jint size_of(auto range) { return static_cast<jint>(range.size()); }

}  // namespace

bool verify_by_inference(Thread& thread, PoolUser user, std::span<const Method> methods) {
  Class& klass = user.klass;
  static const Verify verify = find_libverify();
  if (verify == nullptr)
    return fail(thread, jdk::verify_error, {"The JDK has no libverify to check ", klass.java_name()});
  HandleScope scope(thread);
  Env& env = env_of(thread);
  Ref* outer_locals = std::exchange(env.locals, thread.handles_top);
  std::array<char, 1024> message{};
  Subject own{user, methods};
  const Subject* outer = std::exchange(subject, &own);
  begin_blocking(thread);
  Verdict verdict = verify(&env, jclass_of(&klass), message.data(), message.size(), major_version_of(user.pool));
  end_blocking(thread);
  subject = outer;
  env.locals = outer_locals;
  if (thread.has_exception() || verdict == kAccepted) return !thread.has_exception();
  if (verdict == kOutOfMemory) return fail(thread, jdk::out_of_memory_error, {message.data()});
  return fail(thread, verdict == kMalformed ? jdk::class_format_error : jdk::verify_error, {message.data()});
}

DEMI_EXPORT jclass JVM_FindClassFromClass(JNIEnv* env, const char* name, jboolean /*initialize*/, jclass user) {
  VmEntry vm(env);
  return jclass_of(load_premise(vm.thread, class_of(user), name));
}

DEMI_EXPORT void JVM_ReleaseUTF(char* text) { std::free(text); }

// Each of the rest takes a class, and most an index of one of its members or pool entries.
#define DEMI_CLASS_QUERY(type, name, answer) \
  DEMI_EXPORT type JVM_##name(JNIEnv*, [[maybe_unused]] jclass klass) { return answer; }
#define DEMI_INDEX_QUERY(type, name, answer) \
  DEMI_EXPORT type JVM_##name(JNIEnv*, [[maybe_unused]] jclass klass, [[maybe_unused]] jint index) { return answer; }

DEMI_CLASS_QUERY(const char*, GetClassNameUTF, lend(class_of(klass).name))
DEMI_CLASS_QUERY(jboolean, IsInterface, class_of(klass).is_interface())
DEMI_CLASS_QUERY(jint, GetClassCPEntriesCount, subject->user.pool.size())
DEMI_CLASS_QUERY(jint, GetClassFieldsCount, size_of(class_of(klass).fields))
DEMI_CLASS_QUERY(jint, GetClassMethodsCount, size_of(subject->methods))

DEMI_INDEX_QUERY(jint, GetFieldIxModifiers, class_of(klass).fields[index].access)
DEMI_INDEX_QUERY(jint, GetMethodIxModifiers, method_of(index).access)
DEMI_INDEX_QUERY(const char*, GetMethodIxNameUTF, lend(method_of(index).name))
DEMI_INDEX_QUERY(const char*, GetMethodIxSignatureUTF, lend(method_of(index).descriptor))
DEMI_INDEX_QUERY(jint, GetMethodIxArgsSize, method_of(index).argument_slots)
DEMI_INDEX_QUERY(jint, GetMethodIxLocalsCount, method_of(index).max_locals)
DEMI_INDEX_QUERY(jint, GetMethodIxMaxStack, method_of(index).max_stack)
DEMI_INDEX_QUERY(jint, GetMethodIxByteCodeLength, size_of(method_of(index).bytecode))
DEMI_INDEX_QUERY(jint, GetMethodIxExceptionTableLength, method_of(index).handler_count())
DEMI_INDEX_QUERY(jint, GetMethodIxExceptionsCount, exceptions_of(index).size())
DEMI_INDEX_QUERY(jboolean, IsConstructorIx, method_of(index).is_constructor())
DEMI_INDEX_QUERY(jboolean, IsVMGeneratedMethodIx, JNI_FALSE)

DEMI_INDEX_QUERY(const char*, GetCPClassNameUTF, lend(class_name_at(subject->user, index)))
DEMI_INDEX_QUERY(const char*, GetCPFieldClassNameUTF, owner_at(index))
DEMI_INDEX_QUERY(const char*, GetCPMethodClassNameUTF, owner_at(index))
DEMI_INDEX_QUERY(const char*, GetCPMethodNameUTF, lend(member_at(index).name))
DEMI_INDEX_QUERY(const char*, GetCPFieldSignatureUTF, lend(member_at(index).descriptor))
DEMI_INDEX_QUERY(const char*, GetCPMethodSignatureUTF, lend(member_at(index).descriptor))

DEMI_EXPORT jboolean JVM_IsSameClassPackage(JNIEnv* /*env*/, jclass klass, jclass other) {
  return class_of(klass).package == class_of(other).package;
}

DEMI_EXPORT jint JVM_GetCPFieldModifiers(JNIEnv* /*env*/, jclass /*klass*/, jint index, jclass holder) {
  auto [name, descriptor] = member_at(index);
  return flags_of(class_of(holder).declared_field(name, descriptor));
}

DEMI_EXPORT jint JVM_GetCPMethodModifiers(JNIEnv* /*env*/, jclass /*klass*/, jint index, jclass holder) {
  auto [name, descriptor] = member_at(index);
  return flags_of(class_of(holder).declared_method(name, descriptor));
}

DEMI_EXPORT void JVM_GetClassCPTypes(JNIEnv* /*env*/, jclass /*klass*/, Tag* tags) {
  const ConstantPool& pool = subject->user.pool;
  for (int index = 0; index < pool.size(); ++index) tags[index] = pool.tag(index);
}

DEMI_EXPORT void JVM_GetMethodIxByteCode(JNIEnv* /*env*/, jclass /*klass*/, jint index, uint8_t* code) {
  std::ranges::copy(method_of(index).bytecode, code);
}

DEMI_EXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv* /*env*/, jclass /*klass*/, jint index, uint16_t* classes) {
  IndexList exceptions = exceptions_of(index);
  for (int i = 0; i < exceptions.size(); ++i) classes[i] = exceptions[i];
}

DEMI_EXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv* /*env*/, jclass /*klass*/, jint index, jint row,
                                                    std::array<jint, 4>* entry) {
  ExceptionHandler handler = method_of(index).handler(row);
  *entry = {handler.start, handler.end, handler.target, handler.catch_type};
}

}  // namespace demi
