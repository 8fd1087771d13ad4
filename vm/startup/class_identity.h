// Names for classes that hold from one run to the next, whichever loader defines them.
//
// An identity is a checksum of all that the VM makes a class from: its class file, the identities of its supertypes,
// which of them share its loader, and how it was defined. So two runs' classes of one identity have the same members,
// layout and tables, and the same supertypes. What their constant pools resolve to is no part of it. No two loaded
// classes have the same one: those that are alike in all of this are told apart by the order of their loading.
#pragma once

#include <cstdint>

#include "runtime/records/class.h"

namespace demi {

enum class ClassIdentity : uint64_t { kNone };

// Gives an identity to one more of the classes that have been loaded. False if none was waiting.
bool identify_next_class();

// Arrays and primitives have none, nor has a class that is one of a great many alike.
ClassIdentity identity_of(const Class& klass);
// Null if there is none. It stays valid until the thread polls.
Class* class_with_identity(ClassIdentity identity);

}  // namespace demi
