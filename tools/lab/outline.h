// The top-level types of a Java source file, as far as the lab must know them before javac has run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace demi::lab {

struct TopLevelType {
  // Without its package.
  std::string name;
  bool is_public = false;
  bool has_main = false;
};

// In their order. For text that javac would refuse, the answer means nothing.
std::vector<TopLevelType> top_level_types(std::string_view source);

}  // namespace demi::lab
