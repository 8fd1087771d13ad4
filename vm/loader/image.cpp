// Reads the jimage format: a header, two tables, locations, strings, and then the files themselves.
#include "vm/loader/image.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <map>
#include <vector>

#include "runtime/base/concat.h"
#include "runtime/base/fatal.h"
#include "runtime/base/files.h"
#include "runtime/base/locks.h"
#include "runtime/records/names.h"
#include "vm/classfile/parser.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

struct Header {
  uint32_t magic;
  uint32_t version;
  uint32_t flags;
  uint32_t file_count;
  uint32_t table_length;
  uint32_t locations_size;
  uint32_t strings_size;
};
constexpr uint32_t kMagic = 0xcafedada;
constexpr uint32_t kHashFactor = 0x01000193;

// What "/packages/java.lang" holds for each module that has such a folder.
struct PackageRow {
  uint32_t is_empty;
  uint32_t module_name;
};

// The first four are offsets of strings.
enum Part : uint8_t { kEnd, kModule, kFolder, kBaseName, kExtension, kOffset, kPackedSize, kSize, kPartCount };

uint32_t hash_of(std::string_view path, uint32_t hash) {
  for (char byte : path) hash = hash * kHashFactor ^ static_cast<uint8_t>(byte);
  return hash & INT32_MAX;
}

void* load_library(const std::string& jdk_home, const char* name) {
  void* loaded = dlopen((jdk_home + "/lib/" + name).c_str(), RTLD_LAZY);
  if (loaded == nullptr) fatal(dlerror());
  return loaded;
}

// The files that jlink has compressed, as the JDK's own libjimage unpacks them.
class Unpacked {
 public:
  std::string jdk_home;

  // `location` is the offset of the file's entry among the locations. Empty if the file is damaged.
  std::span<const uint8_t> file(uint32_t location, size_t size) {
    std::lock_guard guard(lock_);
    auto [known, is_new] = files_.try_emplace(location, size);
    std::vector<uint8_t>& bytes = known->second;
    if (!is_new) return bytes;
    if (image_ == nullptr) open();
    if (unpack_(image_, location, bytes.data(), size) != size) bytes = {};
    return bytes;
  }

 private:
  void open() {
    // libjimage asks for it by name alone, and crashes if the search does not find the JDK's.
    zip_library();
    void* library = load_library(jdk_home, "libjimage.so");
    unpack_ = reinterpret_cast<decltype(unpack_)>(dlsym(library, "JIMAGE_GetResource"));
    auto* open_image = reinterpret_cast<void* (*)(const char*, int32_t*)>(dlsym(library, "JIMAGE_Open"));
    int32_t error = 0;
    image_ = open_image((jdk_home + "/lib/modules").c_str(), &error);
    if (image_ == nullptr) fatal("libjimage cannot open the modules of " + jdk_home);
  }

  Mutex lock_{Rank::kImage};
  void* image_ = nullptr;
  uint64_t (*unpack_)(void* image, int64_t location, uint8_t* buffer, uint64_t size) = nullptr;
  std::map<uint32_t, std::vector<uint8_t>> files_;
};

Unpacked unpacked;
std::string stamp;

}  // namespace

const std::string& image_stamp() { return stamp; }

void* zip_library() {
  static void* const kLibrary = load_library(unpacked.jdk_home, "libzip.so");
  return kLibrary;
}

struct Image::Location : std::array<uint64_t, kPartCount> {};

std::string Image::open(const std::string& jdk_home) {
  if (!data_.empty()) return {};
  unpacked.jdk_home = jdk_home;
  std::string path = jdk_home + "/lib/modules";
  int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return concat({"cannot open ", path, ": ", std::strerror(errno)});
  auto size = static_cast<size_t>(lseek(file, 0, SEEK_END));
  void* mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  stamp = file_stamp(file);
  close(file);
  if (mapped == MAP_FAILED) return concat({"cannot map ", path, ": ", std::strerror(errno)});

  const auto& header = *static_cast<const Header*>(mapped);
  size_t index_size = sizeof(Header) + 8 * size_t{header.table_length} + header.locations_size + header.strings_size;
  if (header.magic != kMagic || header.table_length == 0 || index_size > size) return path + " is not a JDK image";
  redirects_ = {reinterpret_cast<const int32_t*>(&header + 1), header.table_length};
  offsets_ = reinterpret_cast<const uint32_t*>(redirects_.data() + header.table_length);
  locations_ = reinterpret_cast<const uint8_t*>(offsets_ + header.table_length);
  strings_ = reinterpret_cast<const char*>(locations_ + header.locations_size);
  data_ = {static_cast<const uint8_t*>(mapped) + index_size, size - index_size};
  std::span<const uint8_t> object = find_class("java.base", jdk::object.class_name());
  int number = object.empty() ? 0 : read_u2(&object[kMajorVersionOffset]) - kVersionOfJavaZero;
  if (const Release* release = find_release(number)) {
    library_release = *release;
    return {};
  }
  data_ = {};
  if (object.empty()) return path + " is damaged";
  return concat({path, " is of Java ", std::to_string(number), ", and not of ", list_releases()});
}

std::string_view Image::module_of(std::string_view package) const {
  std::span<const uint8_t> rows = find("/packages/" + dotted(package));
  for (; rows.size() >= sizeof(PackageRow); rows = rows.subspan(sizeof(PackageRow))) {
    PackageRow row{};
    std::memcpy(&row, rows.data(), sizeof row);
    if (row.is_empty == 0) return strings_ + row.module_name;
  }
  return {};
}

std::span<const uint8_t> Image::find_class(std::string_view module, std::string_view name) const {
  return find(concat({"/", module, "/", name, ".class"}));
}

std::span<const uint8_t> Image::find(std::string_view path) const {
  if (data_.empty()) return {};
  int32_t redirect = redirects_[hash_of(path, kHashFactor) % redirects_.size()];
  if (redirect == 0) return {};
  uint32_t slot = redirect < 0 ? -1 - redirect : hash_of(path, redirect) % redirects_.size();
  Location found = location_at(slot);
  bool is_packed = found[kPackedSize] != 0;
  if (!has_path(found, path) || found[kOffset] + found[is_packed ? kPackedSize : kSize] > data_.size()) return {};
  return is_packed ? unpacked.file(offsets_[slot], found[kSize]) : data_.subspan(found[kOffset], found[kSize]);
}

// Each part is a byte with its kind and length, then a big-endian number.
Image::Location Image::location_at(uint32_t slot) const {
  Location location{};
  for (const uint8_t* next = locations_ + offsets_[slot]; *next >> 3 != kEnd;) {
    uint64_t& value = location[(*next >> 3) % kPartCount];
    for (int left = *next++ & 7; left >= 0; --left) value = value << 8 | *next++;
  }
  return location;
}

// A path that is not in the table lands on another's slot.
bool Image::has_path(const Location& location, std::string_view path) const {
  for (Part part : {kModule, kFolder, kBaseName, kExtension}) {
    std::string_view text = strings_ + location[part];
    if (text.empty()) continue;
    if (!path.starts_with(part == kExtension ? '.' : '/') || !path.substr(1).starts_with(text)) return false;
    path.remove_prefix(1 + text.size());
  }
  return path.empty();
}

}  // namespace demi
