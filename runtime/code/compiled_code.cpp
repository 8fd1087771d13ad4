#include "runtime/code/compiled_code.h"

#include <algorithm>

#include "runtime/base/fatal.h"
#include "runtime/code/code_memory.h"

namespace demi {
namespace {

// The table takes memory only where it is touched.
CompiledCode** entry_of(uintptr_t address) {
  static auto* const by_granule =
      static_cast<CompiledCode**>(reserve_anywhere(kMethodCode.size() / kCodeGranule * sizeof(void*), "machine code"));
  return by_granule + (address - kMethodCode.begin) / kCodeGranule;
}

}  // namespace

const Site* CompiledCode::find_site(uintptr_t address) const {
  auto found = std::lower_bound(sites.begin(), sites.end(), address - begin,
                                [](const Site& site, uintptr_t offset) { return site.offset < offset; });
  return found != sites.end() && found->offset == address - begin ? &*found : nullptr;
}

const Site& CompiledCode::site_at(uintptr_t address) const {
  const Site* site = find_site(address);
  DEMI_CHECK(site != nullptr);
  return *site;
}

CompiledCode* code_at(uintptr_t address) { return kMethodCode.contains(address) ? *entry_of(address) : nullptr; }

void map_code(const CompiledCode& piece, CompiledCode* found) {
  std::fill(entry_of(piece.begin), entry_of(piece.begin + piece.size - 1) + 1, found);
}

}  // namespace demi
