// References that C++ holds across anything that may collect.
#pragma once

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"

namespace demi {

// A view of a slot that the collector updates. The slot's address is also a JNI reference.
class Handle {
 public:
  explicit Handle(Ref* slot) : slot_(slot) {}
  Object* get() const { return *slot_; }
  Array* array() const { return as_array(get()); }
  Object* operator->() const { return get(); }
  explicit operator bool() const { return get() != nullptr; }
  void set(Object* object) const { *slot_ = object; }
  Ref* slot() const { return slot_; }

 private:
  Ref* slot_;
};

[[noreturn]] void handles_exhausted();

// A handle that lasts until the thread's innermost scope ends.
inline Handle new_handle(Thread& thread, Object* object) {
  if (thread.handles_top == thread.handles_limit) handles_exhausted();
  *thread.handles_top = object;
  return Handle(thread.handles_top++);
}

class HandleScope {
 public:
  explicit HandleScope(Thread& thread) : thread_(thread), saved_top_(thread.handles_top) {}
  ~HandleScope() { thread_.handles_top = saved_top_; }
  HandleScope(const HandleScope&) = delete;
  HandleScope& operator=(const HandleScope&) = delete;

  Handle keep(Object* object) { return new_handle(thread_, object); }

 private:
  Thread& thread_;
  Ref* saved_top_;
};

}  // namespace demi
