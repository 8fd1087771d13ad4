// What a piece of code names that is not its own method's: gathered by its compilation, and then owned by the code.
#pragma once

#include <algorithm>
#include <forward_list>
#include <vector>

#include "jit/dispatch/inline_cache.h"
#include "runtime/threads/handles.h"
#include "vm/linker/call_target.h"

namespace demi::jit {

struct Belongings {
  // A class that the compiler has come upon other than through a constant pool or a descriptor: in a profile, in the
  // hierarchy, or through a constant. It stays loaded while the compilation's scope of handles lasts.
  void rely_on(Thread& thread, const Class& klass) {
    if (!klass.is_collectable || std::ranges::count(mirrors, klass.mirror.get(), &Ref::get) != 0) return;
    mirrors.emplace_back(new_handle(thread, klass.mirror).get());
  }

  void read_bytecode_of(const Class& klass) {
    if (std::ranges::count(sources, &klass) == 0) sources.push_back(&klass);
  }

  // Of the classes that it relies on. Code keeps them loaded only while a frame runs it, and is discarded when one is
  // unloaded.
  std::vector<Ref> mirrors;
  // The classes whose bytecode it rests on, and code_epoch() when that was read.
  std::vector<const Class*> sources;
  uint32_t epoch = 0;
  std::forward_list<InlineCache> caches;
  // Of calls through method handles.
  std::forward_list<CallTarget> targets;
  // It may go on believing that a scope of memory is open: see vm/foreign/scopes.h.
  bool checks_scopes = false;
};

}  // namespace demi::jit
