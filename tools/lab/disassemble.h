// Machine code as text, with names in place of addresses.
#pragma once

#include "tools/lab/results/results.h"

namespace demi::lab {

Listing listing_of(const report::Code& code);

}  // namespace demi::lab
