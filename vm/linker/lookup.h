// Finding a member by name, for the constant pool, JNI and method handles alike.
#pragma once

#include <string_view>
#include <vector>

#include "runtime/records/class.h"
#include "runtime/threads/thread.h"
#include "vm/linker/call_target.h"

namespace demi {

// The searches of JVMS 5.4.3.2 to 5.4.3.4, with no checks. Null if there is none.
Field* lookup_field(const Class& named, std::string_view name, std::string_view descriptor);
Method* lookup_method(const Class& named, std::string_view name, std::string_view descriptor);
// JVMS 5.4.3.3, among the superinterfaces of `klass`.
std::vector<Method*> maximally_specific_methods(const Class& klass, std::string_view name, std::string_view descriptor);

struct MemberReference {
  // Whose access and loader constraints are checked; null checks neither.
  Class* user;
  Class& named;
  std::string_view name;
  std::string_view descriptor;
};

// The same searches with every check, throwing the specified error. link_method() also checks that the method suits the
// kind of call, and links its holder; a signature-polymorphic method comes back as declared.
Field* link_field(Thread& thread, const MemberReference& reference);
Method* link_method(Thread& thread, const MemberReference& reference, InvokeKind kind);
// Throws IncompatibleClassChangeError if a reference to a method of a class finds an interface, or the reverse.
bool check_named_kind(Thread& thread, const Class& named, bool wants_interface);

bool is_signature_polymorphic(const Method& method);

}  // namespace demi
