// The JDK's own native libraries.
#pragma once

#include <span>
#include <string>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"

namespace demi {

// Returns what went wrong, or nothing. Any thread may call it, any number of times.
std::string load_libjava();
// Null if libjava has no such symbol.
void* libjava_symbol(const char* name);

// Decodes text from the operating system, in the locale's encoding. Only once the library has read its properties.
Object* new_platform_string(Thread& thread, const std::string& text);
Array* new_platform_strings(Thread& thread, std::span<const std::string> texts);

}  // namespace demi
