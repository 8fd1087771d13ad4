#include "vm/objects/exceptions.h"

#include <optional>
#include <string>

#include "runtime/base/fatal.h"
#include "runtime/heap/heap.h"
#include "runtime/objects/roots.h"
#include "vm/library/known.h"
#include "vm/library/throwable.h"
#include "vm/loader/loader.h"
#include "vm/loader/module.h"
#include "vm/objects/allocation.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

constinit KnownClass out_of_memory_class{"java/lang/OutOfMemoryError"};
constinit KnownClass stack_overflow_class{"java/lang/StackOverflowError"};

// Thrown, with no stack trace, when not even an error fits in the heap.
Ref* spare_out_of_memory = nullptr;

Class& boot_class(std::string_view name) {
  Class* klass = load_boot_class(name);
  if (klass == nullptr) fatal("the class library has no " + std::string(name));
  return *klass;
}

// With no message and no constructor that takes none, the constructor gets null.
void construct_and_throw(Thread& thread, Class& klass, std::optional<std::string_view> message) {
  thread.pending_exception = nullptr;
  if (!initialize_class(thread, klass)) return;
  Method* constructor = message ? nullptr : klass.declared_method("<init>", "()V");
  if (constructor == nullptr) constructor = klass.declared_method("<init>", "(Ljava/lang/String;)V");
  if (constructor == nullptr) {
    throw_new(thread, "java/lang/NoSuchMethodError", klass.java_name() + ".<init>(java.lang.String)");
    return;
  }
  HandleScope scope(thread);
  Handle text = scope.keep(message ? new_string(thread, *message) : nullptr);
  if (thread.has_exception()) return;
  Handle exception = scope.keep(new_instance(thread, klass));
  if (!exception) return;
  call_java(thread, *constructor, exception, text);
  if (!thread.has_exception()) thread.pending_exception = exception.get();
}

// Runs no constructor. Null if the heap is full.
Object* make_error(Thread& thread, Class& klass, std::string_view message) {
  static thread_local bool is_making = false;
  if (std::exchange(is_making, true)) return nullptr;
  HandleScope scope(thread);
  Handle error = scope.keep(try_allocate_instance(thread, klass));
  if (error && !message.empty()) {
    Object* text = new_string(thread, message);
    throwable_message.set(error.get(), text);
    if (text == nullptr) error.set(nullptr);
  }
  if (error) fill_in_backtrace(thread, error);
  is_making = false;
  return error.get();
}

std::nullptr_t throw_error(Thread& thread, KnownClass& known, std::string_view message) {
  if (spare_out_of_memory == nullptr) fatal(known.get().java_name() + " while starting: raise -Xmx or -Xss");
  Object* error = make_error(thread, known.get(), message);
  thread.pending_exception = error != nullptr ? error : spare_out_of_memory->get();
  return nullptr;
}

}  // namespace

std::nullptr_t throw_new(Thread& thread, std::string_view class_name) {
  return throw_new(thread, boot_class(class_name), nullptr);
}

std::nullptr_t throw_new(Thread& thread, std::string_view class_name, std::string_view message) {
  construct_and_throw(thread, boot_class(class_name), message);
  return nullptr;
}

std::nullptr_t throw_new(Thread& thread, Class& klass, const char* message) {
  construct_and_throw(thread, klass, message != nullptr ? std::optional<std::string_view>(message) : std::nullopt);
  return nullptr;
}

std::nullptr_t throw_caused(Thread& thread, std::string_view class_name, std::string_view message) {
  HandleScope scope(thread);
  Handle cause = scope.keep(take_exception(thread));
  Class& klass = boot_class(class_name);
  construct_and_throw(thread, klass, message.empty() ? std::nullopt : std::optional(message));
  if (thread.pending_exception->klass == &klass) throwable_cause.set(thread.pending_exception, cause.get());
  return nullptr;
}

std::nullptr_t throw_null_pointer(Thread& thread) { return throw_new(thread, "java/lang/NullPointerException"); }

std::nullptr_t throw_array_index(Thread& thread, int32_t index, int32_t length) {
  return throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException",
                   "Index " + std::to_string(index) + " out of bounds for length " + std::to_string(length));
}

std::nullptr_t throw_class_cast(Thread& thread, const Class& actual, const Class& wanted) {
  return throw_new(thread, "java/lang/ClassCastException",
                   "class " + actual.java_name() + " cannot be cast to class " + wanted.java_name() + " (" +
                       describe_places(actual, wanted) + ")");
}

std::nullptr_t throw_out_of_memory(Thread& thread, std::string_view message) {
  bool is_vm_full = message == "Java heap space" || message == "Metaspace" || message.ends_with("VM limit");
  if (is_vm_full && before_out_of_memory != nullptr) before_out_of_memory(message);
  return throw_error(thread, out_of_memory_class, message);
}

std::nullptr_t throw_stack_overflow(Thread& thread) { return throw_error(thread, stack_overflow_class, {}); }

bool prepare_errors(Thread& thread) {
  if (out_of_memory_class.initialized(thread) == nullptr) return false;
  if (stack_overflow_class.initialized(thread) == nullptr) return false;
  spare_out_of_memory = new_global(make_error(thread, out_of_memory_class.get(), "Java heap space"));
  return true;
}

bool pending_is(Thread& thread, std::string_view class_name) {
  return thread.has_exception() && thread.pending_exception->is_instance_of(boot_class(class_name));
}

}  // namespace demi
