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
  // It began as null, and may be given any object at any time.
  bool is_variable;
  bool is_among_young;
};
constexpr size_t kGlobalsPerBlock = 512;

// Taken by the collector too, since a thread that is not running may add a source or release a global.
Mutex roots_lock{Rank::kRoots};
std::vector<RootSource> sources;
std::vector<std::span<Global>> global_blocks;
std::vector<Global*> unused_globals;
// Those that may refer to something young.
std::vector<Global*> young_globals;

void remember(Global& global) {
  if ((global.is_variable || is_young(global.slot)) && !std::exchange(global.is_among_young, true))
    young_globals.push_back(&global);
}

Ref* take_global(Object* object, Hold hold) {
  std::lock_guard guard(roots_lock);
  if (unused_globals.empty()) {
    global_blocks.push_back(Arena::permanent().make_array<Global>(kGlobalsPerBlock));
    for (Global& global : global_blocks.back()) unused_globals.push_back(&(global = {}));
  }
  Global* global = unused_globals.back();
  unused_globals.pop_back();
  *global = {object, hold, object == nullptr, global->is_among_young};
  remember(*global);
  return &global->slot;
}

template <typename Visit>
void for_each_global(Hold first, Hold last, const RootVisitor& visitor, Visit visit) {
  std::lock_guard guard(roots_lock);
  auto offer = [&](Global& global) {
    if (global.slot != nullptr && global.hold >= first && global.hold <= last) visit(global.slot);
  };
  if (visitor.pass == RootVisitor::kYoung) {
    for (Global* global : young_globals) offer(*global);
    return;
  }
  for (std::span<Global> block : global_blocks) {
    for (Global& global : block) {
      offer(global);
      if (visitor.pass == RootVisitor::kAll) remember(global);
    }
  }
}

class YoungFinder final : public RootVisitor {
 public:
  explicit YoungFinder(RootVisitor& visitor) : RootVisitor(visitor.pass), visitor_(visitor) {}

  void visit(Ref& slot) override {
    visitor_.visit(slot);
    has_found |= is_young(slot);
  }

  bool has_found = false;

 private:
  RootVisitor& visitor_;
};

void visit_thread(Thread& thread, RootVisitor& visitor) {
  visitor.visit(thread.pending_exception);
  visitor.visit(thread.java_thread);
  visitor.visit(thread.acting_thread);
  Futex& state = thread.details->is_running;
  if (visitor.pass == RootVisitor::kYoung && state == kIsBlockedWithOldFrames) return;
  YoungFinder young(visitor);
  for (Ref* handle = thread.details->handles; handle != thread.handles_top; ++handle) young.visit(*handle);
  visit_compiled_frames(thread, young);
  if (visit_interpreted_frames != nullptr) visit_interpreted_frames(thread, young);
  uint32_t outdated = young.has_found ? kIsBlockedWithOldFrames : kIsBlocked;
  state.compare_exchange_strong(outdated, young.has_found ? kIsBlocked : kIsBlockedWithOldFrames);
}

class Bystander final : public RootVisitor {
 public:
  Bystander() : RootVisitor(kAll) {}
  void visit(Ref& /*slot*/) override {}
};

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
  owner.has_changed = true;
  return owner.globals.emplace_back(slot);
}

Ref* new_weak_global(Object* object) { return take_global(object, Hold::kWeak); }

void release_global(Ref* slot) {
  std::lock_guard guard(roots_lock);
  *slot = nullptr;
  unused_globals.emplace_back(reinterpret_cast<Global*>(slot))->is_variable = false;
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

void visit_all_roots(RootVisitor& visitor) {
  visit_mirrors(visitor);
  visit_strong_roots(visitor);
  for_each_global(Hold::kWeak, Hold::kWeak, visitor, [&](Ref& slot) { visitor.visit(slot); });
}

void clear_dead_weak_globals(Tracer& tracer) {
  for_each_global(Hold::kWeak, Hold::kWeak, tracer, [&](Ref& slot) {
    if (!tracer.survives(slot)) slot = nullptr;
  });
  std::lock_guard guard(roots_lock);
  for (Global* global : std::exchange(young_globals, {})) {
    global->is_among_young = false;
    remember(*global);
  }
}

void remember_young_roots() {
  Bystander bystander;
  visit_all_roots(bystander);
}

void visit_arena(Arena& arena, RootVisitor& visitor) {
  arena.has_changed = false;
  visit_mirrors_of(arena, visitor);
  std::lock_guard guard(roots_lock);
  for (Ref* slot : arena.globals) {
    visitor.visit(*slot);
    if (reinterpret_cast<Global*>(slot)->is_among_young) arena.has_changed = true;
  }
}

}  // namespace demi
