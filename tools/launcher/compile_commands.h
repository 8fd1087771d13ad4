// Reading -XX:CompileCommand and -XX:CompileCommandFile. A command that is not understood is ignored with a warning.
#pragma once

#include <string>

#include "tools/launcher/command_line.h"

namespace demi {

// One on each line of the text.
void add_compile_commands(CommandLine& line, const std::string& text);
void add_compile_command_file(CommandLine& line, const std::string& path);

}  // namespace demi
