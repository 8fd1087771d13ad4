// A file holds the extent of its head, the head, and the bulk. The head is the cache's own parts and then the entry's,
// every one after its length and padded to 8 bytes. A file is written under another name and then renamed, so a reader
// sees all of one version. It is read and not mapped, so what has been checked cannot change.
#include "vm/startup/cache.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <latch>
#include <numeric>
#include <optional>
#include <tuple>

#include "runtime/base/aside.h"
#include "runtime/base/events.h"
#include "runtime/base/files.h"
#include "runtime/base/tunables.h"
#include "runtime/records/arena.h"
#include "vm/agents/agent.h"
#include "vm/compiler.h"
#include "vm/loader/image.h"
#include "vm/objects/threads.h"
#include "vm/options.h"
#include "vm/profile/site_counts.h"
#include "vm/startup/checksum.h"
#include "vm/startup/origin.h"
#include "vm/startup/parts.h"

namespace demi {
namespace {

using Word = uint64_t;
constexpr std::string_view kPrefix = "entry-";
// Follows the prefix. An entry in another format is deleted, since it may hold what this one must not.
constexpr std::string_view kFormat = "v3-";

// A file's time is that of its last use, give or take this.
constexpr time_t kSecondsBetweenTouches = 1;

enum OwnPart : uint8_t { kDigest, kImageStamp, kJdkClasses, kBulkExtent, kOwnParts };

void append_part(std::string& head, std::string_view part) {
  head.append(bytes_of_value(Word{part.size()})).append(part);
  head.resize(align_up(head.size(), sizeof(Word)));
}

// Empty if the head is malformed.
std::vector<std::string_view> split_into_parts(std::string_view head) {
  std::vector<std::string_view> parts;
  while (!head.empty()) {
    Word size = values_in<Word>(head).front();
    if (size > head.size() - sizeof(Word)) return {};
    parts.push_back(head.substr(sizeof(Word), size));
    head.remove_prefix(sizeof(Word) + align_up(size, sizeof(Word)));
  }
  return parts;
}

// What root owns was put there for this user, or else root could as well have changed the VM.
bool is_trustworthy(const struct stat& status) {
  return is_written_only_by(geteuid(), status) || is_written_only_by(0, status);
}

// Whoever may write the folder can give an entry's name to any file of this user's.
bool is_trustworthy_folder(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && is_trustworthy(status);
}

bool is_own_folder(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && is_written_only_by(geteuid(), status);
}

bool make_private_folder(const std::string& path) {
  return is_own_folder(path) || (!make_folders(path, S_IRWXU) && is_own_folder(path));
}

std::string whole_key(std::string_view key) { return (build_stamp() + vm_options.jdk_home + '\0').append(key); }

std::string path_of(std::string_view key) {
  return (vm_options.cache_folder + "/").append(kPrefix).append(kFormat) + std::to_string(checksum(whole_key(key)));
}

// Beyond `ulimit -f` a write raises a signal.
size_t largest_file() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? std::min<size_t>(limit.rlim_cur, tunables::most_cache_bytes) : 0;
}

// That includes what a killed writer has left.
std::vector<std::string> entries_in(const std::string& folder) {
  std::vector<std::string> names = list_folder(folder);
  std::erase_if(names, [](const std::string& name) { return !name.starts_with(kPrefix); });
  return names;
}

void trim(const std::string& folder) {
  std::vector<std::tuple<time_t, long, size_t, std::string>> files;
  for (const std::string& name : entries_in(folder)) {
    std::string path = (folder + "/").append(name);
    struct stat status {};
    if (!name.substr(kPrefix.size()).starts_with(kFormat)) {
      unlink(path.c_str());
    } else if (stat(path.c_str(), &status) == 0) {
      files.emplace_back(status.st_mtim.tv_sec, status.st_mtim.tv_nsec, align_up(status.st_size, status.st_blksize),
                         path);
    }
  }
  std::ranges::sort(files, std::greater());
  size_t total = 0;
  size_t count = 0;
  for (const auto& [seconds, nanos, size, path] : files) {
    total += size;
    if (total > tunables::most_cache_bytes || ++count > tunables::most_cache_entries) unlink(path.c_str());
  }
}

bool read_exactly(int file, void* destination, size_t bytes, size_t offset) {
  return pread(file, destination, bytes, static_cast<off_t>(offset)) == static_cast<ssize_t>(bytes);
}

// A bulk is read and checked in pieces, each while it is still in the processor's cache.
constexpr size_t kPiece = 256 * kKiB;

ptrdiff_t count_pieces(std::string_view bulk) { return static_cast<ptrdiff_t>(align_up(bulk.size(), kPiece) / kPiece); }
std::string_view piece_of(std::string_view bulk, ptrdiff_t number) { return bulk.substr(number * kPiece, kPiece); }

// For a longer write the kernel would take huge pages, which a virtual machine may first have to ask its host for.
// Returns the sum of the pieces' checksums.
std::optional<uint64_t> write_in_pieces(int file, std::span<const std::string_view> runs) {
  std::string piece;
  piece.reserve(kPiece);
  uint64_t sum = 0;
  uint64_t number = 0;
  auto flush = [&] {
    sum += checksum(piece, number++);
    bool is_whole = write(file, piece.data(), piece.size()) == std::ssize(piece);
    piece.clear();
    return is_whole;
  };
  for (std::string_view run : runs) {
    while (!run.empty()) {
      std::string_view taken = run.substr(0, kPiece - piece.size());
      run.remove_prefix(taken.size());
      if (piece.append(taken).size() == kPiece && !flush()) return std::nullopt;
    }
  }
  return piece.empty() || flush() ? std::optional(sum) : std::nullopt;
}

// Two threads read from the two ends, and so share a huge page only where they meet. One that comes late does nothing.
struct BulkReading {
  BulkReading(int from, size_t start, std::string_view into) : file(from), offset(start), bulk(into) {}

