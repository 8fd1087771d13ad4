// Skipping through long runs of bytes with AVX2, where the processor has it. Each function returns an offset from `at`
// on before which it has found nothing; the caller's SSE2 loop goes on from there.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/base/processor.h"
#include "runtime/base/tunables.h"

namespace demi {

// Most strings are short, and for those the call would cost more than it saves.
inline bool is_long_run(size_t bytes) { return bytes >= tunables::long_run_bytes && processor_has(feature::kAvx2); }

size_t skip_equal(const uint8_t* left, const uint8_t* right, size_t at, size_t size);
size_t skip_ascii(const uint8_t* bytes, size_t at, size_t size);
// Looks for `first` with `last` a given distance after it. `size` leaves room for that distance.
size_t skip_without_pair(const uint8_t* bytes, size_t at, size_t size, uint8_t first, uint8_t last, size_t distance);

}  // namespace demi
