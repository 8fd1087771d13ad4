#include "vm/invoke/upcalls.h"

#include <vector>

#include "runtime/records/attributes.h"
#include "runtime/records/names.h"
#include "vm/bytecode/stack_effect.h"
#include "vm/invoke/invoke.h"
#include "vm/library/jdk.h"
#include "vm/linker/access.h"
#include "vm/linker/finding.h"
#include "vm/linker/resolution.h"
#include "vm/loader/loader.h"
#include "vm/objects/arrays.h"
#include "vm/objects/boxing.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

Class* accessible_type(Thread& thread, Class& context, std::string_view descriptor) {
  Class* klass = thread.has_exception() ? nullptr : load_type(thread, context, descriptor);
  return klass != nullptr && (klass->is_primitive() || check_class_access(thread, context, *klass)) ? klass : nullptr;
}

// Makes the steps of one upcall, each of which does nothing once one has thrown.
class Upcall {
 public:
  explicit Upcall(Thread& thread) : thread_(thread), scope_(thread) {}

  template <typename Make>
  Handle keep(Make make) {
    return scope_.keep(thread_.has_exception() ? nullptr : make());
  }
  Handle name(std::string_view text) {
    return keep([&] { return intern(thread_, text); });
  }
  // A MethodType or a Class.
  Handle type(Class& context, std::string_view descriptor) {
    return keep([&]() -> Object* {
      if (descriptor[0] == '(') return method_type(thread_, context, descriptor);
      Class* klass = accessible_type(thread_, context, descriptor);
      return klass != nullptr ? klass->mirror : nullptr;
    });
  }

  template <typename... Arguments>
  Object* call(KnownMethod& method, Arguments... arguments) {
    if (thread_.has_exception() || jdk::method_handle.initialized(thread_) == nullptr ||
        jdk::method_handle_natives.initialized(thread_) == nullptr) {
      return nullptr;
    }
    Value result = call_java(thread_, method.get(), arguments...);
    return thread_.has_exception() ? nullptr : result.as_ref;
  }

 private:
  Thread& thread_;
  HandleScope scope_;
};

Object* boxed_constant(Thread& thread, PoolUser user, int index) {
  const ConstantPool& pool = user.pool;
  Value value = load_constant(thread, user, index);
  if (thread.has_exception()) return nullptr;
  bool is_dynamic = pool.tag(index) == Tag::kDynamic;
  return box(thread, is_dynamic ? type_of_letter(pool.member(index).descriptor[0]) : constant_type(pool, index), value);
}

// An Object[], or null if there are none.
Object* static_arguments(Thread& thread, PoolUser user, IndexList indexes) {
  if (indexes.size() == 0) return nullptr;
  return new_filled_array(thread, jdk::object.get(), indexes.size(),
                          [&](int position) { return boxed_constant(thread, user, indexes[position]); });
}

template <typename... Box>
Object* bootstrap(Thread& thread, KnownMethod& linker, KnownMethod& indexed_linker, PoolUser user, int index,
                  Box... box) {
  BootstrapMethod specifier = bootstrap_method(user.pool, index);
  NameAndType member = user.pool.member(index);
  Upcall upcall(thread);
  Handle handle = upcall.keep([&] { return boxed_constant(thread, user, specifier.handle_index); });
  Handle name = upcall.name(member.name);
  Handle type = upcall.type(user.klass, member.descriptor);
  Handle arguments = upcall.keep([&] { return static_arguments(thread, user, specifier.arguments); });
  if (linker.exists()) return upcall.call(linker, user.klass.mirror.get(), handle, name, type, arguments, box...);
  return upcall.call(indexed_linker, user.klass.mirror.get(), index, handle, name, type, arguments, box...);
}

}  // namespace

Signature load_signature(Thread& thread, Class& context, std::string_view descriptor) {
  Signature signature;
  for_each_parameter(descriptor, [&](Type /*type*/, std::string_view parameter) {
    signature.parameters.push_back(accessible_type(thread, context, parameter));
  });
  signature.result = accessible_type(thread, context, result_descriptor(descriptor));
  return signature;
}

Object* method_type(Thread& thread, Class& context, std::string_view descriptor) {
  Signature signature = load_signature(thread, context, descriptor);
  if (signature.result == nullptr) return nullptr;
  Upcall upcall(thread);
  Handle parameters = upcall.keep([&] { return new_class_array(thread, signature.parameters); });
  return upcall.call(jdk::method_handle_natives.find_method_handle_type, signature.result->mirror.get(), parameters);
}

Object* method_handle(Thread& thread, PoolUser user, int index) {
  const ConstantPool& pool = user.pool;
  int member_index = pool.handle_member(index);
  Class* named = resolve_handle_member(thread, user, index);
  if (named == nullptr) return nullptr;
  Upcall upcall(thread);
  Handle name = upcall.name(pool.member(member_index).name);
  Handle type = upcall.type(user.klass, pool.member(member_index).descriptor);
  auto kind = static_cast<int32_t>(pool.handle_kind(index));
  return upcall.call(jdk::method_handle_natives.link_method_handle_constant, user.klass.mirror.get(), kind,
                     named->mirror.get(), name, type);
}

Object* bootstrap_constant(Thread& thread, PoolUser user, int index) {
  return bootstrap(thread, jdk::method_handle_natives.link_dynamic_constant,
                   jdk::method_handle_natives.link_indexed_dynamic_constant, user, index);
}

Object* bootstrap_call_site(Thread& thread, PoolUser user, int index, Handle box) {
  return bootstrap(thread, jdk::method_handle_natives.link_call_site, jdk::method_handle_natives.link_indexed_call_site,
                   user, index, box);
}

Object* link_invoker(Thread& thread, Class& caller, const Method& declared, std::string_view descriptor, Handle box) {
  Upcall upcall(thread);
  Handle name = upcall.name(declared.name);
  Handle type = upcall.type(caller, descriptor);
  auto kind = static_cast<int32_t>(HandleKind::kInvokeVirtual);
  return upcall.call(jdk::method_handle_natives.link_method, caller.mirror.get(), kind, declared.holder->mirror.get(),
                     name, type, box);
}

}  // namespace demi
