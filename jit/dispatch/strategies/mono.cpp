// A monomorphic inline cache: one class test, then a direct jump.
#include "jit/dispatch/strategy.h"

namespace demi::jit {
namespace {

class Mono final : public Strategy {
 public:
  Mono() noexcept : Strategy("mono", "an inline cache for one class", "mono") {}

  DispatchPlan plan(const CallSite& /*site*/, const Options& /*options*/) const override {
    return {{}, DispatchPlan::kCache, "a cache for one class"};
  }

  std::string on_miss(CacheContents& cache, const Miss& miss, const Options& options) const override {
    if (!cache.classes.empty() && options.cache_miss == CacheMiss::kTable) {
      cache = {{}, true};
      return "a second class makes it a table call";
    }
    bool was_empty = std::exchange(cache.classes, {&miss.klass}).empty();
    return was_empty ? "the first class is cached" : "the cache is rebound";
  }
};

const Mono kMono;

}  // namespace
}  // namespace demi::jit
