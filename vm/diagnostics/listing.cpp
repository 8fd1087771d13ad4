// The layout is version 2.0 of what the JDK's jvmstat reads. The counters here are all constant strings.
#include "vm/diagnostics/listing.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>

#include "runtime/base/files.h"
#include "runtime/threads/safepoint.h"
#include "vm/diagnostics/temporary_files.h"
#include "vm/options.h"

namespace demi {
namespace {

struct Prologue {
  std::array<uint8_t, 4> magic{0xca, 0xfe, 0xc0, 0xc0};
  bool is_little_endian = true;
  std::array<uint8_t, 2> version{2, 0};
  bool is_ready = true;
  uint32_t used_bytes = 0;
  uint32_t overflow_bytes = 0;
  int64_t time_of_change = 0;
  uint32_t first_counter = sizeof(Prologue);
  uint32_t counter_count = 0;
};

// Its name and its text follow, each ended by a zero.
struct Counter {
  uint32_t bytes = 0;
  uint32_t name_offset = sizeof(Counter);
  uint32_t text_bytes = 0;
  char element_type = 'B';
  bool is_supported = true;
  // A string, and a constant.
  uint8_t units = 5;
  uint8_t variability = 1;
  uint32_t text_offset = 0;
};

std::string contents() {
  const std::pair<std::string_view, std::string> counters[] = {
      {"sun.rt.javaCommand", given_command()},
      {"java.rt.vmArgs", given_flags()},
      {"java.rt.vmFlags", ""},
      {"sun.rt.jvmCapabilities", vm_options.diagnostics.allows_attaching ? "10" : "00"},
      {"java.property.java.vm.name", std::string(kVmName)},
      {"java.property.java.vm.version", std::string(vm_version())},
  };
  std::string file(sizeof(Prologue), '\0');
  for (const auto& [name, text] : counters) {
    Counter counter;
    counter.text_offset = sizeof counter + name.size() + 1;
    counter.text_bytes = text.size() + 1;
    counter.bytes = align_up(counter.text_offset + counter.text_bytes, 8);
    size_t end = file.size() + counter.bytes;
    file.append(reinterpret_cast<const char*>(&counter), sizeof counter).append(name).append(1, '\0').append(text);
    file.resize(end);
  }
  Prologue prologue{.used_bytes = static_cast<uint32_t>(file.size()), .counter_count = std::size(counters)};
  std::memcpy(file.data(), &prologue, sizeof prologue);
  file.resize(align_up(file.size(), kPageSize));
  return file;
}

// Empty if the user has no name.
std::string folder_name() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4 * kKiB> room{};
  getpwuid_r(geteuid(), &entry, room.data(), room.size(), &found);
  return found != nullptr ? std::string("/tmp/hsperfdata_") + found->pw_name : "";
}

// Anybody may have made it, so it counts only if it is the user's own, no link, and closed to others' writing.
Descriptor open_folder(const std::string& name) {
  Descriptor folder(open(name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status {};
  bool is_safe = fstat(folder, &status) == 0 && is_written_only_by(geteuid(), status);
  return Descriptor(is_safe ? folder.release() : -1);
}

Descriptor open_in(int folder, const std::string& name, int flags) {
  return Descriptor(openat(folder, name.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

// A JVM locks its file, for a container that shares the folder has other processes under the same numbers.
void remove_if_stale(int folder, const std::string& name) {
  int pid = 0;
  if (std::from_chars(name.data(), name.data() + name.size(), pid).ptr != name.data() + name.size() || pid <= 0) return;
  if (pid != getpid() && (kill(pid, 0) == 0 || errno != ESRCH)) return;
  if (flock(open_in(folder, name, O_RDONLY), LOCK_EX | LOCK_NB) == 0) unlinkat(folder, name.c_str(), 0);
}

}  // namespace

void list_process(Thread& thread) {
  std::string path;
  Descriptor folder = [&] {
    Blocked blocked(thread);
    path = folder_name();
    mkdir(path.c_str(), S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH);
    Descriptor opened = open_folder(path);
    if (opened >= 0) std::ranges::for_each(list_folder(path), [&](const auto& name) { remove_if_stale(opened, name); });
    return opened;
  }();
  std::string name = std::to_string(getpid());
  Descriptor file = open_in(folder, name, O_RDWR | O_CREAT | O_EXCL);
  if (file < 0) return;
  std::string text = contents();
  // The mapping keeps the lock, and takes none of the program's descriptors.
  if (flock(file, LOCK_EX | LOCK_NB) == 0 && write(file, text.data(), text.size()) == std::ssize(text) &&
      mmap(nullptr, kPageSize, PROT_READ, MAP_SHARED, file, 0) != MAP_FAILED) {
    remove_at_exit(path + "/" + name);
  } else {
    unlinkat(folder, name.c_str(), 0);
  }
}

std::span<const char> map_listing(int pid) {
  Descriptor file = open_in(open_folder(folder_name()), std::to_string(pid), O_RDONLY);
  struct stat status {};
  if (fstat(file, &status) != 0 || kill(pid, 0) != 0) return {};
  void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file, 0);
  return start != MAP_FAILED ? std::span(static_cast<const char*>(start), status.st_size) : std::span<const char>();
}

std::string given_flags() {
  std::string text;
  for (const std::string& flag : vm_options.arguments) text += (text.empty() ? "" : " ") + flag;
  return text;
}

std::string given_property(std::string_view key) {
  std::string last;
  for (const auto& [name, value] : vm_options.properties) {
    if (name == key) last = value;
  }
  return last;
}

}  // namespace demi
