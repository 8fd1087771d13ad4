// Ending the process on a broken invariant or an exhausted limit.
#pragma once

#include <string_view>

namespace demi {

// Prints "demi: <message>" on standard error and aborts. For faults of the VM, never for a program's mistakes.
[[noreturn]] void fatal(std::string_view message);
[[noreturn]] void check_failed(const char* condition, const char* file, int line);

#ifdef NDEBUG
inline constexpr bool kDebugBuild = false;
#else
inline constexpr bool kDebugBuild = true;
#endif

}  // namespace demi

// Checked in every build.
#define DEMI_CHECK(condition) ((condition) ? void() : ::demi::check_failed(#condition, __FILE__, __LINE__))
// Checked in the debug build.
#define DEMI_ASSERT(condition) DEMI_CHECK(!::demi::kDebugBuild || (condition))
