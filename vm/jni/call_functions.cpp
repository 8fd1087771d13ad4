// JNI: calling methods and constructors.
#include <array>
#include <cstdarg>

#include "vm/jni/functions.h"
#include "vm/objects/allocation.h"
#include "vm/objects/boxing.h"
#include "vm/objects/exceptions.h"
#include "vm/reflection/members.h"
#include "vm/upward.h"

namespace demi {
namespace {

using JniArguments = std::array<jvalue, kMaxArgumentSlots>;

JniArguments collect(jmethodID id, va_list list) {
  JniArguments arguments;
  jvalue* next = arguments.data();
  for_each_parameter(from_jni<Method&>(id).descriptor, [&](Type type, std::string_view) {
    switch (type) {
      case Type::kRef: next->l = va_arg(list, jobject); break;
      case Type::kLong: next->j = va_arg(list, jlong); break;
      case Type::kFloat: next->f = static_cast<float>(va_arg(list, double)); break;
      case Type::kDouble: next->d = va_arg(list, double); break;
      default: next->i = va_arg(list, jint);
    }
    ++next;
  });
  return arguments;
}

Value call_exactly(Thread& thread, Object* receiver, Method& method, const jvalue* arguments) {
  if (!method.is_static() && receiver == nullptr) return static_cast<Object*>(throw_null_pointer(thread));
  std::array<Value, kMaxArgumentSlots> slots;
  Value* slot = slots.data();
  if (!method.is_static()) *slot++ = receiver;
  for_each_parameter(method.descriptor, [&](Type type, std::string_view) {
    *slot = type == Type::kRef ? object_of(arguments->l) : narrow(type, arguments->j);
    slot += slot_count(type);
    ++arguments;
  });
  return call_method(thread, method, slots.data());
}

Value call_virtual(Thread& thread, Object* receiver, Method& method, const jvalue* arguments) {
  Method* selected = select_override(thread, method, receiver);
  return selected != nullptr ? call_exactly(thread, receiver, *selected, arguments) : 0;
}

Value call_nonvirtual(Thread& thread, Object* receiver, jclass /*klass*/, Method& method, const jvalue* arguments) {
  return call_exactly(thread, receiver, method, arguments);
}

Value call_static(Thread& thread, jclass /*klass*/, Method& method, const jvalue* arguments) {
  return initialize_class(thread, *method.holder) ? call_exactly(thread, nullptr, method, arguments) : 0;
}

Value construct(Thread& thread, Class& klass, Method& constructor, const jvalue* arguments) {
  Handle object = new_handle(thread, instantiate(thread, klass));
  if (object) call_exactly(thread, object.get(), constructor, arguments);
  return object.get();
}

// The three forms of one JNI function: with an array, with a va_list, and variadic.
template <auto function, typename Result, typename... Leading>
struct Forms {
  static Result with_array(JNIEnv* env, Leading... leading, jmethodID id, const jvalue* arguments) {
    return Jni<function>::template entry<Result>(env, leading..., id, arguments);
  }
  static Result with_list(JNIEnv* env, Leading... leading, jmethodID id, va_list list) {
    return with_array(env, leading..., id, collect(id, list).data());
  }
  static Result variadic(JNIEnv* env, Leading... leading, jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    JniArguments arguments = collect(id, list);
    va_end(list);
    return with_array(env, leading..., id, arguments.data());
  }
};

}  // namespace

void add_call_functions(JniTable& table) {
#define DEMI_FORMS(Name, ...)                    \
  table.Name = Forms<__VA_ARGS__>::variadic;     \
  table.Name##V = Forms<__VA_ARGS__>::with_list; \
  table.Name##A = Forms<__VA_ARGS__>::with_array;
#define DEMI_CALLS(Name, type)                                                     \
  DEMI_FORMS(Call##Name##Method, call_virtual, type, jobject)                      \
  DEMI_FORMS(CallNonvirtual##Name##Method, call_nonvirtual, type, jobject, jclass) \
  DEMI_FORMS(CallStatic##Name##Method, call_static, type, jclass)
  DEMI_PRIMITIVE_TYPES(DEMI_CALLS)
  DEMI_CALLS(Object, jobject)
  DEMI_CALLS(Void, void)
  DEMI_FORMS(NewObject, construct, jobject, jclass)
#undef DEMI_CALLS
#undef DEMI_FORMS
  table.AllocObject = Jni<instantiate>::entry;
}

}  // namespace demi
