#include "runtime/objects/roots.h"

#include <span>
#include <vector>

#include "runtime/base/locks.h"
#include "runtime/heap/collector.h"
#include "runtime/records/arena.h"
#include "runtime/threads/details.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walker.h"

namespace demi {
namespace {

// An owned global is strong, except that marking finds it through its arena.
enum class Hold : uint8_t { kStrong, kOwned, kWeak };

// The slot comes first, so its address is the global's.
struct Global {
  Ref slot;
  Hold hold;
};
constexpr size_t kGlobalsPerBlock = 512;

// Taken by the collector too, since a thread that is not running may add a source or release a global.
Mutex roots_lock{Rank::kRoots};
std::vector<RootSource> sources;
std::vector<std::span<Global>> global_blocks;
std::vector<Global*> unused_globals;

Ref* take_global(Object* object, Hold hold) {
  std::lock_guard guard(roots_lock);
  if (unused_globals.empty()) {
    global_blocks.push_back(Arena::permanent().make_array<Global>(kGlobalsPerBlock));
    for (Global& global : global_blocks.back()) unused_globals.push_back(&(global = {}));
  }
  Global* global = unused_globals.back();
  unused_globals.pop_back();
  *global = {object, hold};
  return &global->slot;
}

template <typename Visit>
void for_each_global(Hold first, Hold last, const RootVisitor& visitor, Visit visit) {
  std::lock_guard guard(roots_lock);
  Region wanted = visitor.pass == RootVisitor::kYoung ? kYoungRegion : Region{kMirrorRegion.begin, kHeapRegion.end};
  for (std::span<Global> block : global_blocks) {
    for (Global& global : block) {
      if (wanted.contains(global.slot.address()) && global.hold >= first && global.hold <= last) visit(global.slot);
    }
  }
}

void visit_thread(Thread& thread, RootVisitor& visitor) {
  visitor.visit(thread.pending_exception);
  visitor.visit(thread.java_thread);
  visitor.visit(thread.acting_thread);
  for (Ref* handle = thread.details->handles; handle != thread.handles_top; ++handle) visitor.visit(*handle);
  visit_compiled_frames(thread, visitor);
}

}  // namespace

void add_root_source(RootSource source) {
  std::lock_guard guard(roots_lock);
  sources.push_back(source);
}

Ref* new_global(Object* object) { return take_global(object, Hold::kStrong); }

Ref* new_global(Object* object, Arena& owner) {
  if (!owner.is_collectable()) return new_global(object);
  Ref* slot = take_global(object, Hold::kOwned);
  owner.at_free([](void* own) { release_global(static_cast<Ref*>(own)); }, slot);
  std::lock_guard guard(roots_lock);
  return owner.globals.emplace_back(slot);
}

Ref* new_weak_global(Object* object) { return take_global(object, Hold::kWeak); }

void release_global(Ref* slot) {
  std::lock_guard guard(roots_lock);
  *slot = nullptr;
  unused_globals.push_back(reinterpret_cast<Global*>(slot));
}

void visit_strong_roots(RootVisitor& visitor) {
  for (Thread* thread : all_threads()) visit_thread(*thread, visitor);
  Hold last = visitor.pass == RootVisitor::kMarking ? Hold::kStrong : Hold::kOwned;
  for_each_global(Hold::kStrong, last, visitor, [&](Ref& slot) { visitor.visit(slot); });
  visit_monitors(visitor);
  visit_pending_references(visitor);
  visit_root_sources(visitor);
}

void visit_root_sources(RootVisitor& visitor) {
  std::unique_lock guard(roots_lock);
  std::vector<RootSource> copy = sources;
  guard.unlock();
  for (RootSource source : copy) source(visitor);
}

void visit_weak_globals(RootVisitor& visitor) {
  for_each_global(Hold::kWeak, Hold::kWeak, visitor, [&](Ref& slot) { visitor.visit(slot); });
}

void clear_dead_weak_globals(Tracer& tracer) {
  for_each_global(Hold::kWeak, Hold::kWeak, tracer, [&](Ref& slot) {
    if (!tracer.survives(slot)) slot = nullptr;
  });
}

}  // namespace demi
