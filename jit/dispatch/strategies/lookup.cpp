// The specification's search up the hierarchy, at every call and with no cache: what all the others save.
#include "jit/dispatch/strategy.h"

namespace demi::jit {
namespace {

class Lookup final : public Strategy {
 public:
  Lookup() noexcept : Strategy("lookup", "a search up the class hierarchy at every call", "lookup") {}

  DispatchPlan plan(const CallSite& /*site*/, const Options& /*options*/) const override {
    return {{}, DispatchPlan::kLookup, "the hierarchy is searched at every call"};
  }
};

const Lookup kLookup;

}  // namespace
}  // namespace demi::jit
