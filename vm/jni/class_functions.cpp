// JNI: classes, the IDs of their members, and registered natives.
#include <span>
#include <string>

#include "runtime/records/names.h"
#include "runtime/threads/stack_walker.h"
#include "vm/jni/functions.h"
#include "vm/jni/native_call.h"
#include "vm/library/jdk.h"
#include "vm/linker/defining.h"
#include "vm/linker/finding.h"
#include "vm/linker/lookup.h"
#include "vm/loader/loader.h"
#include "vm/loader/mirror.h"
#include "vm/objects/exceptions.h"
#include "vm/reflection/members.h"
#include "vm/upward.h"

namespace demi {
namespace {

// That of the native method; in JNI_OnLoad, that of the class that loads the library; with no frames, the system's.
Loader* context_loader(Thread& thread) {
  StackWalker frame(thread);
  if (!frame.next()) return &application_loader();
  Class& holder = *frame.method().holder;
  if (!jdk::native_libraries.is(holder)) return holder.loader;
  Value mirror = call_java(thread, jdk::native_libraries.get_from_class.get());
  return thread.has_exception() ? nullptr : class_of_mirror(mirror.as_ref).loader;
}

Class* find_named_class(Thread& thread, const char* name) {
  if (name == nullptr) return throw_new(thread, jdk::no_class_def_found_error, "No class name given");
  std::string_view wanted = name;
  if (wanted.starts_with('L') && wanted.ends_with(';')) wanted = class_name_of(wanted);
  Loader* loader = context_loader(thread);
  Class* klass = loader != nullptr ? load_class(thread, *loader, wanted) : nullptr;
  return klass != nullptr && initialize_class(thread, *klass) ? klass : nullptr;
}

Class* define(Thread& thread, const char* name, Object* loader, const jbyte* bytes, jsize length) {
  Definition definition{{reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(length)}};
  if (name != nullptr) definition.name = name;
  return define_class(thread, Loader::of(loader), definition);
}

Class* superclass(Thread& /*thread*/, Class& klass) { return klass.is_interface() ? nullptr : klass.super; }
Class* class_of_object(Thread& /*thread*/, Object* object) { return object->klass; }
Object* module_of(Thread& thread, Object* mirror) {
  return mirror != nullptr ? jdk::klass.module.get(mirror) : throw_null_pointer(thread);
}
bool is_assignable(Thread& /*thread*/, Class& from, Class& to) { return from.is_subtype_of(to); }
bool is_instance(Thread& /*thread*/, Object* object, Class& klass) {
  return object == nullptr || object->is_instance_of(klass);
}

template <bool is_static>
Method* method_id(Thread& thread, Class& klass, const char* name, const char* descriptor) {
  if (!initialize_class(thread, klass)) return nullptr;
  Method* method = *name == '<' ? klass.declared_method(name, descriptor) : lookup_method(klass, name, descriptor);
  if (method != nullptr && method->is_static() == is_static) return method;
  return throw_new(thread, jdk::no_such_method_error, name);
}

template <bool is_static>
Field* field_id(Thread& thread, Class& klass, const char* name, const char* descriptor) {
  if (!initialize_class(thread, klass)) return nullptr;
  // A field of the other kind does not hide an inherited one.
  for (Class* searched = &klass; searched != nullptr; searched = searched->super) {
    Field* field = lookup_field(*searched, name, descriptor);
    if (field != nullptr && field->is_static() == is_static) return field;
  }
  return throw_new(thread, jdk::no_such_field_error, name);
}

template <auto member_of>
auto* id_of_reflected(Thread& thread, Object* reflected) {
  auto& member = member_of(reflected);
  return initialize_class(thread, *member.holder) ? &member : nullptr;
}

Object* to_reflected_method(Thread& thread, jclass /*klass*/, Method& method, jboolean /*is_static*/) {
  return reflect_method(thread, method);
}
Object* to_reflected_field(Thread& thread, jclass /*klass*/, Field& field, jboolean /*is_static*/) {
  return reflect_field(thread, field);
}

jint register_natives(Thread& thread, Class& klass, const JNINativeMethod* natives, jint count) {
  for (const JNINativeMethod& native : std::span(natives, count)) {
    Method* method = lookup_method(klass, native.name, native.signature);
    if (method == nullptr || !method->is_native()) {
      throw_new(thread, jdk::no_such_method_error,
                "Method '" + dotted(klass.name) + "." + native.name + native.signature + "' " +
                    (method == nullptr ? "name or signature does not match" : "is not declared as native"));
      return JNI_ERR;
    }
    bind_native(*method, native.fnPtr);
  }
  return JNI_OK;
}

jint unregister_natives(Thread& /*thread*/, Class& klass) {
  for (Method& method : klass.methods) {
    if (method.is_native()) bind_native(method, nullptr);
  }
  return JNI_OK;
}

}  // namespace

void add_class_functions(JniTable& table) {
  table.FindClass = Jni<find_named_class>::entry;
  table.DefineClass = Jni<define>::entry;
  table.GetSuperclass = Jni<superclass>::entry;
  table.GetObjectClass = Jni<class_of_object>::entry;
  table.GetModule = Jni<module_of>::entry;
  table.IsAssignableFrom = Jni<is_assignable>::entry;
  table.IsInstanceOf = Jni<is_instance>::entry;
  table.GetMethodID = Jni<method_id<false>>::entry;
  table.GetStaticMethodID = Jni<method_id<true>>::entry;
  table.GetFieldID = Jni<field_id<false>>::entry;
  table.GetStaticFieldID = Jni<field_id<true>>::entry;
  table.FromReflectedMethod = Jni<id_of_reflected<method_of_reflected>>::entry;
  table.FromReflectedField = Jni<id_of_reflected<field_of_reflected>>::entry;
  table.ToReflectedMethod = Jni<to_reflected_method>::entry;
  table.ToReflectedField = Jni<to_reflected_field>::entry;
  table.RegisterNatives = Jni<register_natives>::entry;
  table.UnregisterNatives = Jni<unregister_natives>::entry;
}

}  // namespace demi
