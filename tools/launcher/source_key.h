// What decides the result of compiling a source file.
#pragma once

#include <optional>
#include <string>

#include "tools/launcher/command_line.h"

namespace demi {

// All that could change what javac makes or prints under these options, and no other property or argument. Nothing if
// that cannot be known cheaply.
std::optional<std::string> source_key(const CommandLine& line, const std::string& javac_options);

// A digest of what else javac could read if the sources under `root` are open to it. Empty if that is too much, or if
// they are a module's.
std::optional<std::string> source_tree_key(const CommandLine& line, const std::string& root);

}  // namespace demi
