// Direct byte buffers over memory that the collector does not manage.
#pragma once

#include "vm/library/known.h"
#include "vm/objects/allocation.h"
#include "vm/upward.h"

namespace demi {

inline constinit KnownClass buffer_class{"java/nio/Buffer"};
inline constinit KnownField<int64_t> buffer_address{buffer_class, "address"};
inline constinit KnownClass direct_buffer_class{"java/nio/DirectByteBuffer"};

inline Object* new_direct_buffer(Thread& thread, const void* address, int32_t capacity) {
  static constinit KnownMethod constructor{direct_buffer_class, "<init>", "(JI)V"};
  HandleScope scope(thread);
  Handle buffer = scope.keep(instantiate(thread, direct_buffer_class.get()));
  if (buffer) call_java(thread, constructor.get(), buffer, reinterpret_cast<int64_t>(address), capacity);
  return thread.has_exception() ? nullptr : buffer.get();
}

}  // namespace demi
