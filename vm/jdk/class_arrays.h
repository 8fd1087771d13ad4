// Making a Class[].
#pragma once

#include <span>

#include "vm/exceptions/allocation.h"
#include "vm/jdk/known.h"
#include "vm/loader/loader.h"

namespace demi {

inline Array* new_class_array(Thread& thread, std::span<Class* const> classes) {
  Array* array = new_array(thread, array_class_of(class_class.get()), static_cast<int32_t>(classes.size()));
  for (int i = 0; array != nullptr && i < array->length; ++i) array->set(i, classes[i]->mirror);
  return array;
}

}  // namespace demi
