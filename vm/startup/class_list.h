// A list of what a run used of java.base: the classes, the methods that ran, and the entries of constant pools that
// were resolved. It holds only names and numbers out of the JDK's class files.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/records/class.h"
#include "runtime/threads/thread.h"

namespace demi {

// Those that come from the JDK's image, dormant ones included; none if they are not fit to be listed. The caller is
// running, or has stopped the world.
std::vector<Class*> loaded_base_classes();

// The parts of a cache entry.
std::vector<std::string> list_uses(std::span<Class* const> classes);
// Loads, resolves and translates what a list of this very JDK names, while is_loading_ahead. It runs no Java code.
void prepare_listed(Thread& thread, std::span<const std::string_view> list);

}  // namespace demi
