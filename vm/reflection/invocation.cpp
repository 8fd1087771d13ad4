// Method.invoke() and Constructor.newInstance().
#include <utility>

#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/linker/call_target.h"
#include "vm/objects/allocation.h"
#include "vm/objects/boxing.h"
#include "vm/objects/exceptions.h"
#include "vm/reflection/members.h"
#include "vm/upward.h"

namespace demi {
namespace {

std::nullptr_t wrap_exception(Thread& thread) {
  Handle cause = new_handle(thread, take_exception(thread));
  Handle wrapper = new_handle(thread, instantiate(thread, jdk::invocation_target_exception.get()));
  if (wrapper) call_java(thread, jdk::invocation_target_exception.init.get(), wrapper, cause);
  if (!thread.has_exception()) thread.pending_exception = wrapper.get();
  return nullptr;
}

bool convert(Object* argument, const Class& type, Value& slot) {
  if (type.is_primitive()) return widen(unbox(argument, slot), type.type, slot);
  slot = argument;
  return argument == nullptr || argument->is_instance_of(type);
}

// The native frame must not keep alive what the method lets go of.
Object* take(Handle argument) { return std::exchange(*argument.slot(), nullptr); }

Object* invoke(Thread& thread, Method& method, Object* receiver, Array* types, Array* arguments) {
  if (types->length != (arguments != nullptr ? arguments->length : 0)) {
    return throw_new(thread, jdk::illegal_argument_exception, "wrong number of arguments");
  }
  // No larger than it must be, for a recursion may pass through here at every level.
  auto* slots = static_cast<Value*>(__builtin_alloca(method.argument_slots * sizeof(Value)));
  Value* slot = slots;
  if (!method.is_static()) *slot++ = receiver;
  for (int32_t i = 0; i < types->length; ++i) {
    const Class& type = class_of_mirror(types->get(i));
    Object* argument = arguments->get(i);
    if (!convert(argument, type, *slot)) {
      return argument == nullptr ? throw_new(thread, jdk::illegal_argument_exception)
                                 : throw_new(thread, jdk::illegal_argument_exception, "argument type mismatch");
    }
    slot += slot_count(type.type);
  }
  Value result = call_method(thread, method, slots);
  return thread.has_exception() ? wrap_exception(thread) : box(thread, method.result_type, result);
}

Object* invoke_method(Thread& thread, Handle reflected, Handle receiver, Handle arguments) {
  Method* method = &method_of_reflected(reflected.get());
  if (!initialize_class(thread, *method->holder)) return nullptr;
  if (!method->is_static()) {
    if (!receiver) return throw_null_pointer(thread);
    if (!receiver->is_instance_of(*method->holder)) {
      return throw_new(thread, jdk::illegal_argument_exception, "object is not an instance of declaring class");
    }
    method = select_override(thread, *method, receiver.get());
    if (method == nullptr) return wrap_exception(thread);
  }
  return invoke(thread, *method, take(receiver), as_array(jdk::reflect_method.parameter_types.get(reflected.get())),
                as_array(take(arguments)));
}

Object* construct(Thread& thread, Handle reflected, Handle arguments) {
  Method& constructor = method_of_reflected(reflected.get());
  Handle object = new_handle(thread, instantiate(thread, *constructor.holder));
  if (!object) return nullptr;
  invoke(thread, constructor, object.get(), as_array(jdk::reflect_constructor.parameter_types.get(reflected.get())),
         as_array(take(arguments)));
  return object.get();
}

constexpr BuiltinMethod kMethodAccessorMethods[] = {builtin<invoke_method>("invoke0")};
const BuiltinTable kMethodAccessors[] = {{jdk::native_method_accessor_impl, kMethodAccessorMethods},
                                         {jdk::native_method_accessor, kMethodAccessorMethods}};
constexpr BuiltinMethod kConstructorAccessorMethods[] = {builtin<construct>("newInstance0")};
const BuiltinTable kConstructorAccessors[] = {{jdk::native_constructor_accessor_impl, kConstructorAccessorMethods},
                                              {jdk::native_constructor_accessor, kConstructorAccessorMethods}};

}  // namespace

Method* select_override(Thread& thread, Method& method, Object* receiver) {
  if (receiver == nullptr) return throw_null_pointer(thread);
  if (method.is_constructor() || method.is_static()) return &method;
  InvokeKind kind = method.holder->is_interface() ? InvokeKind::kInterface : InvokeKind::kVirtual;
  CallTarget target = make_call_target(*method.holder, method, kind);
  return target.binding == Binding::kDirect ? target.method : select_method(thread, target, *receiver->klass);
}

}  // namespace demi
