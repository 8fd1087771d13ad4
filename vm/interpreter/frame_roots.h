// What an interpreted or a native frame holds, where it can be seen.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/frames/interpreted_frame.h"

namespace demi {

struct FrameMap {
  // Ascending. Those that are the arguments of a call belong to the callee.
  std::vector<uint32_t> reference_slots;
  // The collector does without it.
  std::optional<bool> is_in_locked_region;
};

// With all its parts. It lasts as long as the method, and asking never collects.
const FrameMap& map_of(const InterpretedFrame& frame);

}  // namespace demi
