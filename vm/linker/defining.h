// Deriving a class from the bytes that a loader hands in.
#pragma once

#include <span>
#include <string_view>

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
};
// JVMS 5.3.5. The class is not linked.
Class* define_class(Thread& thread, Loader& loader, const Definition& definition);

}  // namespace demi
