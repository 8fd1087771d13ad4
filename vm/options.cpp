#include "vm/options.h"

namespace demi {

std::string_view vm_version() { return DEMI_VERSION; }

}  // namespace demi
