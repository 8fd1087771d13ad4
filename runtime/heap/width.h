// Whether an object may lie beyond kNarrowEnd. Until one may, compiled code takes a Ref for an address.
#pragma once

namespace demi {

// It changes once at most, and only while the world is stopped. With --narrow-old-bytes=0 it starts out true.
bool has_wide_references();

// The collector calls it before the world sees such an object. The world is stopped, and the caller holds no lock that
// ranks after Rank::kCompileQueue. Calling it again does nothing.
void widen_references();

// Discards all code that does not decode, running frames included. Null under -Xint. Set before boot.
inline void (*discard_narrow_code)() = nullptr;

}  // namespace demi
