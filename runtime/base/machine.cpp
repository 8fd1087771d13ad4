#include "runtime/base/machine.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cstdint>
#include <ctime>

#include "runtime/base/clock.h"
#include "runtime/base/tunables.h"

namespace demi {
namespace {

// The heap is a quarter of the memory, but no less than this unless that would be over half.
constexpr size_t kUsualLeastHeap = 130'862'280;
constexpr double kUsualPercentage = 25;
constexpr double kSmallPercentage = 50;

// Empty if there is no such file.
std::string read_small_file(const std::string& path) {
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 4096> text;
  ssize_t length = read(file, text.data(), text.size());
  close(file);
  return {text.data(), static_cast<size_t>(std::max<ssize_t>(length, 0))};
}

// Removes the text up to a separator, and returns it.
std::string_view take_until(std::string_view& text, char separator) {
  std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// Zero for "max", "-1" and anything else that sets no limit.
uint64_t parse_limit(std::string_view text) {
  uint64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

template <typename T>
void tighten(std::optional<T>& limit, uint64_t value) {
  if (value != 0 && (!limit || value < static_cast<uint64_t>(*limit))) limit = static_cast<T>(value);
}

void tighten_processors(ContainerLimits& limits, uint64_t quota, uint64_t period) {
  if (period != 0) tighten(limits.processors, (quota + period - 1) / period);
}

void read_unified_group(ContainerLimits& limits, const std::string& folder) {
  tighten(limits.memory, parse_limit(read_small_file(folder + "/memory.max")));
  std::string text = read_small_file(folder + "/cpu.max");
  std::string_view period = text;
  std::string_view quota = take_until(period, ' ');
  tighten_processors(limits, parse_limit(quota), parse_limit(period));
}

void read_memory_group(ContainerLimits& limits, const std::string& folder) {
  tighten(limits.memory, parse_limit(read_small_file(folder + "/memory.limit_in_bytes")));
}

void read_processor_group(ContainerLimits& limits, const std::string& folder) {
  uint64_t quota = parse_limit(read_small_file(folder + "/cpu.cfs_quota_us"));
  if (quota != 0) tighten_processors(limits, quota, parse_limit(read_small_file(folder + "/cpu.cfs_period_us")));
}

const ContainerLimits& own_limits() {
  static const ContainerLimits limits = read_container_limits(read_small_file("/proc/self/cgroup"), "/sys/fs/cgroup");
  return limits;
}

size_t available_memory(const MachineOptions& options) {
  if (options.memory != 0) return options.memory;
  auto physical = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return options.heeds_container ? std::min(physical, own_limits().memory.value_or(SIZE_MAX)) : physical;
}

size_t share_of(size_t memory, double percentage) {
  return static_cast<size_t>(static_cast<double>(std::min<size_t>(memory, INT64_MAX)) * percentage / 100);
}

}  // namespace

ContainerLimits read_container_limits(std::string_view membership, const std::string& mount) {
  ContainerLimits limits;
  // A container may see its own group mounted as the root, so going up the path finds that case too.
  auto read_ancestors = [&](auto read_group, const std::string& root, std::string_view path) {
    for (; path.size() > 1 && path.front() == '/'; path = path.substr(0, path.rfind('/'))) {
      read_group(limits, root + std::string(path));
    }
    read_group(limits, root);
  };
  while (!membership.empty()) {
    // Each line is "number:controller,controller:path", and names no controller in version 2.
    std::string_view path = take_until(membership, '\n');
    take_until(path, ':');
    std::string_view controllers = take_until(path, ':');
    if (controllers.empty()) read_ancestors(read_unified_group, mount, path);
    while (!controllers.empty()) {
      std::string_view controller = take_until(controllers, ',');
      if (controller == "memory") read_ancestors(read_memory_group, mount + "/memory", path);
      if (controller == "cpu") read_ancestors(read_processor_group, mount + "/cpu", path);
    }
  }
  return limits;
}

int available_processors() {
  static std::atomic<int> known = 0;
  static std::atomic<int64_t> known_until = INT64_MIN;
  if (machine_options.processors != 0) return machine_options.processors;
  int64_t now = read_clock_ns(CLOCK_MONOTONIC_COARSE);
  if (now < known_until) return known;
  cpu_set_t allowed;
  long count =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  if (machine_options.heeds_container) count = std::min<long>(count, own_limits().processors.value_or(INT32_MAX));
  known = static_cast<int>(count);
  known_until = now + tunables::processor_count_millis * kNanosPerMilli;
  return static_cast<int>(count);
}

size_t default_heap_bytes(const MachineOptions& options) {
  size_t memory = available_memory(options);
  size_t bytes = share_of(memory, options.small_percentage.value_or(kSmallPercentage));
  if (bytes >= kUsualLeastHeap) {
    bytes = std::max(share_of(memory, options.max_percentage.value_or(kUsualPercentage)), kUsualLeastHeap);
  }
  if (options.heap_limit != 0) bytes = std::min(bytes, options.heap_limit);
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min(bytes, address_space.rlim_cur / 2);
}

size_t default_initial_heap_bytes(const MachineOptions& options) {
  return options.initial_percentage ? share_of(available_memory(options), *options.initial_percentage) : 0;
}

void raise_open_file_limit() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace demi
