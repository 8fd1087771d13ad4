// An indirect call through the receiver's vtable, or its interface table.
#include "jit/dispatch/strategy.h"

namespace demi::jit {
namespace {

class Vtable final : public Strategy {
 public:
  Vtable() noexcept
      : Strategy("vtable", "an indirect call through the vtable, or a hashed interface table", "vtable interface") {}

  DispatchPlan plan(const CallSite& /*site*/, const Options& /*options*/) const override {
    return {{}, DispatchPlan::kTable, "every call takes the table"};
  }
};

const Vtable kVtable;

}  // namespace
}  // namespace demi::jit
