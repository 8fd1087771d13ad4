// A call site that goes to a stub of class tests. Stubs never change, and sites with the same contents share one; a
// miss points the site's call at another. Graph building only makes one; the rest is in execution/inline_cache.cpp.
#pragma once

#include <atomic>
#include <vector>

#include "jit/jit.h"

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
  // `missed` selects a method. The caller is running, and the code is valid.
  void miss(Class& missed, const Options& options);

  // Empties the cache if its stub names a class that is being unloaded. Invalid code must not be written to.
  void forget_dying_stub(bool is_code_invalid);
  bool holds(const Class& klass) const;
  // Whether it has given up testing classes.
  bool is_table() const;

 private:
  const Strategy& strategy_;
  const CallTarget& target_;
  const Method& caller_;
  int bci_;
  uint32_t compilation_;
  std::vector<CodeAddress> displacements_;
  std::atomic<const CacheStub*> stub_ = nullptr;
};

// Once every cache has forgotten them.
void free_dying_stubs();

std::vector<CodeListing> list_cache_stubs();

}  // namespace demi::jit
