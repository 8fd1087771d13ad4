// Throwing from C++. Each function leaves an exception pending, and may collect. If the exception cannot be made, the
// reason is pending instead. The result is null, so that a function that fails with null can return it.
#pragma once

#include <cstddef>
#include <string_view>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"
#include "vm/library/jdk.h"

namespace demi {

// The message is UTF-8, modified or not. An exception that is already pending is dropped.
std::nullptr_t throw_new(Thread& thread, KnownClass& known);
std::nullptr_t throw_new(Thread& thread, KnownClass& known, std::string_view message);
// A null `message` is none.
std::nullptr_t throw_new(Thread& thread, Class& klass, const char* message);
// The pending exception becomes the cause. An empty message is none.
std::nullptr_t throw_caused(Thread& thread, KnownClass& known, std::string_view message = {});

// The failures of Java's own checks. These run no constructor, but leave the exception as one would.
std::nullptr_t throw_null_pointer(Thread& thread);
std::nullptr_t throw_array_index(Thread& thread, int32_t index, int32_t length);
std::nullptr_t throw_class_cast(Thread& thread, const Class& actual, const Class& wanted);
std::nullptr_t throw_array_store(Thread& thread, const Class& stored);
std::nullptr_t throw_zero_divisor(Thread& thread);
std::nullptr_t throw_negative_size(Thread& thread, int32_t length);

// These two run no Java code, and work when the heap or the stack is full.
std::nullptr_t throw_out_of_memory(Thread& thread, std::string_view message = "Java heap space");
std::nullptr_t throw_stack_overflow(Thread& thread);
// Initializes those errors' classes, and sets errors aside for a full heap. Boot calls it once Throwable can be used.
bool prepare_errors(Thread& thread);

// Whether an exception is pending, and is an instance of that class. It never collects.
bool pending_is(Thread& thread, KnownClass& known);

inline Object* take_exception(Thread& thread) { return std::exchange(thread.pending_exception, nullptr); }

// Told when the heap or the room for classes has run out.
inline void (*before_out_of_memory)(std::string_view message) = nullptr;

}  // namespace demi
