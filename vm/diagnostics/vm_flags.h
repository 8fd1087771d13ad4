// What this VM can truly say in the terms of HotSpot's flags. Libraries size objects and buffers by them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace demi {

struct VmFlag {
  std::string_view name;
  std::variant<bool, int64_t, std::string> value;
  // How another flag that sets it starts.
  std::string_view alias{};

  // Whether it was among the VM's arguments.
  bool is_given() const;
};

// By name.
std::vector<VmFlag> vm_flags();

}  // namespace demi
