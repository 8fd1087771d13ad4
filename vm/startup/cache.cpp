// A file holds a checksum of the rest, then a digest of the key and each part, every one after its length and padded to
// 8 bytes. It is written under another name and then renamed, so a reader sees all of one version.
#include "vm/startup/cache.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <tuple>

#include "runtime/base/files.h"
#include "vm/options.h"

namespace demi {
namespace {

using Word = uint64_t;
constexpr std::string_view kPrefix = "entry-";
// Follows the prefix. An entry in another format is deleted, since it may hold what this one must not.
constexpr std::string_view kFormat = "v2-";

Word checksum(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }
Word first_word(std::string_view bytes) { return *reinterpret_cast<const Word*>(bytes.data()); }
std::string word_bytes(Word word) { return {reinterpret_cast<const char*>(&word), sizeof(word)}; }

void append_part(std::string& file, std::string_view part) {
  file.append(word_bytes(part.size())).append(part);
  file.resize(align_up(file.size(), sizeof(Word)));
}

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

bool make_private_folder(const std::string& path) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && is_private(status);
}

// That includes what a killed writer has left.
void trim(const std::string& folder) {
  std::vector<std::tuple<time_t, size_t, std::string>> files;
  for (const std::string& name : list_folder(folder)) {
    std::string path = (folder + "/").append(name);
    struct stat status {};
    if (!name.starts_with(kPrefix) || stat(path.c_str(), &status) != 0) continue;
    if (name.substr(kPrefix.size()).starts_with(kFormat)) {
      files.emplace_back(status.st_mtime, align_up(status.st_size, status.st_blksize), path);
    } else {
      unlink(path.c_str());
    }
  }
  std::ranges::sort(files, std::greater());
  size_t total = 0;
  for (const auto& [time, size, path] : files) {
    total += size;
    if (total > kCacheLimit) unlink(path.c_str());
  }
}

}  // namespace

std::string file_stamp(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return "";
  std::string stamp;
  for (Word word : std::initializer_list<Word>{status.st_ino, Word(status.st_size), Word(status.st_mtim.tv_sec),
                                               Word(status.st_mtim.tv_nsec), Word(status.st_ctim.tv_sec),
                                               Word(status.st_ctim.tv_nsec)}) {
    stamp += word_bytes(word);
  }
  return stamp;
}

CacheEntry::CacheEntry(std::string_view key) {
  if (vm_options.cache_folder.empty()) return;
  std::string build = file_stamp("/proc/self/exe");
  if (build.empty()) return;
  std::string whole_key = build + file_stamp(vm_options.jdk_home + "/lib/modules") + vm_options.jdk_home + '\0';
  whole_key += key;
  // The name and the digest each carry 64 bits of the key.
  std::string name = std::to_string(checksum(whole_key));
  digest_ = word_bytes(checksum(name + whole_key));
  path_ = (vm_options.cache_folder + "/").append(kPrefix).append(kFormat) + name;
  map_file();
  split_into_parts();
}

CacheEntry::~CacheEntry() {
  if (!mapping_.empty()) munmap(const_cast<char*>(mapping_.data()), mapping_.size());
}

void CacheEntry::map_file() {
  int file = open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return;
  struct stat status {};
  size_t size = fstat(file, &status) == 0 && is_private(status) ? status.st_size : 0;
  if (size > 0 && size <= kCacheLimit && size % sizeof(Word) == 0) {
    void* bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    if (bytes != MAP_FAILED) mapping_ = {static_cast<const char*>(bytes), size};
  }
  close(file);
}

void CacheEntry::split_into_parts() {
  if (mapping_.empty()) return;
  std::string_view rest = mapping_.substr(sizeof(Word));
  if (first_word(mapping_) != checksum(rest)) return;
  while (!rest.empty() && first_word(rest) <= rest.size() - sizeof(Word)) {
    parts_.push_back(rest.substr(sizeof(Word), first_word(rest)));
    rest.remove_prefix(sizeof(Word) + align_up(first_word(rest), sizeof(Word)));
  }
  bool is_hit = rest.empty() && !parts_.empty() && parts_.front() == digest_;
  parts_.erase(parts_.begin(), is_hit ? parts_.begin() + 1 : parts_.end());
}

void CacheEntry::write(std::span<const std::string> parts) const {
  if (path_.empty() || !make_private_folder(vm_options.cache_folder)) return;
  std::string bytes;
  append_part(bytes, digest_);
  for (const std::string& part : parts) append_part(bytes, part);
  bytes.insert(0, word_bytes(checksum(bytes)));

  std::string draft = path_ + ".XXXXXX";
  int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return;
  bool is_whole = ::write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  if (close(file) != 0 || !is_whole || std::rename(draft.c_str(), path_.c_str()) != 0) unlink(draft.c_str());
  trim(vm_options.cache_folder);
}

}  // namespace demi
