// The folders and jars from which the boot loader takes classes besides the image: those that --patch-module and
// -Xbootclasspath/a name.
#pragma once

#include <string>
#include <string_view>

#include "runtime/records/attributes.h"
#include "runtime/threads/thread.h"

namespace demi {

bool is_patched(std::string_view module);

struct PatchedClass {
  // They last for ever, and have passed the format check. Empty if no patch has the class.
  Bytes bytes;
  std::string_view source;
};
// It runs no Java code and never collects. At a malformed file the process ends with a message.
PatchedClass find_patched_class(std::string_view module, std::string_view name);

// As load_boot_class(), and then from the appended path. It fails with or without an exception.
Class* find_boot_class(Thread& thread, std::string_view name);
// The entry of the appended path from which a package has a class. Empty if it has none.
std::string appended_package_location(const std::string& package);

}  // namespace demi
