// Loader constraints (JVMS 5.3.4): two loaders that share a member must agree on the classes in its descriptor.
#pragma once

#include "vm/loader/loader.h"

namespace demi {

// Only the JDK's loaders may define a class in java.*, so no two loaders can disagree on one.
inline bool is_reserved_name(std::string_view name) { return name.starts_with("java/"); }

// Throws LinkageError if the loaders of `user` and of the member's holder have already disagreed. `action` is for its
// message, as in "resolving".
bool constrain_loaders(Thread& thread, const Class& user, const Member& member, std::string_view action);

// Loader::record(), which throws LinkageError if that would break a constraint.
Class* record_constrained(Thread& thread, Loader& loader, Class& klass);

}  // namespace demi
