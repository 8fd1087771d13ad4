// The class path, as the application loader has opened it so far: its folders and jars in the order of searching, with
// those that manifests name. The VM reads the library's own objects, so the two cannot disagree on the order.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/records/class.h"
#include "runtime/threads/thread.h"

namespace demi {

// What is saved of a folder or a jar. Nothing is known of a folder's files, for each is looked at when it is needed.
struct SavedSource {
  enum Kind : uint32_t { kUnknown, kFolder, kJar, kSignedJar };
  Kind kind = kUnknown;
  // The release whose classes a multi-release jar gives, or else zero.
  int32_t release = 0;
  uint64_t size = 0;
  std::array<char, 48> stamp{};
  // Of the contents. Zero if it is not known.
  uint64_t checksum = 0;
};

// Before any Java code runs. The sources are those that the saved classes came from, and must last.
void watch_class_path(std::span<const SavedSource> saved);

// The world is stopped for as long as one is used.
class OpenClassPath {
 public:
  OpenClassPath();

  std::span<const SavedSource> sources() const { return sources_; }
  // Whether a jar is not the one that was saved, and could be saved now.
  bool has_changed() const;
  // The paths of the jars; each source's ends with a zero byte.
  std::string paths() const;
  // Where a defined class came from, or where a saved one would. Negative if a later run could not rely on that.
  int32_t source_of(const Class& klass) const;

 private:
  // As far as the first that is unknown.
  std::vector<SavedSource> sources_;
};

// Reads the jars, so that a copy of one will be known.
void add_checksums(std::span<SavedSource> sources, std::string_view paths);

}  // namespace demi
