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

}  // namespace demi
