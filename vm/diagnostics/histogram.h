// How many objects each class has.
#pragma once

#include <string>

#include "runtime/threads/thread.h"

namespace demi {

// In HotSpot's format, the largest first. It counts whatever garbage has not been collected.
std::string class_histogram(Thread& thread);

}  // namespace demi
