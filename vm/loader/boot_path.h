// The folders and jars from which the boot loader takes classes besides the image: those that --patch-module and
// -Xbootclasspath/a name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/records/attributes.h"

namespace demi {

bool is_patched(std::string_view module);

struct PatchedClass {
  // They last for ever, and have passed the format check. Empty if no patch has the class.
  Bytes bytes;
  std::string_view source;
};
// It runs no Java code and never collects. At a malformed file the process ends with a message.
PatchedClass find_patched_class(std::string_view module, std::string_view name);

struct ClassOnPath {
  std::string text;
  const std::string& entry;
  Bytes bytes() const { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }
};
// Its bytes are unchecked.
std::optional<ClassOnPath> find_appended_class(std::string_view name);
// The entry of the appended path from which a package has a class. Empty if it has none.
std::string appended_package_location(const std::string& package);

}  // namespace demi
