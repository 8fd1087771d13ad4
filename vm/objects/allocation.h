// Allocation as Java means it: null comes with an exception pending.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/heap/heap.h"

namespace demi {

// Runs no constructor and does not initialize the class, which is linked and not abstract.
Object* new_instance(Thread& thread, Class& klass);
// Makes the object finalizable, if its class has a finalizer: for Object's constructor (JLS 12.6.1) and clone().
// Returns it, perhaps moved.
Object* register_finalizer(Thread& thread, Object* object);

// These take the class of the array, not of its elements.
Array* new_array(Thread& thread, Class& array_class, int32_t length);
Array* new_multi_array(Thread& thread, Class& array_class, std::span<const int32_t> lengths);

// Initializes the class and allocates an instance, or throws InstantiationException if it can have none.
Object* instantiate(Thread& thread, Class& klass);

}  // namespace demi
