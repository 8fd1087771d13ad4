// A call site that goes to the stub that its strategy writes. Stubs never change, and like sites share one; a
// miss points the site's call at another. Graph building only makes one; the rest is in execution/inline_cache.cpp.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "jit/jit.h"
#include "vm/profile/site_counts.h"

namespace demi {
struct CallTarget;
}

namespace demi::jit {

class Strategy;
struct CacheStub;

class InlineCache {
 public:
  InlineCache(const Strategy& strategy, const CallTarget& target, const Method& caller, int bci, uint32_t compilation)
      : strategy_(strategy), target_(target), caller_(caller), bci_(bci), compilation_(compilation) {}

  const CallTarget& target() const { return target_; }
  // Points a call's displacement at the cache's stub. There may be several, if the optimizer has copied the call.
  void attach(CodeAddress displacement);
  // The caller is running, and the code is valid.
  void miss(Class& missed, Method& selected, const Options& options);

  // For --count-sites. A call is counted before it is made, as a hit if only the stub can tell; so whatever then
  // reaches the VM must be recounted.
  void count_in(SiteCounts& counts) { counts_ = &counts; }
  // Empty if the cache has given up testing classes.
  std::optional<Outcome> expected_outcome(const Class& receiver) const;
  void recount_as_miss() const;

  // Empties the cache if its stub names a class that is being unloaded. Invalid code must not be written to.
  void forget_dying_stub(bool is_code_invalid);

 private:
  const Strategy& strategy_;
  const CallTarget& target_;
  const Method& caller_;
  int bci_;
  uint32_t compilation_;
  SiteCounts* counts_ = nullptr;
  std::vector<CodeAddress> displacements_;
  std::atomic<const CacheStub*> stub_ = nullptr;
};

// Once every cache has forgotten them.
void free_dying_stubs();

std::vector<CodeListing> list_cache_stubs();

}  // namespace demi::jit
