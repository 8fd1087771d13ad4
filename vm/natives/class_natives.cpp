// The natives of java.lang.Class that its record answers, and those of Reflection that ask about classes.
#include <algorithm>

#include "runtime/records/attributes.h"
#include "runtime/records/names.h"
#include "vm/classfile/descriptors.h"
#include "vm/classfile/parser.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/linker/access.h"
#include "vm/linker/errors.h"
#include "vm/linker/finding.h"
#include "vm/linker/resolution.h"
#include "vm/loader/loader.h"
#include "vm/loader/mirror.h"
#include "vm/objects/allocation.h"
#include "vm/objects/arrays.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

Class* for_name(Thread& thread, Object* java_name, bool initialize, Object* java_loader, Class* caller) {
  if (java_name == nullptr) return throw_null_pointer(thread);
  std::string given = to_modified_utf8(java_name);
  if (given.find('/') != std::string::npos) return throw_new(thread, jdk::class_not_found_exception, given);
  std::string name = slashed(given);
  if (!is_class_or_array_name(name)) return throw_new(thread, jdk::class_not_found_exception, name);
  Loader& loader = Loader::of(java_loader);
  Class* klass = find_class(thread, loader, name);
  if (klass == nullptr || (caller != nullptr && !check_package_access(thread, loader, *klass, *caller))) return nullptr;
  return !initialize || initialize_class(thread, *klass) ? klass : nullptr;
}

bool is_instance(Class& klass, Object* object) { return object != nullptr && object->is_instance_of(klass); }

bool is_assignable_from(Thread& thread, Class& klass, Class* other) {
  if (other == nullptr) throw_null_pointer(thread);
  return other != nullptr && other->is_subtype_of(klass);
}

bool is_interface(Class& klass) { return klass.is_interface(); }
bool is_array(Class& klass) { return klass.is_array(); }
bool is_primitive(Class& klass) { return klass.is_primitive(); }
bool is_hidden(Class& klass) { return klass.is_hidden; }
bool is_record(Class& klass) { return find_attribute(klass, "Record").data() != nullptr; }
Class* superclass(Class& klass) { return klass.is_interface() ? nullptr : klass.super; }
Array* interfaces(Thread& thread, Class& klass) { return new_class_array(thread, klass.interfaces); }

Object* initialize_name(Thread& thread, Class& klass) {
  Object* name = intern(thread, klass.java_name());
  jdk::klass.name.set(klass.mirror, name);
  return name;
}

Object* signers(Thread& thread, Class& klass) {
  if (jdk::klass.signers.get(klass.mirror) == nullptr) return nullptr;
  Handle kept = new_handle(thread, jdk::klass.signers.get(klass.mirror));
  return new_filled_array(thread, *kept->klass->component, kept.array()->length,
                          [&](int i) { return kept.array()->get(i); });
}

void set_signers(Class& klass, Object* array) {
  if (klass.pool != nullptr) jdk::klass.signers.set(klass.mirror, array);
}

Object* protection_domain(Object* mirror) { return jdk::klass.protection_domain.get(mirror); }

Class* primitive_named(Thread& thread, Object* java_name) {
  std::string name = to_utf8(java_name);
  for (char letter : kPrimitiveLetters) {
    if (keyword_of(type_of_letter(letter)) == name) return &primitive_class(type_of_letter(letter));
  }
  return throw_new(thread, jdk::class_not_found_exception, name);
}

Object* generic_signature(Thread& thread, Class& klass) {
  Bytes signature = find_attribute(klass, "Signature");
  return signature.empty() ? nullptr : new_string(thread, klass.pool->utf8(read_u2(signature.data())));
}

Array* annotations(Thread& thread, Class& klass) {
  return new_byte_array(thread, find_attribute(klass, "RuntimeVisibleAnnotations"));
}
Array* type_annotations(Thread& thread, Class& klass) {
  return new_byte_array(thread, find_attribute(klass, "RuntimeVisibleTypeAnnotations"));
}

// It passes over those that cannot be loaded, and fails only if the VM does.
bool resolve_listed(Thread& thread, Class& klass, IndexList list, std::vector<Class*>& classes) {
  for (int i = 0; i < list.size(); ++i) {
    Class* listed = resolve_class(thread, klass, list[i]);
    if (pending_is(thread, jdk::virtual_machine_error)) return false;
    take_exception(thread);
    if (listed != nullptr && !listed->is_array()) classes.push_back(listed);
  }
  return true;
}

Array* nest_members(Thread& thread, Class& klass) {
  Class* host = nest_host(thread, klass);
  std::vector<Class*> members{host};
  if (host == nullptr) return nullptr;
  if (!resolve_listed(thread, *host, IndexList(find_attribute(*host, "NestMembers").data()), members)) return nullptr;
  std::erase_if(members, [&](Class* member) { return !thread.has_exception() && nest_host(thread, *member) != host; });
  return thread.has_exception() ? nullptr : new_class_array(thread, members);
}

Array* permitted_subclasses(Thread& thread, Class& klass) {
  const uint8_t* attribute = find_attribute(klass, "PermittedSubclasses").data();
  std::vector<Class*> permitted;
  if (attribute == nullptr || !resolve_listed(thread, klass, IndexList(attribute), permitted)) return nullptr;
  return new_class_array(thread, permitted);
}

int32_t access_flags(Class& klass) { return klass.access; }

int32_t file_version(Class& klass) {
  if (klass.pool == nullptr) return library_release.class_file_version();
  return read_u2(klass.pool->file() + kMinorVersionOffset) << 16 | klass.major_version;
}

bool are_nest_mates(Thread& thread, Class& first, Class& second) {
  Class* host = nest_host(thread, first);
  return host != nullptr && host == nest_host(thread, second);
}

constexpr BuiltinMethod kClassMethods[] = {
    builtin<do_nothing>("registerNatives"),
    builtin<for_name>("forName0"),
    builtin<is_instance>("isInstance"),
    builtin<is_assignable_from>("isAssignableFrom"),
    builtin<is_interface>("isInterface"),
    builtin<is_array>("isArray"),
    builtin<is_primitive>("isPrimitive"),
    builtin<is_hidden>("isHidden"),
    builtin<is_record>("isRecord0"),
    builtin<superclass>("getSuperclass"),
    builtin<interfaces>("getInterfaces0"),
    builtin<initialize_name>("initClassName"),
    builtin<signers>("getSigners").native_in(until(21)),
    builtin<set_signers>("setSigners").native_in(until(21)),
    builtin<protection_domain>("getProtectionDomain0").in(until(21)),
    builtin<file_version>("getClassFileVersion0").in(since(21)),
    builtin<access_flags>("getClassAccessFlagsRaw0").in(since(21)),
    builtin<primitive_named>("getPrimitiveClass"),
    builtin<generic_signature>("getGenericSignature0"),
    builtin<annotations>("getRawAnnotations"),
    builtin<type_annotations>("getRawTypeAnnotations"),
    builtin<nest_host>("getNestHost0"),
    builtin<nest_members>("getNestMembers0"),
    builtin<permitted_subclasses>("getPermittedSubclasses0"),
};
const BuiltinTable kClassTable(jdk::klass, kClassMethods);

constexpr BuiltinMethod kReflectionMethods[] = {
    builtin<access_flags>("getClassAccessFlags"),
    builtin<are_nest_mates>("areNestMates"),
};
const BuiltinTable kReflectionTable(jdk::reflection, kReflectionMethods);

}  // namespace
}  // namespace demi
