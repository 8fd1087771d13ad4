// What the fuzzer calls, and the replay test too. Each target takes any bytes, and must come back without a fault.
#pragma once

#include <span>
#include <string_view>

namespace demi::test {

struct FuzzTarget {
  // Also that of its folder in tests/fuzz/corpus.
  std::string_view name;
  // True if the input was accepted.
  bool (*run)(std::string_view input);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace demi::test
