// Direct byte buffers over memory that the collector does not manage.
#pragma once

#include "vm/library/jdk.h"
#include "vm/objects/allocation.h"
#include "vm/upward.h"

namespace demi {

inline Object* new_direct_buffer(Thread& thread, const void* address, int32_t capacity) {
  HandleScope scope(thread);
  Handle buffer = scope.keep(instantiate(thread, jdk::direct_byte_buffer.get()));
  if (buffer)
    call_java(thread, jdk::direct_byte_buffer.init.get(), buffer, reinterpret_cast<int64_t>(address), capacity);
  return thread.has_exception() ? nullptr : buffer.get();
}

}  // namespace demi
