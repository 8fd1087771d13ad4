#include "jit/execution/code_cache.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "jit/backend/patching.h"
#include "jit/backend/stubs.h"
#include "jit/execution/perf_map.h"
#include "jit/observers.h"
#include "jit/positions.h"
#include "runtime/base/events.h"
#include "runtime/base/tunables.h"
#include "runtime/code/code_memory.h"
#include "runtime/code/entry_points.h"
#include "runtime/heap/code_roots.h"
#include "runtime/heap/heap.h"
#include "runtime/heap/width.h"
#include "runtime/objects/roots.h"
#include "runtime/records/arena.h"
#include "runtime/threads/safepoint.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"

namespace demi::jit {
namespace {

// Under hierarchy_lock(), or with the world stopped.
struct Cache {
  std::map<const Code*, std::unique_ptr<Code>> all;
  std::map<std::pair<const Method*, int>, Code*> loops;
  // By the class whose subtypes they made an assumption about.
  std::unordered_map<const Class*, std::unordered_set<Code*>> dependents;
  std::unordered_set<Code*> with_young_references;
  // The code up to this one is settled, but for what is listed.
  const Code* last_settled = nullptr;
  std::unordered_set<Code*> unsettled;
  size_t retired_bytes = 0;
  uint32_t epoch = 0;
  void (*discarded)(Method&) = nullptr;
};

Cache& cache() {
  static Cache instance;
  return instance;
}

template <typename Visit>
void for_each_reference(Code& code, Visit visit) {
  for (uint32_t offset : code.embedded_references) {
    Ref before = read_embedded_reference(code.begin + offset);
    Ref after = before;
    visit(after);
    if (after != before) write_embedded_reference(code.begin + offset, after);
  }
  for (uint32_t index : code.reference_constants) visit(code.constants[index].as_ref);
  std::ranges::for_each(code.belongings.mirrors, visit);
}

struct Visited {
  bool has_young = false;
  bool has_dead = false;
};

Visited visit_references(Code& code, RootVisitor& visitor) {
  Visited visited;
  for_each_reference(code, [&](Ref& slot) {
    visitor.visit(slot);
    visited.has_young |= is_young(slot);
    visited.has_dead |= slot == nullptr;
  });
  return visited;
}

Object* living_keeper(const Code& code) {
  const Ref* keeper = code.keeper;
  return keeper != nullptr ? keeper->get() : nullptr;
}

std::unordered_set<Code*> running_code() {
  std::unordered_set<Code*> running;
  for (const Thread* each : all_threads()) {
    for (Anchor* anchor = each->anchor; anchor != nullptr; anchor = anchor->previous) {
      for (CompiledFrame frame(*anchor); frame; frame.step_to_caller())
        running.insert(static_cast<Code*>(&frame.code()));
    }
  }
  return running;
}

Code* current_code(const Method& method, int loop_bci) {
  if (loop_bci == kMethodEntry) return static_cast<Code*>(method.compiled.load());
  auto found = cache().loops.find({&method, loop_bci});
  return found == cache().loops.end() ? nullptr : found->second;
}

std::vector<CodeListing::Position> list_positions(const Code& code) {
  std::vector<CodeListing::Position> listed;
  for (const auto& [offset, is_jump_target, origin] : code.positions) {
    listed.push_back({offset, origin.method, origin.bci, {}});
    auto& callers = listed.back().callers;
    for (const Origin* call = origin.caller; call != nullptr; call = call->caller)
      callers.insert(callers.begin(), {call->method, call->bci});
  }
  return listed;
}

CodeListing listing_of(const Code& code) {
  const auto* bytes = at_address<const uint8_t>(code.begin);
  CodeListing listing{title_of(code),
                      code.method,
                      name_of(code.tier),
                      code.compilation,
                      code.loop_bci,
                      code.begin,
                      {bytes, bytes + code.instructions_size},
                      list_positions(code),
                      code.names};
  for (auto [offset, callee] : code.calls) listing.names.push_back({callee->entry, callee->java_name()});
  return listing;
}

void replace(Method& method, int loop_bci, Code* code) {
  if (Code* old = current_code(method, loop_bci)) {
    if (keep_retired_code != nullptr) keep_retired_code(listing_of(*old));
    old->is_retired = true;
    cache().retired_bytes += old->size;
  }
  if (loop_bci == kMethodEntry) {
    set_compiled_code(method, code);
  } else if (code != nullptr) {
    cache().loops[{&method, loop_bci}] = code;
  } else {
    cache().loops.erase({&method, loop_bci});
  }
}

// After this nothing writes to the code, and it is never invalidated again.
void cut_ties(Code& code) {
  for (auto [offset, callee] : std::exchange(code.calls, {})) unlink_call(code.begin + offset, *callee);
  for (const Assumption& assumption : std::exchange(code.assumptions, {})) {
    auto& dependents = cache().dependents[assumption.receivers];
    dependents.erase(&code);
    if (dependents.empty()) cache().dependents.erase(assumption.receivers);
  }
}

// It is retired, and no frame runs it. The caller removes it from the list of all.
void release(Code& code) {
  if (before_code_is_freed != nullptr) before_code_is_freed();
  cut_ties(code);
  cache().with_young_references.erase(&code);
  cache().unsettled.erase(&code);
  if (code.keeper != nullptr) release_global(code.keeper);
  map_code(code, nullptr);
  free_code(kMethodCode, code.begin, code.size);
}

void tell_of_invalidation(const Code& code, std::string_view cause, const std::string& reason,
                          const std::vector<const Class*>& classes = {}) {
  if (is_wanted(EventKind::kInvalidated))
    emit({EventKind::kInvalidated, code.method, code.loop_bci, code.compilation, cause, classes, reason});
}

void discard(Code& code) {
  if (!code.is_retired) {
    replace(*code.method, code.loop_bci, nullptr);
    cache().retired_bytes -= code.size;
    cache().discarded(*code.method);
    tell_of_invalidation(code, "unloading", "a class or an object that it names is no longer reachable");
  }
  release(code);
  cache().all.erase(&code);
}

class Roots final : public CodeRoots {
 public:
  void visit(RootVisitor& visitor) override {
    std::lock_guard guard(hierarchy_lock());
    if (visitor.pass == RootVisitor::kYoung) {
      std::erase_if(cache().with_young_references,
                    [&](Code* code) { return !visit_references(*code, visitor).has_young; });
    } else {
      for (const auto& [address, code] : cache().all) visit_references(*code, visitor);
    }
  }

