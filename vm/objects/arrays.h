// Making and copying Java arrays from C++.
#pragma once

#include <span>

#include "runtime/threads/handles.h"
#include "runtime/threads/pieces.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"
#include "vm/objects/allocation.h"

namespace demi {

// An array of references whose elements come from `make(int index)`, which may collect. Null if anything throws.
template <typename Make>
Array* new_filled_array(Thread& thread, Class& component, size_t length, Make make) {
  HandleScope scope(thread);
  Handle array = scope.keep(new_array(thread, array_class_of(component), static_cast<int32_t>(length)));
  for (int index = 0; array && index < array.array()->length; ++index) {
    Object* element = make(index);
    if (thread.has_exception()) return nullptr;
    array.array()->set(index, element);
    poll(thread);
  }
  return array.array();
}

inline Array* new_class_array(Thread& thread, std::span<Class* const> classes) {
  return new_filled_array(thread, jdk::klass.get(), classes.size(), [&](int i) { return classes[i]->mirror.get(); });
}

// A byte[]; null, with no exception, if bytes.data() is null.
Array* new_byte_array(Thread& thread, std::span<const uint8_t> bytes);

// Copies references between arrays of different classes, within their bounds. False at an element that does not fit.
bool copy_fitting(Pieces& pieces, Array* source, int32_t from, Array* target, int32_t to, int32_t count);
// System.arraycopy(), with its checks.
void copy_array(Thread& thread, Array* source, int32_t from, Array* target, int32_t to, int32_t count);

}  // namespace demi
