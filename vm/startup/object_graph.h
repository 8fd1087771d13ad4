// A graph of the boot loader's objects as bytes, which a later run of the same build on the same JDK can rebuild.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"

namespace demi {

struct GraphLimits {
  // These fields are saved as null.
  std::vector<const Field*> left_out;
  // What a static final field of such a class holds is a constant: it is not copied, but found again by initializing
  // the class.
  bool (*owns_constants)(const Class&);
};

// The parts of a cache entry; none if the graph holds something that cannot be saved. It never collects.
std::vector<std::string> save_graph(Thread& thread, std::span<Object* const> roots, const GraphLimits& limits);

struct RestoredGraph {
  // An Object[] that starts with the roots; null if the graph cannot be rebuilt, perhaps with an exception pending.
  Array* objects = nullptr;
  // Those of the objects. They are linked, and the caller initializes them.
  std::vector<Class*> classes;
};
// Identity hashes are as they were.
RestoredGraph restore_graph(Thread& thread, std::span<const std::string_view> parts);

}  // namespace demi
