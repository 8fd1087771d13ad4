// The best for each site, by its profile: tests in the caller for the frequent classes, and the table for the rest.
#include <cmath>

#include "jit/dispatch/strategy.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

class Adaptive final : public Strategy {
 public:
  Adaptive() noexcept
      : Strategy("adaptive", "tests in the caller for the frequent classes, which lets it inline",
                 "guarded vtable interface") {}

  bool follows_profile() const override { return true; }

  DispatchPlan plan(const CallSite& site, const Options& /*options*/) const override {
    if (Method* selected = site.exact_class == nullptr ? nullptr : search_method(site.target, *site.exact_class)) {
      return {{{site.exact_class, selected, 1}}, DispatchPlan::kDeoptimize, "the class of the receiver is known"};
    }
    if (site.tier == Tier::kQuick) return {{}, DispatchPlan::kTable, "the profile is still growing"};
    DispatchPlan plan{{}, DispatchPlan::kTable, {}};
    double covered = 0;
    for (const CallSite::Receiver& receiver : site.receivers) {
      // A test that costs every later class a little must save enough calls of its own.
      bool pays = receiver.share >= tunables::class_test_share * (1 - covered) &&
                  site.frequency * receiver.share >= tunables::class_test_frequency;
      if (!pays && site.receivers.size() > tunables::always_tested_classes) break;
      plan.tests.push_back(receiver);
      covered += receiver.share;
    }
    if (plan.tests.empty()) {
      plan.reason = site.receivers.empty() ? "the profile has no receivers" : "no class is frequent enough";
    } else if (covered > 1 - 1e-9 && site.may_speculate) {
      plan = {plan.tests, DispatchPlan::kDeoptimize, "no other class has been seen"};
    } else {
      plan.reason =
          "they were " + std::to_string(std::lround(100 * covered)) + "% of the receivers; others take the table";
    }
    return plan;
  }
};

const Adaptive kAdaptive;

}  // namespace
}  // namespace demi::jit
