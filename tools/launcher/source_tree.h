// Running a source program whose other files lie in a tree around it. The file itself is compiled first, or comes from
// the cache; the library compiles each other one when the program first needs a class of it.
#pragma once

#include "runtime/threads/thread.h"
#include "tools/launcher/command_line.h"

namespace demi {

// Whether the library's launcher is of this kind. It needs the JDK's image, and no VM.
bool runs_source_trees();

// As run_source_file().
int run_source_tree(Thread& thread, const CommandLine& line);

}  // namespace demi
