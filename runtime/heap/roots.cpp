#include "runtime/heap/roots.h"

#include <mutex>
#include <span>
#include <vector>

#include "runtime/base/immortal.h"
#include "runtime/frames/stack_walker.h"
#include "runtime/heap/collector.h"
#include "runtime/threads/details.h"
#include "runtime/threads/safepoint.h"

namespace demi {
namespace {

// The slot comes first, so its address is the global's.
struct Global {
  Ref slot;
  bool is_weak;
};
constexpr size_t kGlobalsPerBlock = 512;

// Taken by the collector too, since a thread that is not running may add a source or release a global.
std::mutex roots_lock;
Immortal<std::vector<RootSource>> sources;
Immortal<std::vector<std::span<Global>>> global_blocks;
Immortal<std::vector<Global*>> unused_globals;

Ref* take_global(Object* object, bool is_weak) {
  std::lock_guard guard(roots_lock);
  if (unused_globals->empty()) {
    global_blocks->push_back(new_records<Global>(kGlobalsPerBlock));
    for (Global& global : global_blocks->back()) unused_globals->push_back(&(global = {}));
  }
  Global* global = unused_globals->back();
  unused_globals->pop_back();
  *global = {object, is_weak};
  return &global->slot;
}

template <typename Visit>
void for_each_global(bool is_weak, const RootVisitor& pass, Visit visit) {
  std::lock_guard guard(roots_lock);
  Region wanted = pass.is_young_only() ? kYoungRegion : Region{kMirrorRegion.begin, kHeapRegion.end};
  for (std::span<Global> block : *global_blocks) {
    for (Global& global : block) {
      if (wanted.contains(global.slot.bits()) && global.is_weak == is_weak) visit(global.slot);
    }
  }
}

void visit_thread(Thread& thread, RootVisitor& visitor) {
  visitor.visit(thread.pending_exception);
  visitor.visit(thread.java_thread);
  for (Ref* handle = thread.details->handles; handle != thread.handles_top; ++handle) visitor.visit(*handle);
  visit_compiled_frames(thread, visitor);
}

}  // namespace

void add_root_source(RootSource source) {
  std::lock_guard guard(roots_lock);
  sources->push_back(source);
}

Ref* new_global(Object* object) { return take_global(object, false); }
Ref* new_weak_global(Object* object) { return take_global(object, true); }

void release_global(Ref* slot) {
  std::lock_guard guard(roots_lock);
  *slot = nullptr;
  unused_globals->push_back(reinterpret_cast<Global*>(slot));
}

bool is_young(const Object* object) { return kYoungRegion.contains(low_address(object)); }

void visit_strong_roots(RootVisitor& visitor) {
  for (Thread* thread : all_threads()) visit_thread(*thread, visitor);
  for_each_global(false, visitor, [&](Ref& slot) { visitor.visit(slot); });
  visit_monitors(visitor);
  visit_pending_references(visitor);
  std::unique_lock guard(roots_lock);
  std::vector<RootSource> copy = *sources;
  guard.unlock();
  for (RootSource source : copy) source(visitor);
}

void visit_weak_globals(RootVisitor& visitor) {
  for_each_global(true, visitor, [&](Ref& slot) { visitor.visit(slot); });
}

void clear_dead_weak_globals(Tracer& tracer) {
  for_each_global(true, tracer, [&](Ref& slot) {
    if (!tracer.survives(slot)) slot = nullptr;
  });
}

}  // namespace demi
