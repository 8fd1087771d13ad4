// The methods of MethodHandle that stand for a jump to another method, and the MemberName that names the target.
#pragma once

#include <string_view>

#include "vm/invoke/upcalls.h"
#include "vm/library/known.h"

namespace demi {

inline constinit KnownClass member_name_class{"java/lang/invoke/MemberName"};
inline constinit KnownField<Low<Method>> member_vmtarget{member_name_class, "vmtarget"};
inline constinit KnownField<Object*> handle_form{method_handle_class, "form"};
inline constinit KnownClass lambda_form_class{"java/lang/invoke/LambdaForm"};
inline constinit KnownField<Object*> form_entry{lambda_form_class, "vmentry"};
// A field's offset; a method's Selector, if it is called by one; otherwise zero.
inline constinit KnownField<uint32_t> member_vmindex{member_name_class, "vmindex"};

// Makes a MemberName stand for a method that is called directly. It never collects.
void name_method(Object* member, Method& method);

// The one that a call of a signature-polymorphic method with this descriptor runs. Null for invoke, invokeExact and the
// methods of VarHandle, which the library links.
Method* linker_method(const Method& declared, std::string_view descriptor);

}  // namespace demi
