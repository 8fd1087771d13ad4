// The flags that the rows of runtime/base/tunables.def stand for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/launcher/flags.h"

namespace demi {

struct Tunable {
  struct Range {
    double least;
    double most;
    bool has_only_powers_of_two;
  };

  std::string_view group;
  std::string_view variable;
  bool is_whole;
  double initial;
  Range range;
  std::string_view text;

  std::string flag() const;
};

std::vector<Tunable> all_tunables();
// How to read the flag with this name, such as "--warm-heat", or null if no tunable has it.
const Flag* find_tunable_flag(std::string_view name);
// For --list-tunables.
std::string tunables_text();

}  // namespace demi
