// Loading classes of java.base ahead of need, before any Java code has run, so that their records can be saved and a
// later process can adopt them. Such records point only at each other, at mirrors, and at what initialize_loading()
// made. The classes are *dormant*: not linked, so the compiler's view of the hierarchy is what it would be without
// them, and not counted as loaded.
#pragma once

#include <span>
#include <vector>

#include "runtime/records/class.h"

namespace demi {

// While it is set, a class's record gets its own copy of the class file, and nothing is linked.
inline bool is_loading_ahead = false;

// A process does one of the following, or neither, between initialize_loading() and load_first_classes().
void begin_loading_ahead();
// Returns the classes, with arrays and primitives.
std::vector<Class*> end_loading_ahead();
// What that returned in another process, whose records are in their places again.
void adopt_classes(std::span<Class* const> classes);

}  // namespace demi
