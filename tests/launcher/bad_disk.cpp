// A library to preload, which makes the disk under XDG_CACHE_HOME fail. It reads these variables:
//   DISK_FULL_AFTER=N     once N bytes have been written there, a write finds no room
//   DISK_KILLS_AFTER=N    at that point, the process is killed instead
//   DISK_HEEDS_MODES      a file's permissions bind even root
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

std::atomic<long> written;

bool is_in_cache(int file) {
  std::array<char, PATH_MAX> link{}, path{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", file);
  const char* cache = std::getenv("XDG_CACHE_HOME");
  return readlink(link.data(), path.data(), path.size() - 1) > 0 &&
         std::strncmp(path.data(), cache, std::strlen(cache)) == 0;
}

__attribute__((constructor)) void give_up_overriding_modes() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  if (std::getenv("DISK_HEEDS_MODES") == nullptr || syscall(SYS_capget, &header, sets.data()) != 0) return;
  sets[0].effective &= ~CAP_TO_MASK(CAP_DAC_OVERRIDE);
  sets[0].permitted &= ~CAP_TO_MASK(CAP_DAC_OVERRIDE);
  syscall(SYS_capset, &header, sets.data());
}

}  // namespace

extern "C" __attribute__((visibility("default"))) ssize_t write(int file, const void* bytes, size_t count) {
  const char* fatal_limit = std::getenv("DISK_KILLS_AFTER");
  const char* limit = fatal_limit != nullptr ? fatal_limit : std::getenv("DISK_FULL_AFTER");
  long size = syscall(SYS_write, file, bytes, count);
  if (size <= 0 || limit == nullptr || !is_in_cache(file)) return size;
  long excess = (written += size) - std::atol(limit);
  if (excess <= 0) return size;
  long kept = excess < size ? size - excess : 0;
  if (ftruncate(file, lseek(file, kept - size, SEEK_CUR)) != 0) std::abort();
  if (fatal_limit != nullptr) std::raise(SIGKILL);
  errno = ENOSPC;
  return kept > 0 ? kept : -1;
}
