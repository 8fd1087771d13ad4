// A tenth of a short run is the system loading what the class library asks it for: libjava, the locale, the time zone
// and the user's name. The C library keeps all that, so another processor asks first.
#pragma once

namespace demi {

// Returns at once. The boot does not wait for the work, or depend on it.
void anticipate_boot();

}  // namespace demi
