// Machine code as text.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace demi::lab {

struct DecodedInstruction {
  size_t offset;
  size_t length;
  std::string text;
};

// `name_of` gives what to write, in angle brackets, for a number in an instruction; or nothing to leave it as it is.
std::vector<DecodedInstruction> decode(std::span<const uint8_t> code, uint64_t address,
                                       const std::function<std::string(uint64_t)>& name_of);

}  // namespace demi::lab
