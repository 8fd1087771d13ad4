// The methods of MethodHandle that stand for a jump to another method, and the MemberName that names the target.
#pragma once

#include <string_view>

#include "vm/invoke/upcalls.h"

namespace demi {

// Makes a MemberName stand for a method that is called directly. It never collects.
void name_method(Object* member, Method& method);

// The one that a call of a signature-polymorphic method with this descriptor runs. Null for invoke, invokeExact and the
// methods of VarHandle, which the library links.
Method* linker_method(const Method& declared, std::string_view descriptor);

// Whether it is one of reflection's, which mostly call the handles of accessors.cpp. The MemberName of such a handle
// has for its type a *witness*, an instance of the hidden class whose one method is the target. So a profile of the
// witnesses' classes is one of the targets.
bool is_accessor(const Class& klass);

}  // namespace demi
