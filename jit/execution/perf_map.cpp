#include "jit/execution/perf_map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "jit/backend/code.h"

namespace demi::jit {
namespace {

std::FILE* file = nullptr;

}  // namespace

void open_perf_map() {
  // perf looks nowhere else.
  std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  // Anyone can put a link there. Only what an earlier process of this user has left is replaced.
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid()) unlink(path.c_str());
  int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor >= 0) file = fdopen(descriptor, "w");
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
