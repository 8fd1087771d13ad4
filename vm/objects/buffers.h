// Direct byte buffers over memory that the collector does not manage.
#pragma once

#include "vm/library/jdk.h"
#include "vm/objects/allocation.h"
#include "vm/upward.h"

namespace demi {

inline Object* new_direct_buffer(Thread& thread, const void* address, int64_t capacity) {
  HandleScope scope(thread);
  Handle buffer = scope.keep(instantiate(thread, jdk::direct_byte_buffer.get()));
  if (!buffer) return nullptr;
  auto start = reinterpret_cast<int64_t>(address);
  if (jdk::direct_byte_buffer.init.exists()) {
    call_java(thread, jdk::direct_byte_buffer.init.get(), buffer, start, capacity);
  } else {
    call_java(thread, jdk::direct_byte_buffer.init_with_int.get(), buffer, start, static_cast<int32_t>(capacity));
  }
  return thread.has_exception() ? nullptr : buffer.get();
}

}  // namespace demi
