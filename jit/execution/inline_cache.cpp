#include "jit/dispatch/inline_cache.h"

#include <algorithm>
#include <map>

#include "jit/backend/cache_stubs.h"
#include "jit/backend/stubs.h"
#include "jit/dispatch/strategy.h"
#include "jit/execution/perf_map.h"
#include "runtime/base/events.h"
#include "runtime/base/locks.h"
#include "runtime/code/code_memory.h"
#include "runtime/code/entry_points.h"
#include "runtime/records/arena.h"

namespace demi::jit {

struct CacheStub {
  CacheContents contents;
  CodeAddress address = 0;
  uint32_t size = 0;
  // The displacement of each test's jump, and where it leads.
  std::vector<std::pair<CodeAddress, Method*>> links;
  const Selector* selector = nullptr;

  // A selected method lives as long as the class that selects it.
  bool names_dying_record() const { return is_dying(selector) || std::ranges::any_of(contents.classes, is_dying); }
};

namespace {

// What the stub does: its classes and their targets, then the vtable index or the selector of its table, if it has one.
using StubKey = std::pair<std::vector<std::pair<Class*, Method*>>, std::pair<int, const Selector*>>;

Mutex lock{Rank::kInlineCaches};

auto& stubs() {
  static auto* map = new std::map<StubKey, CacheStub>;
  return *map;
}

std::string title_of(const CacheContents& contents) {
  std::string title = "inline cache:";
  for (const Class* klass : contents.classes) title += " " + klass->java_name();
  return contents.ends_in_table ? title + " (table)" : title;
}

// Null if there is no room for it.
const CacheStub* stub_for(const CacheContents& contents, const CallTarget& target) {
  StubKey key{{}, {kNoSlot, nullptr}};
  for (Class* klass : contents.classes) key.first.emplace_back(klass, search_method(target, *klass));
  if (contents.ends_in_table) key.second = {target.method->vtable_index, target.selector};
  if (auto known = stubs().find(key); known != stubs().end()) return &known->second;

  CacheCode code = emit_cache_stub(contents, target);
  if (code.address == 0) return nullptr;
  std::lock_guard guard(hierarchy_lock());
  CacheStub stub{contents, code.address, code.size, {}, key.second.second};
  for (size_t i = 0; i < code.jumps.size(); ++i) stub.links.emplace_back(code.jumps[i], key.first[i].second);
  for (auto [displacement, method] : stub.links) link_call(displacement, *method);
  add_to_perf_map(code.address, code.size, title_of(contents));
  return &stubs().emplace(key, std::move(stub)).first->second;
}

}  // namespace

void InlineCache::attach(CodeAddress displacement) {
  displacements_.push_back(displacement);
  patch_displacement(displacement, address_of(Stub::kCacheMiss));
}

void InlineCache::miss(Class& missed, const Options& options) {
  std::lock_guard guard(lock);
  CacheContents contents = stub_ == nullptr ? CacheContents{} : stub_.load()->contents;
  // Another thread may have mended it first.
  if (contents.ends_in_table || holds(missed)) return;
  std::string reason = strategy_.on_miss(contents, missed, options);
  const CacheStub* stub = stub_for(contents, target_);
  if (stub == nullptr) return;
  stub_ = stub;
  for (CodeAddress displacement : displacements_) patch_displacement(displacement, stub->address);
  if (!is_wanted(EventKind::kCacheChanged)) return;
  std::string_view choice = contents.classes.size() == 1 ? "mono" : "poly";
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

bool InlineCache::holds(const Class& klass) const {
  const CacheStub* stub = stub_;
  return stub != nullptr && std::ranges::count(stub->contents.classes, &klass) != 0;
}

bool InlineCache::is_table() const {
  const CacheStub* stub = stub_;
  return stub != nullptr && stub->contents.classes.empty();
}

std::vector<CodeListing> list_cache_stubs() {
  std::lock_guard guard(lock);
  std::vector<CodeListing> listings;
  for (const auto& [key, stub] : stubs()) {
    CodeListing& listing = listings.emplace_back(stub_listing(title_of(stub.contents), stub.address, stub.size));
    for (auto [klass, method] : key.first) {
      listing.names.push_back({low_address(klass), klass->java_name()});
      listing.names.push_back({method->entry, method->java_name()});
    }
  }
  return listings;
}

}  // namespace demi::jit
