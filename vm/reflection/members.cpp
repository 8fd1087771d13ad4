// The objects of java.lang.reflect, made from the records and the attributes of class files.
#include "vm/reflection/members.h"

#include <vector>

#include "runtime/records/attributes.h"
#include "runtime/records/names.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/linker/finding.h"
#include "vm/linker/resolution.h"
#include "vm/objects/allocation.h"
#include "vm/objects/arrays.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

using RefField = KnownField<Object*>;

constexpr uint16_t kFieldModifiers = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal | kAccVolatile |
                                     kAccTransient | kAccEnum | kAccSynthetic;
constexpr uint16_t kMethodModifiers = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal |
                                      kAccSynchronized | kAccBridge | kAccVarargs | kAccNative | kAccAbstract |
                                      kAccStrict | kAccSynthetic;
constexpr std::string_view kAnnotations = "RuntimeVisibleAnnotations";
constexpr std::string_view kTypeAnnotations = "RuntimeVisibleTypeAnnotations";

Object* type_mirror(Thread& thread, Class& context, std::string_view descriptor) {
  Class* klass = load_type(thread, context, descriptor);
  return klass != nullptr ? klass->mirror.get() : nullptr;
}

// Fills in a new object that describes `member`. Once a step has thrown, the rest do nothing. The classes of
// java.lang.reflect give the same names to the fields that they have in common.
template <typename Layout>
class Builder {
 public:
  Builder(Thread& thread, Layout& layout, const Member& member)
      : thread_(thread),
        layout_(layout),
        member_(member),
        scope_(thread),
        object_(scope_.keep(instantiate(thread, layout.get()))) {}

  template <typename Make>
  Builder& set(RefField& field, Make make) {
    Object* value = thread_.has_exception() ? nullptr : make();
    if (value != nullptr) field.set(object_.get(), value);
    return *this;
  }
  template <typename T>
  Builder& number(KnownField<T>& field, std::type_identity_t<T> value) {
    if (object_) field.set(object_.get(), value);
    return *this;
  }
  Builder& name() {
    return set(layout_.name, [&] { return intern(thread_, member_.name); });
  }
  Builder& type(RefField& field, std::string_view descriptor) {
    return set(field, [&] { return type_mirror(thread_, *member_.holder, descriptor); });
  }
  Builder& attribute(RefField& field, std::string_view attribute_name) {
    return set(field, [&] { return new_byte_array(thread_, find_attribute(member_, attribute_name)); });
  }
  // The declaring class, the generic signature and the annotations.
  Builder& declaration() {
    set(layout_.clazz, [&] { return member_.holder->mirror.get(); });
    Bytes signature = find_attribute(member_, "Signature");
    if (!signature.empty()) {
      set(layout_.signature,
          [&] { return new_string(thread_, member_.holder->pool->utf8(read_u2(signature.data()))); });
    }
    return attribute(layout_.annotations, kAnnotations);
  }
  Layout& layout() const { return layout_; }
  Object* finish() { return thread_.has_exception() ? nullptr : object_.get(); }

 private:
  Thread& thread_;
  Layout& layout_;
  const Member& member_;
  HandleScope scope_;
  Handle object_;
};

Array* parameter_types(Thread& thread, const Method& method) {
  std::vector<std::string_view> descriptors;
  for_each_parameter(method.descriptor, [&](Type, std::string_view descriptor) { descriptors.push_back(descriptor); });
  return new_filled_array(thread, jdk::klass.get(), descriptors.size(),
                          [&](int i) { return type_mirror(thread, *method.holder, descriptors[i]); });
}

Array* exception_types(Thread& thread, const Method& method) {
  IndexList indexes(find_attribute(method, "Exceptions").data());
  return new_filled_array(thread, jdk::klass.get(), indexes.size(), [&](int i) -> Object* {
    Class* klass = load_class(thread, *method.holder, method.holder->pool->text(indexes[i]));
    return klass != nullptr ? klass->mirror.get() : nullptr;
  });
}

template <typename Layout>
Builder<Layout>& describe_executable(Thread& thread, Builder<Layout>& builder, const Method& method) {
  Layout& layout = builder.layout();
  return builder.declaration()
      .number(layout.slot, static_cast<int32_t>(&method - method.holder->methods.data()))
      .number(layout.modifiers, method.access & kMethodModifiers)
      .set(layout.parameter_types, [&] { return parameter_types(thread, method); })
      .set(layout.exception_types, [&] { return exception_types(thread, method); })
      .attribute(layout.parameter_annotations, "RuntimeVisibleParameterAnnotations");
}

template <typename Record, typename Test>
Array* reflect_all(Thread& thread, Class& klass, std::span<Record> all, KnownClass& layout, bool only_public,
                   Object* (*reflect)(Thread&, Record&), Test is_shown) {
  if (!link_class(thread, klass)) return nullptr;
  std::vector<Record*> shown;
  for (Record& member : all) {
    if (is_shown(member) && (member.is_public() || !only_public)) shown.push_back(&member);
  }
  return new_filled_array(thread, layout.get(), shown.size(), [&](int i) { return reflect(thread, *shown[i]); });
}

Array* declared_fields(Thread& thread, Class& klass, bool only_public) {
  return reflect_all(thread, klass, klass.fields, jdk::reflect_field, only_public, reflect_field,
                     [](const Field& field) { return !field.has(kInjected); });
}

