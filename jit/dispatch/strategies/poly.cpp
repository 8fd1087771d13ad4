// A polymorphic inline cache: a test for each class in the order that they came, then the table.
#include "jit/dispatch/strategy.h"

namespace demi::jit {
namespace {

class Poly final : public Strategy {
 public:
  Poly() noexcept : Strategy("poly", "an inline cache for several classes, then the table", "poly") {}

  DispatchPlan plan(const CallSite& /*site*/, const Options& options) const override {
    return {{}, DispatchPlan::kCache, "a cache for up to " + std::to_string(options.cache_size) + " classes"};
  }

  std::string on_miss(CacheContents& cache, const Miss& miss, const Options& options) const override {
    cache.ends_in_table = std::ssize(cache.classes) == options.cache_size;
    if (cache.ends_in_table) return "the cache is full, so other classes take the table";
    cache.classes.push_back(&miss.klass);
    return "the class is added";
  }
};

const Poly kPoly;

}  // namespace
}  // namespace demi::jit
