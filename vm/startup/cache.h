// What is kept between runs, in vm_options.cache_folder. An entry is a list of byte strings under a key, and perhaps a
// large one besides, its bulk. One that is missing, stale, damaged or another user's is a miss, and a write that fails
// is forgotten.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace demi {

class Arena;

// What an entry depends on, of the JDK.
enum class Basis : uint8_t {
  // Anything in it, so the entry is good only for this very file.
  kWholeImage,
  // The classes that have been loaded so far, so it is good for a copy too, as in a container.
  kLoadedClasses,
  // Nothing that its key does not say, or that its reader does not check.
  kNothing,
};

class CacheEntry {
 public:
  // The key need not mention this build of the VM, or the JDK. Only its digest is stored, but a guess can be checked
  // against that: leave secrets out. If an arena is given the parts are read into it, whose huge pages cost less than
  // fresh small ones.
  explicit CacheEntry(std::string_view key, Arena* arena = nullptr);
  ~CacheEntry();
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;

  // Whether there is a file for it, which may yet be a miss.
  static bool exists(std::string_view key);

  // Empty on a miss. They last as long as this does.
  std::span<const std::string_view> parts() const { return parts_; }
  // Zero on a miss.
  size_t bulk_size() const { return bulk_.size; }
  // Only once. False if it is damaged; then anything may have been stored.
  bool read_bulk(char* destination);

  // False if write() is sure to fail.
  bool is_writable() const;
  // The bulk is all of its runs, one after another.
  bool write(std::span<const std::string> parts, Basis basis = Basis::kWholeImage,
             std::span<const std::string_view> bulk = {}) const;

 private:
  struct Extent {
    uint64_t size;
    uint64_t checksum;
  };

  bool read_head(Arena* arena);

  std::string digest_;
  std::string path_;
  // Open only while there is a bulk to be read, which starts at the offset.
  int file_ = -1;
  size_t bulk_offset_ = 0;
  Extent bulk_{};
  std::unique_ptr<char[]> head_;
  std::vector<std::string_view> parts_;
};

// What must be done to save something, on any thread and beside other such jobs. Empty if there is nothing to save.
using SavingJob = std::function<void()>;
// Has `plan` called as the process exits, with the world stopped. It is not if native code exits while the world runs,
// or once an agent may have changed a class.
void save_at_exit(SavingJob (*plan)());

// Whether this run is observed, or must repeat. Work that was saved would show in it: in the events, and in what the
// compiler makes of code that has not run.
bool is_watched();

// Deletes every entry, and says on standard error which it could not. False if there was one.
bool clear_cache(const std::string& folder);

}  // namespace demi