  int file;
  size_t offset;
  std::string_view bulk;
  std::atomic<ptrdiff_t> unclaimed = count_pieces(bulk);
  std::latch unread{count_pieces(bulk)};
  std::atomic<uint64_t> sum = 0;

  void read_from(ptrdiff_t number, int step) {
    for (; unclaimed-- > 0; number += step, unread.count_down()) {
      std::string_view piece = piece_of(bulk, number);
      if (read_exactly(file, const_cast<char*>(piece.data()), piece.size(), offset + number * kPiece))
        sum += checksum(piece, number);
    }
  }
};

std::vector<SavingJob (*)()> plans;

void save_all() {
  if (!is_halted || first_agent != nullptr) return;
  // A thread that comes late finds these, and nothing to do.
  static std::vector<SavingJob> jobs;
  for (auto* plan : plans) {
    if (SavingJob job = plan()) jobs.push_back(std::move(job));
  }
  static std::atomic<size_t> next = 0;
  static std::latch unfinished(std::ssize(jobs));
  auto work = [] {
    for (size_t own = next++; own < jobs.size(); own = next++, unfinished.count_down()) jobs[own]();
  };
  if (jobs.size() > 1) run_aside(work);
  work();
  unfinished.wait();
}

}  // namespace

CacheEntry::CacheEntry(std::string_view key, Arena* arena) {
  if (vm_options.cache_folder.empty() || build_stamp().empty()) return;
  // The name and the digest each carry 64 bits of the key.
  digest_ = bytes_of_value(std::hash<std::string>()(whole_key(key)));
  path_ = path_of(key);
  file_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file_ >= 0 && (!read_head(arena) || bulk_.size == 0)) close(std::exchange(file_, -1));
}

CacheEntry::~CacheEntry() {
  if (file_ >= 0) close(file_);
}

bool CacheEntry::exists(std::string_view key) { return access(path_of(key).c_str(), R_OK) == 0; }

bool CacheEntry::read_head(Arena* arena) {
  struct stat status {};
  Extent head{};
  if (fstat(file_, &status) != 0 || !is_trustworthy(status) || !is_trustworthy_folder(vm_options.cache_folder))
    return false;
  if (!read_exactly(file_, &head, sizeof head, 0)) return false;
  auto file_size = static_cast<size_t>(status.st_size);
  if (file_size > tunables::most_cache_bytes || head.size > file_size || head.size % sizeof(Word) != 0) return false;
  if (arena == nullptr) head_ = std::make_unique_for_overwrite<char[]>(head.size);
  char* memory = arena != nullptr ? static_cast<char*>(arena->allocate(head.size)) : head_.get();
  std::string_view bytes(memory, head.size);
  if (!read_exactly(file_, memory, head.size, sizeof head) || checksum(bytes) != head.checksum) return false;

  std::vector<std::string_view> parts = split_into_parts(bytes);
  if (parts.size() <= kOwnParts || parts[kDigest] != digest_) return false;
  Extent bulk = values_in<Extent>(parts[kBulkExtent]).front();
  bulk_offset_ = sizeof head + head.size;
  if (bulk_offset_ + bulk.size != file_size) return false;
  std::string_view stamp = parts[kImageStamp];
  if (!stamp.empty() && stamp != image_stamp() && !has_jdk_classes(parts[kJdkClasses])) return false;
  if (std::time(nullptr) - status.st_mtime > kSecondsBetweenTouches) futimens(file_, nullptr);
  bulk_ = bulk;
  parts_.assign(parts.begin() + kOwnParts, parts.end());
  return true;
}

