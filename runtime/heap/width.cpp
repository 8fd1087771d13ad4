#include "runtime/heap/width.h"

#include <atomic>

#include "runtime/base/tunables.h"

namespace demi {
namespace {

std::atomic<bool> is_wide = false;

}  // namespace

bool has_wide_references() { return is_wide || tunables::narrow_old_bytes == 0; }

void widen_references() {
  if (has_wide_references()) return;
  is_wide = true;
  if (discard_narrow_code != nullptr) discard_narrow_code();
}

}  // namespace demi
