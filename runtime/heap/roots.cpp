#include "runtime/objects/roots.h"

#include <span>
#include <unordered_set>
#include <vector>

#include "runtime/base/clock.h"
#include "runtime/base/locks.h"
#include "runtime/heap/code_roots.h"
#include "runtime/heap/collector.h"
#include "runtime/records/arena.h"
#include "runtime/threads/details.h"
#include "runtime/threads/safepoint.h"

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
  bool is_among_unsettled;
};
constexpr size_t kGlobalsPerBlock = 512;

// Taken by the collector too, since a thread that is not running may release a global.
Mutex roots_lock{Rank::kRoots};
std::vector<std::span<Global>> global_blocks;
std::vector<Global*> unused_globals;
// Those that may refer to something young.
std::vector<Global*> young_globals;
// The globals of so many blocks are settled, but for those that are listed.
size_t settled_blocks = 0;
std::vector<Global*> unsettled_globals;

bool is_settled(Ref& slot, Tracer& marks) { return fate_of(slot) == Fate::kOld && marks.survives(slot); }

void unsettle(Global& global) {
  if (!std::exchange(global.is_among_unsettled, true)) unsettled_globals.push_back(&global);
}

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
  *global = {object, hold, object == nullptr, global->is_among_young, global->is_among_unsettled};
  remember(*global);
  if (settled_blocks != 0) unsettle(*global);
  return &global->slot;
}

// Calls `visit(Global&)` for at least those that matter to the pass.
template <typename Visit>
void for_each_global(RootVisitor::Pass pass, Visit visit) {
  std::lock_guard guard(roots_lock);
  if (pass != RootVisitor::kAll) {
    for (Global* global : pass == RootVisitor::kYoung ? young_globals : unsettled_globals) visit(*global);
  }
  if (pass == RootVisitor::kYoung) return;
  for (std::span<Global> block : std::span(global_blocks).subspan(pass == RootVisitor::kAll ? 0 : settled_blocks))
    std::ranges::for_each(block, visit);
}

bool holds(Hold hold, RootVisitor::Pass pass) {
  return hold == Hold::kStrong || pass == RootVisitor::kAll || (hold == Hold::kOwned && pass == RootVisitor::kYoung);
}

bool settle_some_globals(Tracer& marker) {
  std::lock_guard guard(roots_lock);
  if (settled_blocks == global_blocks.size()) return false;
  for (Global& global : global_blocks[settled_blocks++]) {
    if (global.is_variable ||
        (global.hold == Hold::kWeak ? !is_settled(global.slot, marker) : fate_of(global.slot) != Fate::kOld)) {
      unsettle(global);
    }
    if (global.hold == Hold::kStrong) marker.visit(global.slot);
  }
  return true;
}

// Visits threads, and notes in each how long its frames and handles can be passed over.
class ThreadVisitor final : public RootVisitor {
 public:
  explicit ThreadVisitor(RootVisitor& visitor) : RootVisitor(visitor.pass), visitor_(visitor) {}

  void visit_thread(Thread& thread) {
    for (Ref* slot : {&thread.pending_exception, &thread.java_thread, &thread.acting_thread}) visitor_.visit(*slot);
    uint32_t before = thread.details->is_running;
    if (pass != kAll && before >= (pass == kYoung ? kIsBlockedWithOldFrames : kIsBlockedWithSettledFrames)) return;
    state_ = pass == kMarking ? kIsBlockedWithSettledFrames : kIsBlockedWithOldFrames;
    for (Ref* handle = thread.details->handles; handle != thread.handles_top; ++handle) visit(*handle);
    for (Anchor* anchor = thread.anchor; anchor != nullptr; anchor = anchor->previous) visit_compiled_frames(*anchor);
    if (visit_interpreted_frames != nullptr) visit_interpreted_frames(thread, *this);
    if (pass != kAll && before != kIsRunning) thread.details->is_running.compare_exchange_strong(before, state_);
  }

  void visit(Ref& slot) override {
    visitor_.visit(slot);
    if (fate_of(slot) != Fate::kOld) state_ = std::min(state_, is_young(slot) ? kIsBlocked : kIsBlockedWithOldFrames);
  }

