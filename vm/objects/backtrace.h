// What Java code may learn of its stack.
#pragma once

#include <optional>
#include <string>

#include "runtime/threads/handles.h"

namespace demi {

class StackWalker;

// A frame, as a backtrace keeps it.
struct TracedFrame {
  Low<Method> method;
  int32_t bci;
};

// Whether stack traces leave out the method's frames.
bool is_hidden_frame(const Method& method);

// Stores the thread's stack in a Throwable. It throws nothing: in a full heap the trace stays as it was.
void fill_in_backtrace(Thread& thread, Handle throwable);
// Gives one Throwable the trace of another, whether that was filled in or set.
void copy_stack_trace(Object* from, Object* to);

// Where a Throwable was made; empty if that is not known, or is a hidden frame.
std::optional<TracedFrame> origin_of(Object* throwable);
bool fill_in_element(Thread& thread, Handle element, TracedFrame location);

// A StackTraceElement[] for the current thread, or for another, which it stops meanwhile. Null if the heap is full.
Array* stack_trace_of(Thread& thread, Handle java_thread);

// "java.lang.String.length(String.java:12)". It touches no object.
std::string describe_frame(const Method& method, int bci);

// "java.base@17.0.9", or nothing for an unnamed module.
std::string describe_module(const Module& module);

// A variable that the frame's method keeps alive and allocated.
Object* reference_variable(const StackWalker& frame, int index);

// Whether the search for a caller passes over its frames.
bool is_transparent_to_callers(const Method& method);

// The method that called the caller of the current native or builtin, not counting reflection and method handles.
// Null if there is none.
Method* caller_of_caller(Thread& thread);

}  // namespace demi