bool CacheEntry::read_bulk(char* destination) {
  std::string_view bulk(destination, bulk_.size);
  auto reading = std::make_shared<BulkReading>(file_, bulk_offset_, bulk);
  if (bulk.size() > kHugePageSize) run_aside([=] { reading->read_from(count_pieces(bulk) - 1, -1); });
  reading->read_from(0, 1);
  reading->unread.wait();
  if (file_ >= 0) close(std::exchange(file_, -1));
  return reading->sum == bulk_.checksum;
}

bool CacheEntry::is_writable() const {
  const std::string& folder = vm_options.cache_folder;
  return !path_.empty() && make_private_folder(folder) && access(folder.c_str(), W_OK) == 0;
}

bool CacheEntry::write(std::span<const std::string> parts, Basis basis, std::span<const std::string_view> bulk) const {
  if (!is_writable()) return false;
  std::string head;
  append_part(head, digest_);
  append_part(head, basis == Basis::kNothing ? "" : image_stamp());
  append_part(head, basis == Basis::kLoadedClasses ? describe_loaded_jdk_classes() : "");
  Extent of_bulk{};
  append_part(head, bytes_of_value(of_bulk));
  size_t place_of_bulk_extent = head.size() - sizeof of_bulk;
  head.reserve(std::accumulate(parts.begin(), parts.end(), head.size(), [](size_t size, const std::string& part) {
    return size + part.size() + 2 * sizeof(Word);
  }));
  for (const std::string& part : parts) append_part(head, part);
  for (std::string_view run : bulk) of_bulk.size += run.size();
  size_t size = sizeof(Extent) + head.size() + of_bulk.size;
  if (size > largest_file()) return false;

  std::string draft = path_ + ".XXXXXX";
  int file = mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return false;
  auto write_at = [&](size_t offset, std::span<const std::string_view> runs) {
    return lseek(file, static_cast<off_t>(offset), SEEK_SET) >= 0 ? write_in_pieces(file, runs) : std::nullopt;
  };
  // The head holds the bulk's checksum.
  std::optional<uint64_t> sum = write_at(size - of_bulk.size, bulk);
  of_bulk.checksum = sum.value_or(0);
  std::memcpy(&head[place_of_bulk_extent], &of_bulk, sizeof of_bulk);
  Extent extent{head.size(), checksum(head)};
  bool is_whole = sum && write_at(0, std::array{bytes_of_value(extent), std::string_view(head)});
  is_whole &= close(file) == 0;
  // Some file systems make a rename wait for the disk if it replaces a file, but not an exchange. That needs two files.
  bool has_exchanged = is_whole && renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, path_.c_str(), RENAME_EXCHANGE) == 0;
  is_whole = has_exchanged || (is_whole && std::rename(draft.c_str(), path_.c_str()) == 0);
  if (has_exchanged || !is_whole) unlink(draft.c_str());
  if (size > tunables::small_cache_entry || extent.checksum % tunables::small_entries_per_trim == 0)
    trim(vm_options.cache_folder);
  return is_whole;
}

void save_at_exit(SavingJob (*plan)()) {
  // Unlike atexit(), it reaches the C library.
  if (plans.empty()) on_exit([](int, void*) { save_all(); }, nullptr);
  plans.push_back(plan);
}

bool is_watched() {
#define DEMI_EVENT_IS_WANTED(kind, name, topic) || is_wanted(EventKind::kind)
  return runs_repeat || counting_sites || before_halt != nullptr DEMI_EVENTS(DEMI_EVENT_IS_WANTED);
#undef DEMI_EVENT_IS_WANTED
}

bool clear_cache(const std::string& folder) {
  bool is_empty = true;
  for (const std::string& name : entries_in(folder)) {
    std::string path = (folder + "/").append(name);
    if (unlink(path.c_str()) == 0 || errno == ENOENT) continue;
    std::fprintf(stderr, "demi: cannot delete %s: %s\n", path.c_str(), std::strerror(errno));
    is_empty = false;
  }
  return is_empty;
}

}  // namespace demi
