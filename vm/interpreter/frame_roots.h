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

// Calls `visit` for each of the frame's variables that holds a reference, and for what the frame has locked.
void for_each_reference(auto& frame, const FrameMap& map, bool is_top, auto visit) {
  visit(frame.locked);
  for (uint32_t index : map.reference_slots) {
    if (is_top || frame.slots + index < (&frame)[1].slots) visit(frame.slots[index].as_ref);
  }
}

}  // namespace demi