Array* declared_methods(Thread& thread, Class& klass, bool only_public) {
  return reflect_all(thread, klass, klass.methods, jdk::reflect_method, only_public, reflect_method,
                     [](const Method& method) { return !method.name.starts_with('<') && !method.has(kInjected); });
}

Array* declared_constructors(Thread& thread, Class& klass, bool only_public) {
  return reflect_all(thread, klass, klass.methods, jdk::reflect_constructor, only_public, reflect_method,
                     [](const Method& method) { return method.is_constructor(); });
}

// JVMS 4.7.30. A component is laid out like a field without access flags.
Array* record_components(Thread& thread, Class& klass) {
  Bytes record = find_attribute(klass, "Record");
  if (record.empty()) return nullptr;
  const ConstantPool& pool = *klass.pool;
  const uint8_t* next = record.data() + 2;
  return new_filled_array(thread, jdk::record_component.get(), read_u2(record.data()), [&](int) {
    Member component{&klass, pool.utf8(read_u2(next)), pool.utf8(read_u2(next + 2)), next + 4};
    next = for_each_attribute(pool, component.attributes, [](std::string_view, Bytes) {});
    Method* accessor = klass.declared_method(component.name, std::string("()").append(component.descriptor));
    return Builder(thread, jdk::record_component, component)
        .declaration()
        .name()
        .type(jdk::record_component.type, component.descriptor)
        .attribute(jdk::record_component.type_annotations, kTypeAnnotations)
        .set(jdk::record_component.accessor,
             [&] { return accessor != nullptr ? reflect_method(thread, *accessor) : nullptr; })
        .finish();
  });
}

// JVMS 4.7.24. The format check leaves the names to be checked here.
Array* method_parameters(Thread& thread, Handle executable) {
  const Method& method = method_of_reflected(executable.get());
  Bytes table = find_attribute(method, "MethodParameters");
  if (table.empty()) return nullptr;
  const ConstantPool& pool = *method.holder->pool;
  return new_filled_array(thread, jdk::reflect_parameter.get(), (table.size() - 1) / 4, [&](int i) -> Object* {
    const uint8_t* entry = &table[1 + 4 * static_cast<size_t>(i)];
    int name = read_u2(entry);
    if (name != 0 && pool.tag(name) != Tag::kUtf8) {
      return throw_new(thread, jdk::illegal_argument_exception, "Wrong type at constant pool index");
    }
    return Builder(thread, jdk::reflect_parameter, method)
        .set(jdk::reflect_parameter.name, [&] { return name != 0 ? new_string(thread, pool.utf8(name)) : nullptr; })
        .set(jdk::reflect_parameter.executable, [&] { return executable.get(); })
        .number(jdk::reflect_parameter.modifiers, read_u2(entry + 2))
        .number(jdk::reflect_parameter.index, i)
        .finish();
  });
}

template <auto member_of>
Array* type_annotations(Thread& thread, Object* reflected) {
  return new_byte_array(thread, find_attribute(member_of(reflected), kTypeAnnotations));
}

constexpr BuiltinMethod kClassMethods[] = {
    builtin<declared_fields>("getDeclaredFields0"),
    builtin<declared_methods>("getDeclaredMethods0"),
    builtin<declared_constructors>("getDeclaredConstructors0"),
    builtin<record_components>("getRecordComponents0"),
};
const BuiltinTable kClass(jdk::klass, kClassMethods);

constexpr BuiltinMethod kExecutableMethods[] = {
    builtin<method_parameters>("getParameters0"),
    builtin<type_annotations<method_of_reflected>>("getTypeAnnotationBytes0"),
};
const BuiltinTable kExecutable(jdk::reflect_executable, kExecutableMethods);

constexpr BuiltinMethod kFieldMethods[] = {builtin<type_annotations<field_of_reflected>>("getTypeAnnotationBytes0")};
const BuiltinTable kField(jdk::reflect_field, kFieldMethods);

}  // namespace

Object* reflect_method(Thread& thread, Method& method) {
  if (method.is_constructor()) {
    Builder builder(thread, jdk::reflect_constructor, method);
    return describe_executable(thread, builder, method).finish();
  }
  Builder builder(thread, jdk::reflect_method, method);
  return describe_executable(thread, builder, method)
      .name()
      .type(jdk::reflect_method.return_type, result_descriptor(method.descriptor))
      .attribute(jdk::reflect_method.annotation_default, "AnnotationDefault")
      .finish();
}

Object* reflect_field(Thread& thread, Field& field) {
  return Builder(thread, jdk::reflect_field, field)
      .declaration()
      .name()
      .type(jdk::reflect_field.type, field.descriptor)
      .number(jdk::reflect_field.slot, static_cast<int32_t>(&field - field.holder->fields.data()))
      .number(jdk::reflect_field.modifiers, field.access & kFieldModifiers)
      .number(jdk::reflect_field.trusted_final, field.has(kTrustedFinal))
      .finish();
}

Method& method_of_reflected(Object* executable) {
  auto find = [&](auto& layout) -> Method& {
    return class_of_mirror(layout.clazz.get(executable)).methods[layout.slot.get(executable)];
  };
  return jdk::reflect_method.is(*executable->klass) ? find(jdk::reflect_method) : find(jdk::reflect_constructor);
}

Field& field_of_reflected(Object* field) {
  return class_of_mirror(jdk::reflect_field.clazz.get(field)).fields[jdk::reflect_field.slot.get(field)];
}

}  // namespace demi