 private:
  void visit_compiled_frames(Anchor& anchor) {
    const CompiledCode* callee = nullptr;
    for (CompiledFrame frame(anchor); frame; frame.step_to_caller()) {
      CompiledCode& code = frame.code();
      for_each_reference(frame, [&](Ref& slot) { visit(slot); });
      if (pass == kMarking && std::exchange(callee, &code) != &code && running_.insert(&code).second)
        code_roots->visit_running(code, visitor_);
    }
  }

  RootVisitor& visitor_;
  uint32_t state_ = kIsBlocked;
  std::unordered_set<const CompiledCode*> running_;
};

void change_thread_states(uint32_t from, uint32_t to) {
  for (Thread* thread : all_threads()) {
    uint32_t expected = from;
    thread->details->is_running.compare_exchange_strong(expected, to);
  }
}

// Clears what has died.
class Clearer final : public RootVisitor {
 public:
  explicit Clearer(Tracer& marks) : RootVisitor(kAll), marks_(marks) {}
  void visit(Ref& slot) override {
    if (!marks_.survives(slot)) slot = nullptr;
  }

 private:
  Tracer& marks_;
};

class Bystander final : public RootVisitor {
 public:
  Bystander() : RootVisitor(kAll) {}
  void visit(Ref& /*slot*/) override {}
};

}  // namespace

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

void visit_roots(RootVisitor& visitor) {
  ThreadVisitor each(visitor);
  for (Thread* thread : all_threads()) each.visit_thread(*thread);
  for_each_global(visitor.pass, [&](Global& global) {
    if (global.slot != nullptr && holds(global.hold, visitor.pass)) visitor.visit(global.slot);
  });
  visit_monitors(visitor);
  visit_pending_references(visitor);
  if (code_roots != nullptr && visitor.pass != RootVisitor::kMarking) code_roots->visit(visitor);
}

void for_each_held_object(const std::function<void(Object*)>& visit) {
  for (const Thread* thread : all_threads()) {
    for (Ref own : {thread->pending_exception, thread->java_thread, thread->acting_thread}) visit(own);
    for (const Ref* handle = thread->details->handles; handle != thread->handles_top; ++handle) visit(*handle);
  }
  for_each_global(RootVisitor::kAll, [&](const Global& global) {
    if (global.hold == Hold::kStrong) visit(global.slot);
  });
}

void visit_all_roots(RootVisitor& visitor) {
  visit_mirrors(visitor);
  visit_roots(visitor);
}

void clear_dead_weak_globals(Tracer& tracer) {
  for_each_global(tracer.pass, [&](Global& global) {
    if (global.slot != nullptr && global.hold == Hold::kWeak && !tracer.survives(global.slot)) global.slot = nullptr;
  });
  std::lock_guard guard(roots_lock);
  for (Global* global : std::exchange(young_globals, {})) {
    global->is_among_young = false;
    remember(*global);
  }
}

void unsettle_roots() {
  change_thread_states(kIsBlockedWithSettledFrames, kIsBlockedWithOldFrames);
  if (code_roots != nullptr) code_roots->unsettle_all();
  std::lock_guard guard(roots_lock);
  settled_blocks = 0;
  for (Global* global : std::exchange(unsettled_globals, {})) global->is_among_unsettled = false;
}

// Threads come and go between the calls. One that is missed is still unsettled.
bool settle_threads(Tracer& marker, size_t& next, Deadline deadline) {
  ThreadVisitor each(marker);
  while (next < all_threads().size()) {
    each.visit_thread(*all_threads()[next++]);
    if (monotonic_ns() > deadline) return false;
  }
  return true;
}

bool settle_some_roots(Tracer& marker) {
  return settle_some_globals(marker) ||
         (code_roots != nullptr && code_roots->settle_some([&](Ref& slot) { return is_settled(slot, marker); }));
}

void clear_dead_code(Tracer& marks) {
  Clearer clearer(marks);
  if (code_roots != nullptr) code_roots->visit_unsettled(clearer);
}

void remember_young_roots() {
  Bystander bystander;
  visit_mirrors(bystander);
  change_thread_states(kIsBlockedWithOldFrames, kIsBlocked);
  for_each_global(RootVisitor::kMarking, remember);
  if (code_roots != nullptr) code_roots->visit_unsettled(bystander);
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