  void visit_unsettled(RootVisitor& visitor) override {
    std::lock_guard guard(hierarchy_lock());
    auto visit_weakly = [&](Code& code) {
      auto [has_young, has_dead] = visit_references(code, visitor);
      if (has_young) cache().with_young_references.insert(&code);
      if (has_dead) discard(code);
    };
    for (Code* code : std::vector(cache().unsettled.begin(), cache().unsettled.end())) visit_weakly(*code);
    for (auto next = cache().all.upper_bound(cache().last_settled); next != cache().all.end();)
      visit_weakly(*next++->second);
  }

  void visit_running(CompiledCode& code, RootVisitor& visitor) override {
    std::lock_guard guard(hierarchy_lock());
    visit_references(static_cast<Code&>(code), visitor);
  }

  void unsettle_all() override {
    std::lock_guard guard(hierarchy_lock());
    cache().last_settled = nullptr;
    cache().unsettled.clear();
  }

  bool settle_some(const std::function<bool(Ref&)>& is_settled) override {
    std::lock_guard guard(hierarchy_lock());
    auto next = cache().all.upper_bound(cache().last_settled);
    if (next == cache().all.end()) return false;
    cache().last_settled = next->first;
    for_each_reference(*next->second, [&](Ref& slot) {
      if (!is_settled(slot)) cache().unsettled.insert(next->second.get());
    });
    return true;
  }
};

const UnloadHook kHook([] {
  for (const auto& [address, code] : cache().all) {
    for (InlineCache& site : code->belongings.caches) site.forget_dying_stub(code->is_invalid);
  }
  free_dying_stubs();
});

// No frame will run this code again, so each call is followed by one that deoptimizes, whatever that overwrites.
void invalidate(Code& code) {
  if (!code.is_retired) replace(*code.method, code.loop_bci, nullptr);
  cut_ties(code);
  code.is_invalid = true;
  code.embedded_references.clear();
  for (const Site& site : code.sites) {
    if (code.exit_at(site).is_call) write_call(code.begin + site.offset, address_of(Stub::kInvalidated));
  }
}

// Replaced code too, for a frame may still run it. The stubs of inline caches are reached only from such code.
template <typename Test>
void invalidate_if(Test is_affected, std::string_view cause, const std::string& reason) {
  std::lock_guard guard(hierarchy_lock());
  for (const auto& [address, code] : cache().all) {
    if (code->is_invalid || !is_affected(*code)) continue;
    invalidate(*code);
    cache().discarded(*code->method);
    tell_of_invalidation(*code, cause, reason);
  }
}

void invalidate_all() {
  invalidate_if([](const Code&) { return true; }, "heap",
                "the heap has grown past 4 GiB, so references must be decoded");
}

std::map<Code*, const Method*> broken_by(Class& linked) {
  std::map<Code*, const Method*> broken;
  auto check = [&](const Class* super) {
    auto found = cache().dependents.find(super);
    if (found == cache().dependents.end()) return;
    for (Code* code : found->second) {
      for (const Assumption& assumption : code->assumptions) {
        if (assumption.receivers == super && !assumption.survives(linked)) broken[code] = assumption.method;
      }
    }
  };
  if (cache().dependents.empty()) return broken;
  for (size_t depth = 0; depth < kDisplayDepth; ++depth) check(at_address<Class>(linked.supers[depth]));
  std::ranges::for_each(linked.hashed_supers, check);
  return broken;
}

}  // namespace

void initialize_code_cache(void (*discarded)(Method& method)) {
  cache().discarded = discarded;
  static Roots roots;
  code_roots = &roots;
  discard_narrow_code = invalidate_all;
}

Code* install(Emitted emitted) {
  Code& code = *emitted.code;
  std::lock_guard guard(hierarchy_lock());
  auto holds = [](const Assumption& each) { return only_implementation(*each.target, *each.receivers) == each.method; };
  bool is_outdated =
      code.belongings.epoch != cache().epoch || (code.method->successor != nullptr && code.loop_bci == kMethodEntry);
  if (is_outdated || code.is_wide != has_wide_references() || !std::ranges::all_of(code.assumptions, holds)) {
    free_code(kMethodCode, code.begin, code.size);
    return nullptr;
  }
  for (const Assumption& assumption : code.assumptions) cache().dependents[assumption.receivers].insert(&code);
  for (size_t i = 0; i < code.embedded_references.size(); ++i) {
    write_embedded_reference(code.begin + code.embedded_references[i], *emitted.embedded_references[i]);
  }
  for (size_t i = 0; i < code.reference_constants.size(); ++i) {
    code.constants[code.reference_constants[i]] = emitted.reference_constants[i]->get();
  }
  cache().with_young_references.insert(&code);
  if (&code <= cache().last_settled) cache().unsettled.insert(&code);
  for (auto [offset, callee] : code.calls) link_call(code.begin + offset, *callee);
  for (auto [offset, inline_cache] : code.cache_calls) inline_cache->attach(code.begin + offset);
  map_code(code, &code);
  cache().all[&code] = std::move(emitted.code);
  if (const Code* old = current_code(*code.method, code.loop_bci)) {
    code.history = old->history;
    if (Guess failed = old->outdated_by; failed != Guess::kNone) code.history.push_back(failed);
  }
  replace(*code.method, code.loop_bci, &code);
  return &code;
}

Code* find_code(const Method& method, int loop_bci) {
  std::lock_guard guard(hierarchy_lock());
  return current_code(method, loop_bci);
}

Object* keeper_of(Thread& thread, Code& code) {
  if (Object* keeper = living_keeper(code)) return keeper;
  size_t most = code.embedded_references.size() + code.reference_constants.size() + code.belongings.mirrors.size();
  Array* made = try_allocate_array(thread, array_class_of(jdk::object.get()), static_cast<int32_t>(most));
  std::lock_guard guard(hierarchy_lock());
  if (made == nullptr || living_keeper(code) != nullptr) return living_keeper(code);
  int32_t count = 0;
  for_each_reference(code, [&](Ref& slot) { made->set(count++, slot); });
  if (code.keeper == nullptr) {
    code.locking = decltype(code.locking)(code.sites.size());
    code.keeper = new_weak_global(nullptr);
  }
  std::atomic_ref(*code.keeper.load()).store(made);
  return made;
}

std::vector<Method*> invalidate_for(Thread& thread, Class& linked) {
  if (std::lock_guard guard(hierarchy_lock()); broken_by(linked).empty()) return {};
  StoppedWorld stopped(thread);
  std::lock_guard guard(hierarchy_lock());
  std::vector<Method*> methods;
  for (auto [code, assumed] : broken_by(linked)) {
    invalidate(*code);
    methods.push_back(code->method);
    tell_of_invalidation(
        *code, "hierarchy",
        linked.java_name() + " was loaded, so " + assumed->java_name() + " is no longer the only implementation",
        {&linked});
  }
  return methods;
}

void invalidate_readers_of(std::span<const Class* const> classes) {
  ++cache().epoch;
  std::unordered_set<const Class*> changed(classes.begin(), classes.end());
  auto is_changed = [&](const Class* klass) { return changed.contains(klass); };
  invalidate_if([&](const Code& code) { return std::ranges::any_of(code.belongings.sources, is_changed); },
                "redefinition", "an agent has changed a class whose bytecode it rests on");
}

void invalidate_full_code() {
  ++cache().epoch;
  invalidate_if([](const Code& code) { return code.tier == Tier::kFull; }, "relearning",
                "it may rest on what an earlier run has seen, and this one lasts long enough to learn for itself");
}

uint32_t code_epoch() { return cache().epoch; }

uint32_t next_compilation_id() {
  static std::atomic<uint32_t> count = 0;
  return ++count;
}

void announce(const Code& code, const std::string& reason, int64_t nanos) {
  if (options().perf_map) add_to_perf_map(code.begin, code.size, title_of(code));
  if (!is_wanted(EventKind::kCompiled)) return;
  emit({EventKind::kCompiled,
        code.method,
        code.loop_bci,
        code.compilation,
        name_of(code.tier),
        {},
        reason + "; " + std::to_string(code.size) + " bytes",
        nanos});
}

void reclaim_code(Thread& thread, bool is_urgent) {
  if (std::lock_guard guard(hierarchy_lock()); cache().retired_bytes < (is_urgent ? 1 : tunables::reclaimed_code_bytes))
    return;
  StoppedWorld stopped(thread);
  std::lock_guard guard(hierarchy_lock());
  std::unordered_set<Code*> running = running_code();
  cache().retired_bytes = 0;
  std::erase_if(cache().all, [&](const auto& entry) {
    Code& code = *entry.second;
    if (!code.is_retired || running.contains(&code) || living_keeper(code) != nullptr) return false;
    release(code);
    return true;
  });
}

std::vector<CodeListing> list_code() {
  std::lock_guard guard(hierarchy_lock());
  std::vector<CodeListing> listings;
  for (const auto& [address, code] : cache().all) {
    if (!code->is_retired) listings.push_back(listing_of(*code));
  }
  std::ranges::sort(listings, {}, &CodeListing::compilation);
  return listings;
}

std::string title_of(const Code& code) {
  std::string loop = code.loop_bci == kMethodEntry ? "" : ", loop at " + std::to_string(code.loop_bci);
  return code.method->java_name() + " (" + std::string(name_of(code.tier)) + loop + ")";
}

}  // namespace demi::jit
