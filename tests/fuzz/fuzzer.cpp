// libFuzzer's entry point, for the target that DEMI_FUZZ_TARGET names. scripts/fuzz runs it.
#include <algorithm>
#include <cstdlib>

#include "runtime/base/address_space.h"
#include "runtime/base/fatal.h"
#include "tests/fuzz/targets.h"

namespace {

const demi::test::FuzzTarget& chosen_target() {
  const char* name = std::getenv("DEMI_FUZZ_TARGET");
  auto targets = demi::test::fuzz_targets();
  auto found = std::ranges::find(targets, name == nullptr ? "" : name, &demi::test::FuzzTarget::name);
  if (found == targets.end()) demi::fatal("set DEMI_FUZZ_TARGET to the name of a folder in tests/fuzz/corpus");
  return *found;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const demi::test::FuzzTarget& target = chosen_target();
  target.run({data, size});
  return 0;
}
