// Finding a class by name through its loader, which may run Java code.
#pragma once

#include <string_view>

#include "vm/loader/loader.h"

namespace demi {

// Loads a class or an array class, without linking it. If there is none, find_class() throws ClassNotFoundException, as
// Class.forName does, and load_class() throws NoClassDefFoundError, as resolution and JNI do.
Class* find_class(Thread& thread, Loader& loader, std::string_view name);
Class* load_class(Thread& thread, Loader& loader, std::string_view name);
// A class that `context` names, as its loader sees it and if the security manager lets it. Access is not checked.
Class* load_class(Thread& thread, Class& context, std::string_view name);
// The same, for the verifier of `context`: see Premise.
Class* load_premise(Thread& thread, Class& context, std::string_view name);
// The same for a field descriptor, or "V".
Class* load_type(Thread& thread, Class& context, std::string_view descriptor);

// Asks the security manager, if there is one, whether code of a protection domain may get `found` from the loader. The
// domain is a slot that the collector updates; if it is null, or holds null, all is allowed.
bool check_package_access(Thread& thread, Loader& loader, const Class& found, const Ref* protection_domain);
// The same, for the domain of a class.
bool check_package_access(Thread& thread, Loader& loader, const Class& found, const Class& user);

// Null unless classes are saved. It spares a built-in loader its search, if that is sure to end in a saved class: it
// returns what the loader would. It fails with or without an exception.
inline Class* (*load_saved_class)(Thread& thread, Loader& loader, std::string_view name) = nullptr;

// As load_boot_class(), and then from the appended path. It fails with or without an exception.
Class* find_boot_class(Thread& thread, std::string_view name);

}  // namespace demi
