// A list of what a run used of the classes that the built-in loaders found: the classes, the methods that ran, the
// entries of constant pools that were resolved, and what the verifier loaded. It holds the files of those that are not
// the JDK's. A name in it stands for one class.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/records/class.h"
#include "runtime/threads/thread.h"
#include "vm/startup/class_path.h"

namespace demi {

// The loaded ones, dormant ones included; none if they are not fit to be listed. The world is stopped.
std::vector<Class*> listable_classes();

// The parts of a cache entry, and its bulk.
struct ClassList {
  std::vector<std::string> parts;
  std::vector<std::string_view> files;
};

// It has those classes, and the saved ones that could still be needed.
ClassList list_uses(std::span<Class* const> classes, std::span<Class* const> saved, const OpenClassPath& path);
// Loads, resolves and translates what a list of this very JDK names, while is_loading_ahead. It runs no Java code.
void prepare_listed(Thread& thread, std::span<const std::string_view> list, std::string_view files);

}  // namespace demi
