// The folders and jars from which the boot loader takes classes besides the image: those that --patch-module and
// -Xbootclasspath/a name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/records/attributes.h"

namespace demi {

bool is_patched(std::string_view module);

struct LibraryFile {
  // They last for ever, and are well formed. Empty if there is no such class.
  Bytes bytes;
  // Empty for the image.
  std::string_view source;
};
// Of a class in one of the boot loader's modules: a patch's, or else the image's. It runs no Java code and never
// collects. At a malformed patch the process ends with a message.
LibraryFile find_library_file(std::string_view name);

struct ClassOnPath {
  std::string text;
  const std::string& entry;
  Bytes bytes() const { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }
};
// For agents.
void extend_boot_path(const std::string& entry);
// Its bytes are unchecked.
std::optional<ClassOnPath> find_appended_class(std::string_view name);
// The entry of the appended path from which a package has a class. Empty if it has none.
std::string appended_package_location(const std::string& package);

}  // namespace demi
