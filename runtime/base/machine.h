// What the process may use of the machine: all of it, or what its container allows.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace demi {

// What flags say in place of the machine. Zero says nothing.
struct MachineOptions {
  int processors = 0;
  size_t memory = 0;
  bool heeds_container = true;
  // The heap's shares of the memory: in general, where there is little, and at first.
  std::optional<double> max_percentage{};
  std::optional<double> small_percentage{};
  std::optional<double> initial_percentage{};
  size_t heap_limit = 0;
};
// Set before the VM starts.
inline MachineOptions machine_options;

int available_processors();

// The most heap and the first heap if no size is given, by the rules of `java`.
size_t default_heap_bytes(const MachineOptions& options);
size_t default_initial_heap_bytes(const MachineOptions& options);

// Raises the soft limit to the hard one.
void raise_open_file_limit();

struct ContainerLimits {
  std::optional<size_t> memory;
  std::optional<int> processors;
};

// The tightest limits of a process's control groups and their ancestors, in version 1 or 2. `membership` is the text of
// /proc/self/cgroup, and `mount` is where the groups are mounted.
ContainerLimits read_container_limits(std::string_view membership, const std::string& mount);

}  // namespace demi
