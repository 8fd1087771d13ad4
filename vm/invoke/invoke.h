// What the interpreter and the compiler need of java.lang.invoke.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/objects/object.h"
#include "vm/linker/call_target.h"

namespace demi {

// Among the flags of a MemberName, or of a stack frame.
inline constexpr int32_t kIsCallerSensitive = 0x100000;

// Any loadable constant (JVMS 4.4), resolved once. On failure an exception is pending.
Value load_constant(Thread& thread, PoolUser user, int index);

// A constant that needs no more resolving. Its type is as on the operand stack.
struct Constant {
  Type type;
  Value primitive;
  // For a kRef, a slot below 2 GiB that holds it, or null, for ever.
  Ref* slot;
};
// It resolves nothing, touches no object, and never blocks.
std::optional<Constant> peek_constant(const ConstantPool& pool, int index);

// A Linker method is native and has no frame: the call goes on to its target, with the same arguments. The operand is
// invokeBasic's receiver, or else the trailing MemberName, which the target does not get. None of these collects.
// basic_target() is form.vmentry.vmtarget, and member_target(), for kToStatic and kToSpecial, is vmtarget.
Method& basic_target(Object* method_handle);
Method& member_target(Object* member_name);
// How kToVirtual and kToInterface dispatch on the receiver. Either may give either table.
CallTarget member_dispatch(Object* member_name);

// All of that, for a call with these arguments. Null, with an exception pending, if the receiver is null or selects
// nothing. It collects only then.
Method* linker_target(Thread& thread, const Method& linker, const Value* arguments);

}  // namespace demi
