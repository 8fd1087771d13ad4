// Calls from Java to C through java.lang.foreign: MethodHandle.linkToNative, whose last argument names a Downcall.
#pragma once

#include "runtime/threads/thread.h"
#include "vm/foreign/stub_code.h"

namespace demi {

// One way of calling, for all functions of a signature. The function's address is the first argument.
struct Downcall {
  // Of a NativeEntryPoint, which owns it.
  static const Downcall& of(Object* entry_point);

  // It may block and collect, and never throws. The caller has a frame or an anchor.
  Value run(Thread& thread, const Value* arguments) const;

  CodeAddress stub = 0;
  bool returns_floating = false;
  // The thread stays running, so nothing moves, and the arguments may point into the heap.
  bool is_critical = false;
  // The other arguments are just those of a C function that takes them all in registers, and so is the result.
  bool is_plain = true;
  // The argument that says where errno goes, if any, and whether it is a reference that an offset follows.
  int errno_slot = kNoSlot;
  bool errno_has_base = false;
};

}  // namespace demi
