// A binary search on class ids, as in SmartEiffel: direct branches only. That compiler knows every class beforehand.
// Here a site's tree grows as classes come, and so each leaf must test that the class is its own.
#include <algorithm>

#include "jit/backend/stub_writer.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

void search(StubWriter& code, std::span<Class* const> classes) {
  // Two tests in turn take no more branches than a split and a test.
  if (classes.size() <= 2) {
    for (Class* klass : classes) code.jump_if_class_is(*klass);
    return;
  }
  size_t middle = classes.size() / 2;
  Label upper = code.newLabel();
  code.cmp(code.kClass, code.id_of(*classes[middle]));
  code.jae(upper);
  search(code, classes.first(middle));
  code.jmp(code.otherwise);
  code.bind(upper);
  search(code, classes.subspan(middle));
}

class Binary final : public Strategy {
 public:
  Binary() noexcept : Strategy("binary", "a binary search on the ids of the classes that have come", "binary") {}

  DispatchPlan plan(const CallSite& /*site*/, const Options& /*options*/) const override {
    return {{},
            DispatchPlan::kCache,
            "a search among up to " + std::to_string(tunables::binary_search_classes) + " classes"};
  }

  std::string on_miss(CacheContents& cache, const Miss& miss, const Options& /*options*/) const override {
    cache.ends_in_table = cache.classes.size() == tunables::binary_search_classes;
    if (cache.ends_in_table) return "the tree is full, so other classes take the table";
    cache.classes.insert(std::ranges::lower_bound(cache.classes, &miss.klass), &miss.klass);
    return "the class is added";
  }

  void emit(StubWriter& code, const CacheContents& cache) const override { search(code, cache.classes); }
};

const Binary kBinary;

}  // namespace
}  // namespace demi::jit
