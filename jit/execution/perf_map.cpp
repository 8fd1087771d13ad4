#include "jit/execution/perf_map.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "jit/execution/code.h"

namespace demi::jit {
namespace {

std::FILE* file = nullptr;

}  // namespace

void open_perf_map() {
  // perf looks nowhere else.
  std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  file = std::fopen(path.c_str(), "we");
  if (file == nullptr) std::fprintf(stderr, "demi: cannot write %s: %s\n", path.c_str(), std::strerror(errno));
}

void add_to_perf_map(CodeAddress address, size_t bytes, std::string_view name) {
  if (file == nullptr) return;
  std::fprintf(file, "%x %zx %.*s\n", address, bytes, static_cast<int>(name.size()), name.data());
  std::fflush(file);
}

CodeListing stub_listing(std::string title, CodeAddress address, size_t bytes) {
  const auto* first = at_address<const uint8_t>(address);
  return {std::move(title), nullptr, "stub", 0, kMethodEntry, address, {first, first + bytes}, {}, {}};
}

}  // namespace demi::jit
