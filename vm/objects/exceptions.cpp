#include "vm/objects/exceptions.h"

#include <optional>
#include <string>

#include "runtime/base/fatal.h"
#include "runtime/heap/heap.h"
#include "runtime/objects/roots.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"
#include "vm/loader/module.h"
#include "vm/objects/allocation.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

// Thrown, with no stack trace, when not even an error fits in the heap.
Ref* spare_out_of_memory = nullptr;

// With no message and no constructor that takes none, the constructor gets null.
void construct_and_throw(Thread& thread, Class& klass, std::optional<std::string_view> message) {
  thread.pending_exception = nullptr;
  if (!initialize_class(thread, klass)) return;
  Method* constructor = message ? nullptr : klass.declared_method("<init>", "()V");
  if (constructor == nullptr)
    constructor = klass.declared_method("<init>", jdk::throwable.init_with_message.descriptor());
  if (constructor == nullptr) {
    throw_new(thread, jdk::no_such_method_error, klass.java_name() + ".<init>(java.lang.String)");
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
    jdk::throwable.detail_message.set(error.get(), text);
    if (text == nullptr) error.set(nullptr);
  }
  if (error) fill_in_backtrace(thread, error);
  is_making = false;
  return error.get();
}

std::nullptr_t throw_failed_check(Thread& thread, KnownClass& known, std::string_view message) {
  thread.pending_exception = nullptr;
  Class* klass = known.initialized(thread);
  if (klass == nullptr) return nullptr;
  HandleScope scope(thread);
  Handle text = scope.keep(message.empty() ? nullptr : new_string(thread, message));
  Handle made = scope.keep(thread.has_exception() ? nullptr : new_instance(thread, *klass));
  if (!made) return nullptr;
  Object* statics = jdk::throwable.get().mirror;
  jdk::throwable.detail_message.set(made.get(), text.get());
  jdk::throwable.cause.set(made.get(), made.get());
  jdk::throwable.suppressed.set(made.get(), jdk::throwable.none_suppressed.get(statics));
  jdk::throwable.stack_trace.set(made.get(), jdk::throwable.unassigned_stack.get(statics));
  if (jdk::null_pointer_exception.is(*klass)) jdk::null_pointer_exception.message_state.set(made.get(), 1);
  fill_in_backtrace(thread, made);
  thread.pending_exception = made.get();
  return nullptr;
}

std::nullptr_t throw_error(Thread& thread, KnownClass& known, std::string_view message) {
  if (spare_out_of_memory == nullptr) fatal(known.get().java_name() + " while starting: raise -Xmx or -Xss");
  Object* error = make_error(thread, known.get(), message);
  thread.pending_exception = error != nullptr ? error : spare_out_of_memory->get();
  return nullptr;
}

}  // namespace

std::nullptr_t throw_new(Thread& thread, KnownClass& known) { return throw_new(thread, known.get(), nullptr); }

std::nullptr_t throw_new(Thread& thread, KnownClass& known, std::string_view message) {
  construct_and_throw(thread, known.get(), message);
  return nullptr;
}

std::nullptr_t throw_new(Thread& thread, Class& klass, const char* message) {
  construct_and_throw(thread, klass, message != nullptr ? std::optional<std::string_view>(message) : std::nullopt);
  return nullptr;
}

std::nullptr_t throw_caused(Thread& thread, KnownClass& known, std::string_view message) {
  HandleScope scope(thread);
  Handle cause = scope.keep(take_exception(thread));
  Class& klass = known.get();
  construct_and_throw(thread, klass, message.empty() ? std::nullopt : std::optional(message));
  if (thread.pending_exception->klass == &klass) jdk::throwable.cause.set(thread.pending_exception, cause.get());
  return nullptr;
}

std::nullptr_t throw_null_pointer(Thread& thread) {
  return throw_failed_check(thread, jdk::null_pointer_exception, {});
}

std::nullptr_t throw_array_index(Thread& thread, int32_t index, int32_t length) {
  return throw_failed_check(thread, jdk::array_index_out_of_bounds_exception,
                            "Index " + std::to_string(index) + " out of bounds for length " + std::to_string(length));
}

std::nullptr_t throw_class_cast(Thread& thread, const Class& actual, const Class& wanted) {
  return throw_failed_check(thread, jdk::class_cast_exception,
                            "class " + actual.java_name() + " cannot be cast to class " + wanted.java_name() + " (" +
                                describe_places(actual, wanted) + ")");
}

std::nullptr_t throw_array_store(Thread& thread, const Class& stored) {
  return throw_failed_check(thread, jdk::array_store_exception, stored.java_name());
}

std::nullptr_t throw_zero_divisor(Thread& thread) {
  return throw_failed_check(thread, jdk::arithmetic_exception, "/ by zero");
}

std::nullptr_t throw_negative_size(Thread& thread, int32_t length) {
  return throw_failed_check(thread, jdk::negative_array_size_exception, std::to_string(length));
}

std::nullptr_t throw_out_of_memory(Thread& thread, std::string_view message) {
  bool is_vm_full = message == "Java heap space" || message == "Metaspace" || message.ends_with("VM limit");
  if (is_vm_full && before_out_of_memory != nullptr) before_out_of_memory(message);
  return throw_error(thread, jdk::out_of_memory_error, message);
}

std::nullptr_t throw_stack_overflow(Thread& thread) {
  // See vm/natives/scoped_values.cpp.
  if (thread.java_thread != nullptr && jdk::thread.scoped_value_bindings.exists()) {
    jdk::thread.scoped_value_bindings.set(thread.acting_thread, nullptr);
    jdk::thread.scoped_value_cache.set(thread.java_thread, nullptr);
  }
  return throw_error(thread, jdk::stack_overflow_error, {});
}

bool prepare_errors(Thread& thread) {
  if (jdk::out_of_memory_error.initialized(thread) == nullptr) return false;
  if (jdk::stack_overflow_error.initialized(thread) == nullptr) return false;
  spare_out_of_memory = new_global(make_error(thread, jdk::out_of_memory_error.get(), "Java heap space"));
  return true;
}

bool pending_is(Thread& thread, KnownClass& known) {
  return thread.has_exception() && known.is_supertype_of(*thread.pending_exception->klass);
}

}  // namespace demi
