// Saving the work of reading, checking, parsing, verifying, resolving and translating the classes that a program uses.
//
// A run that finds nothing saved lists what it used, as it exits. The next does that work first, before any Java code
// has run, and saves the records just as they lie in memory. Later runs read them back to the same addresses. So the
// records hold nothing but what follows from class files, and every initializer runs in every process.
#pragma once

#include <string_view>

#include "runtime/threads/thread.h"

namespace demi {

// Between initialize_loading() and load_first_classes(). An empty `program` does nothing.
void use_saved_classes(Thread& thread, std::string_view program);
// This run is unlike those to come, and so lists nothing.
void postpone_saving_classes();

}  // namespace demi
