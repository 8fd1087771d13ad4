#include "runtime/code/compiled_code.h"

#include <algorithm>
#include <mutex>

#include "runtime/base/fatal.h"
#include "runtime/code/code_memory.h"

namespace demi {
namespace {

struct Granule {
  uint64_t code : 48;
  // How many of the code's sites lie before the granule, at least.
  uint64_t sites_before : 16;
};

// The table takes memory only where it is touched.
Granule* granules = nullptr;

Granule& granule_of(uintptr_t address) { return granules[(address - kMethodCode.begin) / kCodeGranule]; }

}  // namespace

const Site* CompiledCode::find_site(uintptr_t address) const {
  auto found = std::lower_bound(sites.begin(), sites.end(), address - begin,
                                [](const Site& site, uintptr_t offset) { return site.offset < offset; });
  return found != sites.end() && found->offset == address - begin ? &*found : nullptr;
}

const Site& CompiledCode::site_at(uintptr_t address) const {
  const Site* site = sites.data() + granule_of(address).sites_before;
  const Site* end = sites.data() + sites.size();
  while (site != end && site->offset < address - begin) ++site;
  DEMI_CHECK(site != end && site->offset == address - begin);
  return *site;
}

CompiledCode* code_at(uintptr_t address) {
  return kMethodCode.contains(address) && granules != nullptr ? at_address<CompiledCode>(granule_of(address).code)
                                                              : nullptr;
}

void map_code(const CompiledCode& piece, CompiledCode* found) {
  static std::once_flag reserved;
  std::call_once(reserved, [] {
    granules =
        static_cast<Granule*>(reserve_anywhere(kMethodCode.size() / kCodeGranule * sizeof(Granule), "machine code"));
  });
  uint16_t before = 0;
  for (uint32_t offset = 0; offset < piece.size; offset += kCodeGranule) {
    while (before < std::min<size_t>(piece.sites.size(), UINT16_MAX) && piece.sites[before].offset < offset) ++before;
    granule_of(piece.begin + offset) = {reinterpret_cast<uintptr_t>(found), before};
  }
}

}  // namespace demi
