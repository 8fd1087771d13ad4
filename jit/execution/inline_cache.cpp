#include "jit/dispatch/inline_cache.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "jit/backend/stub_writer.h"
#include "jit/backend/stubs.h"
#include "jit/dispatch/strategy.h"
#include "jit/execution/perf_map.h"
#include "runtime/base/concat.h"
#include "runtime/base/events.h"
#include "runtime/base/locks.h"
#include "runtime/code/code_memory.h"
#include "runtime/code/entry_points.h"
#include "runtime/heap/width.h"
#include "runtime/records/arena.h"

namespace demi::jit {

struct CacheStub : WrittenStub {
  CacheContents contents;
  std::string title;
  // Of the sites that call it.
  CallTarget target;

  // A selected method lives as long as the class that selects it, and a resolved one as the class that is named.
  bool names_dying_record() const {
    auto names_dying = [](const CodeListing::Name& name) { return is_dying(at_address<void>(name.address)); };
    return is_dying(target.named) || is_dying(target.selector) || std::ranges::any_of(contents.classes, is_dying) ||
           std::ranges::any_of(names, names_dying);
  }
};

namespace {

// All that the code may depend on: the named class and the selector stand for the target. The last is whether
// references are wide.
using StubKey = std::tuple<const Strategy*, const Class*, const void*, CacheContents, bool>;

Mutex lock{Rank::kInlineCaches};

auto& stubs() {
  static std::map<StubKey, CacheStub> map;
  return map;
}

std::string title_of(const Strategy& strategy, const CacheContents& contents, const CallTarget& target) {
  std::string title =
      contents.classes.empty() ? concat({strategy.name(), " stub for ", target.method->java_name()}) : "inline cache:";
  for (const Class* klass : contents.classes) title += " " + klass->java_name();
  return contents.ends_in_table ? title + " (table)" : title;
}

// Null if there is no room for it.
const CacheStub* stub_for(const Strategy& strategy, const CacheContents& contents, const CallTarget& target) {
  StubKey key{&strategy, target.named, selector_of(target), contents, has_wide_references()};
  if (auto known = stubs().find(key); known != stubs().end()) return &known->second;

  CacheStub stub{write_stub(strategy, contents, target), contents, title_of(strategy, contents, target), target};
  if (stub.address == 0) return nullptr;
  std::lock_guard guard(hierarchy_lock());
  for (auto [displacement, method] : stub.links) link_call(displacement, *method);
  add_to_perf_map(stub.address, stub.size, stub.title);
  return &stubs().emplace(std::move(key), std::move(stub)).first->second;
}

bool holds(const CacheContents& contents, const Class& klass) {
  return std::ranges::count(contents.classes, &klass) != 0;
}

}  // namespace

void InlineCache::attach(CodeAddress displacement) {
  displacements_.push_back(displacement);
  patch_displacement(displacement, address_of(Stub::kCacheMiss));
}

void InlineCache::miss(Class& missed, Method& selected, const Options& options) {
  std::lock_guard guard(lock);
  const CacheStub* old = stub_;
  CacheContents contents = old == nullptr ? CacheContents{} : old->contents;
  // Another thread may have mended it first.
  if (contents.ends_in_table || holds(contents, missed)) return;
  // A stub may jump through the entry as soon as the strategy has stored the method.
  if (selected.entry == 0) {
    std::lock_guard hierarchy(hierarchy_lock());
    entry_of(selected);
  }
  std::string reason = strategy_.on_miss(contents, {target_, missed, selected}, options);
  if (old != nullptr && contents == old->contents) return;
  const CacheStub* stub = stub_for(strategy_, contents, target_);
  if (stub == nullptr) return;
  stub_ = stub;
  for (CodeAddress displacement : displacements_) patch_displacement(displacement, stub->address);
  if (!is_wanted(EventKind::kCacheChanged)) return;
  std::string_view choice = contents.classes.size() == 1 ? "mono" : strategy_.name();
  emit({EventKind::kCacheChanged,
        &caller_,
        bci_,
        compilation_,
        contents.ends_in_table ? "table" : choice,
        {contents.classes.begin(), contents.classes.end()},
        missed.java_name() + " missed: " + reason});
}

void InlineCache::forget_dying_stub(bool is_code_invalid) {
  if (stub_ == nullptr || !stub_.load()->names_dying_record()) return;
  stub_ = nullptr;
  if (is_code_invalid) return;
  for (CodeAddress displacement : displacements_) patch_displacement(displacement, address_of(Stub::kCacheMiss));
}

void free_dying_stubs() {
  std::lock_guard guard(lock);
  std::lock_guard hierarchy(hierarchy_lock());
  std::erase_if(stubs(), [](const auto& entry) {
    const CacheStub& stub = entry.second;
    if (!stub.names_dying_record()) return false;
    for (auto [displacement, method] : stub.links) unlink_call(displacement, *method);
    free_code(kCacheCode, stub.address, stub.size);
    return true;
  });
}

std::optional<Outcome> InlineCache::expected_outcome(const Class& receiver) const {
  const CacheStub* stub = stub_;
  if (stub == nullptr || !stub->contents.ends_in_table) return Outcome::kHit;
  if (stub->contents.classes.empty()) return std::nullopt;
  return holds(stub->contents, receiver) ? Outcome::kHit : Outcome::kMiss;
}

void InlineCache::recount_as_miss() const {
  if (counts_ != nullptr) demi::recount_as_miss(*counts_);
}

std::vector<CodeListing> list_cache_stubs() {
  std::lock_guard guard(lock);
  std::vector<CodeListing> listings;
  for (const auto& [key, stub] : stubs()) {
    CodeListing& listing = listings.emplace_back(stub_listing(stub.title, stub.address, stub.size));
    listing.names = stub.names;
    for (auto [displacement, method] : stub.links) listing.names.push_back({method->entry, method->java_name()});
  }
  return listings;
}

}  // namespace demi::jit
