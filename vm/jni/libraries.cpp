// Loading native libraries, and the plain C services that the JDK's libraries expect of libjvm.
#include "vm/jni/libraries.h"

#include <dlfcn.h>

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <mutex>

#include "vm/jni/entry.h"
#include "vm/library/jdk.h"
#include "vm/loader/image.h"
#include "vm/objects/arrays.h"
#include "vm/objects/exceptions.h"
#include "vm/options.h"

namespace demi {
namespace {

std::atomic<void*> libjava = nullptr;

}  // namespace

std::string load_libjava() {
  void* loaded = dlopen((vm_options.jdk_home + "/lib/libjava.so").c_str(), RTLD_LAZY);
  if (loaded == nullptr) return dlerror();
  libjava = loaded;
  return {};
}

void* libjava_symbol(const char* name) { return dlsym(libjava, name); }

Object* new_platform_string(Thread& thread, const std::string& text) {
  static auto* decode = reinterpret_cast<jstring (*)(JNIEnv*, const char*)>(libjava_symbol("JNU_NewStringPlatform"));
  NativeScope scope(thread);
  return object_of(scope.run([&] { return decode(&scope.env, text.c_str()); }));
}

Array* new_platform_strings(Thread& thread, std::span<const std::string> texts) {
  return new_filled_array(thread, jdk::string.get(), texts.size(),
                          [&](int i) { return new_platform_string(thread, texts[i]); });
}

DEMI_EXPORT void* JVM_LoadLibrary(const char* path, jboolean should_throw) {
  void* library = dlopen(path, RTLD_LAZY);
  if (library == nullptr && should_throw != JNI_FALSE) {
    std::string message = std::string(path) + ": " + dlerror();
    VmEntry vm(*Thread::current());
    throw_new(vm.thread, jdk::unsatisfied_link_error, message);
  }
  return library;
}

DEMI_EXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
DEMI_EXPORT void* JVM_FindLibraryEntry(void* library, const char* name) { return dlsym(library, name); }
DEMI_EXPORT void* JVM_LoadZipLibrary() { return zip_library(); }
DEMI_EXPORT jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }
DEMI_EXPORT char* JVM_NativePath(char* path) { return path; }

DEMI_EXPORT void* JVM_RawMonitorCreate() { return new std::recursive_mutex; }
DEMI_EXPORT void JVM_RawMonitorDestroy(std::recursive_mutex* monitor) { delete monitor; }
DEMI_EXPORT void JVM_RawMonitorExit(std::recursive_mutex* monitor) { monitor->unlock(); }
DEMI_EXPORT jint JVM_RawMonitorEnter(std::recursive_mutex* monitor) {
  monitor->lock();
  return JNI_OK;
}

// Unlike vsnprintf, it answers -1 if the text is cut short.
DEMI_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  int length = std::vsnprintf(buffer, size, format, arguments);
  return static_cast<size_t>(length) < size ? length : -1;
}

DEMI_EXPORT int jio_vfprintf(FILE* file, const char* format, va_list arguments) {
  return std::vfprintf(file, format, arguments);
}

DEMI_EXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

DEMI_EXPORT int jio_fprintf(FILE* file, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = std::vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}

}  // namespace demi
