// Naming machine code, for `perf` and for listings.
#pragma once

#include <string>
#include <string_view>

#include "jit/jit.h"

namespace demi::jit {

// Until this is called, add_to_perf_map() does nothing.
void open_perf_map();
void add_to_perf_map(CodeAddress address, size_t bytes, std::string_view name);

CodeListing stub_listing(std::string title, CodeAddress address, size_t bytes);

}  // namespace demi::jit
