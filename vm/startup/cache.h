// What is kept between runs, in vm_options.cache_folder. An entry is a list of byte strings under a key. One that is
// missing, stale, damaged or another user's is a miss, and a write that fails is forgotten.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/address_space.h"

namespace demi {

// When the folder outgrows this, the entries that were written longest ago go.
inline constexpr size_t kCacheLimit = 64 * kMiB;

// Changes whenever the file does. Empty if there is no such file.
std::string file_stamp(const std::string& path);

class CacheEntry {
 public:
  // The key need not mention this build of the VM, or the JDK. Only its digest is stored, but a guess can be checked
  // against that: leave secrets out.
  explicit CacheEntry(std::string_view key);
  ~CacheEntry();
  CacheEntry(const CacheEntry&) = delete;
  CacheEntry& operator=(const CacheEntry&) = delete;

  // Empty on a miss. They last as long as this does.
  std::span<const std::string_view> parts() const { return parts_; }
  void write(std::span<const std::string> parts) const;

 private:
  void map_file();
  void split_into_parts();

  std::string digest_;
  std::string path_;
  std::string_view mapping_;
  std::vector<std::string_view> parts_;
};

}  // namespace demi
