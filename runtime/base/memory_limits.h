// Living within `ulimit -v` and `ulimit -d`, which count what is mapped whether or not it is touched. Under either, a
// reservation only sets addresses aside, and the first touch of each part faults and maps it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/address_space.h"

namespace demi {

// What one fault maps in the low addresses. The heap and the records get huge pages.
inline constexpr size_t kLowPart = 2 * kMiB;

// Call it before anything is reserved, once SIGSEGV leads to map_touched_part().
void map_on_demand_if_limited();
// `ulimit -v` if memory is mapped on demand, and otherwise SIZE_MAX.
size_t address_space_limit();
// The tighter of the two limits if memory is mapped on demand, and otherwise SIZE_MAX.
size_t mapping_limit();
inline bool maps_on_demand() { return mapping_limit() != SIZE_MAX; }
// False if the address is none that was set aside. If the limit is reached, the process ends with a message.
bool map_touched_part(uintptr_t address);
[[noreturn]] void exit_at_mapping_limit();

// Addresses that nothing else will use, with nothing mapped. Null if none are left.
void* set_aside(size_t bytes);
// Maps what is missing of a part of a reservation. The kernel's accesses do not fault, so what it is handed needs this.
// False if the limit is reached.
bool ensure_mapped(Region part);
// Whether that much more could be mapped.
bool has_room_to_map(size_t bytes);

// As reserve_anywhere(), but null if it fails.
void* try_reserve_anywhere(size_t bytes);
// Undoes either.
void unreserve(void* memory, size_t bytes);

}  // namespace demi
