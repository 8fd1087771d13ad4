// Who may use what (JVMS 5.4.4). A check may load a nest host or ask a module, and throws IllegalAccessError.
#pragma once

#include "runtime/records/class.h"
#include "runtime/threads/thread.h"

namespace demi {

bool check_class_access(Thread& thread, Class& user, Class& target);
bool check_supertype_access(Thread& thread, Class& klass, Class& super);
// `named` is the class through which the member was found.
bool check_field_access(Thread& thread, Class& user, Class& named, Field& field);
bool check_method_access(Thread& thread, Class& user, Class& named, Method& method);

// A class whose claim to a nest does not hold is its own host. Null only if the VM has run out of memory or stack.
Class* nest_host(Thread& thread, Class& klass);

}  // namespace demi
