// What the process may use of the machine: all of it, or what its container allows.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace demi {

int available_processors();
size_t available_memory();

struct ContainerLimits {
  std::optional<size_t> memory;
  std::optional<int> processors;
};

// The tightest limits of a process's control groups and their ancestors, in version 1 or 2. `membership` is the text of
// /proc/self/cgroup, and `mount` is where the groups are mounted.
ContainerLimits read_container_limits(std::string_view membership, const std::string& mount);

}  // namespace demi
