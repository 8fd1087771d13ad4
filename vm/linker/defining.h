// Deriving a class from the bytes that a loader hands in.
#pragma once

#include <atomic>
#include <span>
#include <string_view>
#include <vector>

#include "vm/loader/loader.h"

namespace demi {

struct Definition {
  // Copied.
  std::span<const uint8_t> bytes;
  // Empty if the caller does not know it. A hidden class takes this name, whatever its file says.
  std::string_view name{};
  // Where it came from, for the log.
  std::string_view source{};
  // These two may be null, or are slots that the collector updates.
  Ref* protection_domain = nullptr;
  Ref* class_data = nullptr;
  bool is_hidden = false;
  // Where a hidden class goes that lives as long as something else does. If null, it gets an arena of its own.
  Arena* arena = nullptr;
  // For a hidden class that joins a nest.
  Class* nest_host = nullptr;
  // The VM or the library wrote it: see Class::is_trusted. The library's annotations count in it.
  bool is_trusted = false;
  // A built-in loader has found it by itself, in a module or on the class path.
  bool is_found = false;
};
// JVMS 5.3.5. The class is not linked.
Class* define_class(Thread& thread, Loader& loader, const Definition& definition);

// The same from a saved class, of which the definition's bytes would be a copy. It fails with no exception if the
// loader has other supertypes for it. Threads may race to do it.
Class* define_saved_class(Thread& thread, Loader& loader, Class& saved, const Definition& definition);

// A trusted hidden class that the VM has written for `host`, whose loader and protection domain it shares. Its class
// entries are resolved to those that it names, by index, for a name may be hidden or unknown to the loader.
Class* define_written_class(Thread& thread, Class& host, std::span<const uint8_t> file, std::string_view name,
                            std::span<const std::pair<int, Class*>> named, Class* nest_host);

// A class file on its way through the agents' transformers.
struct Transformation {
  Loader& loader;
  // As in a Definition.
  std::string_view name;
  Ref* protection_domain;
  // Null while the class is being loaded.
  Class* redefined;
  std::vector<uint8_t> bytes;
  bool is_changed = false;
  // What the first transformer that can retransform was given, if any of those has made a change.
  std::vector<uint8_t> untransformed{};
};
// Null until an agent adds a transformer. It sees every class but hidden ones, and throws nothing.
inline std::atomic<void (*)(Thread& thread, Transformation& transformation)> transform_class = nullptr;

// Copies, which last as long as the arena or the class. The second sets Class::untransformed.
const uint8_t* keep_bytes(Arena& arena, std::span<const uint8_t> bytes);
void keep_untransformed(Class& klass, std::span<const uint8_t> bytes);
// Throws OutOfMemoryError unless there is room for the records of a class file of that size.
bool find_room(Thread& thread, size_t file_bytes);

}  // namespace demi
