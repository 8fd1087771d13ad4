// The tables of a class record that are worked out from its supertypes: those for subtype tests, and the vtable.
#pragma once

#include <span>
#include <vector>

#include "runtime/records/class.h"

namespace demi {

// The types that are found by hash take the slots in turn, so that those loaded together do not collide.
uint32_t next_hashed_index();
// Fills supers, super_index and hashed_supers, given the direct supertypes. `parent` is the one that the class is one
// level deeper than; an interface, or an array of them, is found by hash whatever its depth.
void build_supers(Class& klass, const Class* parent, std::span<Class* const> others, bool is_interface_like);

// The methods of a new class's vtable, which sets each one's vtable_index. The methods need no holder yet.
std::vector<Method*> lay_out_vtable(const Class& draft);

// A final method of a superclass that one of the class's methods would override, or null.
Method* find_overridden_final(const Class& klass);

// Whether a method can be overridden at all, and whether only from its own package.
inline bool is_virtual(const Method& method) {
  return !method.is_static() && !method.is_private() && !method.is_constructor();
}
inline bool is_package_private(const Member& member) {
  return (member.access & (kAccPublic | kAccProtected | kAccPrivate)) == 0;
}

// Gives the vtable its code, unless that has been done or the class is an interface.
void publish_vtable_once(Class& klass);
// Unless another thread has got further.
void mark_linked(Class& klass);
// For an array class, or a class of the JDK before any code is compiled. It runs no Java code and never collects.
void link_boot_class(Class& klass);

}  // namespace demi
