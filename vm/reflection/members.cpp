// The objects of java.lang.reflect, made from the records and the attributes of class files.
#include "vm/reflection/members.h"

#include <vector>

#include "runtime/records/attributes.h"
#include "runtime/records/names.h"
#include "vm/library/builtins.h"
#include "vm/library/known.h"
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

// The classes of java.lang.reflect give the same names to the fields that they have in common.
struct Layout {
  explicit constexpr Layout(std::string_view class_name) : klass(class_name) {}
  KnownClass klass;
  RefField holder{klass, "clazz"};
  KnownField<int32_t> slot{klass, "slot"};
  KnownField<int32_t> modifiers{klass, "modifiers"};
  RefField name{klass, "name"};
  RefField type{klass, "type"};
  RefField signature{klass, "signature"};
  RefField annotations{klass, "annotations"};
  RefField parameter_types{klass, "parameterTypes"};
  RefField exception_types{klass, "exceptionTypes"};
  RefField parameter_annotations{klass, "parameterAnnotations"};
};

constinit Layout fields{"java/lang/reflect/Field"};
constinit Layout methods{"java/lang/reflect/Method"};
constinit Layout constructors{"java/lang/reflect/Constructor"};
constinit Layout parameters{"java/lang/reflect/Parameter"};
constinit Layout components{"java/lang/reflect/RecordComponent"};
constinit KnownField<bool> field_is_trusted{fields.klass, "trustedFinal"};
constinit RefField method_result{methods.klass, "returnType"};
constinit RefField method_default{methods.klass, "annotationDefault"};
constinit RefField parameter_executable{parameters.klass, "executable"};
constinit KnownField<int32_t> parameter_index{parameters.klass, "index"};
constinit RefField component_accessor{components.klass, "accessor"};
constinit RefField component_type_annotations{components.klass, "typeAnnotations"};

Object* type_mirror(Thread& thread, Class& context, std::string_view descriptor) {
  Class* klass = load_type(thread, context, descriptor);
  return klass != nullptr ? klass->mirror.get() : nullptr;
}

// Fills in a new object that describes `member`. Once a step has thrown, the rest do nothing.
class Builder {
 public:
  Builder(Thread& thread, Layout& layout, const Member& member)
      : thread_(thread),
        layout_(layout),
        member_(member),
        scope_(thread),
        object_(scope_.keep(instantiate(thread, layout.klass.get()))) {}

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
    set(layout_.holder, [&] { return member_.holder->mirror.get(); });
    Bytes signature = find_attribute(member_, "Signature");
    if (!signature.empty()) {
      set(layout_.signature,
          [&] { return new_string(thread_, member_.holder->pool->utf8(read_u2(signature.data()))); });
    }
    return attribute(layout_.annotations, kAnnotations);
  }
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
  return new_filled_array(thread, class_class.get(), descriptors.size(),
                          [&](int i) { return type_mirror(thread, *method.holder, descriptors[i]); });
}

Array* exception_types(Thread& thread, const Method& method) {
  IndexList indexes(find_attribute(method, "Exceptions").data());
  return new_filled_array(thread, class_class.get(), indexes.size(), [&](int i) -> Object* {
    Class* klass = load_class(thread, *method.holder, method.holder->pool->text(indexes[i]));
    return klass != nullptr ? klass->mirror.get() : nullptr;
  });
}

template <typename Record, typename Test>
Array* reflect_all(Thread& thread, Class& klass, std::span<Record> all, Layout& layout, bool only_public,
                   Object* (*reflect)(Thread&, Record&), Test is_shown) {
  if (!link_class(thread, klass)) return nullptr;
  std::vector<Record*> shown;
  for (Record& member : all) {
    if (is_shown(member) && (member.is_public() || !only_public)) shown.push_back(&member);
  }
  return new_filled_array(thread, layout.klass.get(), shown.size(), [&](int i) { return reflect(thread, *shown[i]); });
}

Array* declared_fields(Thread& thread, Class& klass, bool only_public) {
  return reflect_all(thread, klass, klass.fields, fields, only_public, reflect_field,
                     [](const Field& field) { return !field.has(kInjected); });
}

Array* declared_methods(Thread& thread, Class& klass, bool only_public) {
  return reflect_all(thread, klass, klass.methods, methods, only_public, reflect_method,
                     [](const Method& method) { return !method.name.starts_with('<') && !method.has(kInjected); });
}

Array* declared_constructors(Thread& thread, Class& klass, bool only_public) {
  return reflect_all(thread, klass, klass.methods, constructors, only_public, reflect_method,
                     [](const Method& method) { return method.is_constructor(); });
}

// JVMS 4.7.30. A component is laid out like a field without access flags.
Array* record_components(Thread& thread, Class& klass) {
  Bytes record = find_attribute(klass, "Record");
  if (record.empty()) return nullptr;
  const ConstantPool& pool = *klass.pool;
  const uint8_t* next = record.data() + 2;
  return new_filled_array(thread, components.klass.get(), read_u2(record.data()), [&](int) {
    Member component{&klass, pool.utf8(read_u2(next)), pool.utf8(read_u2(next + 2)), next + 4};
    next = for_each_attribute(pool, component.attributes, [](std::string_view, Bytes) {});
    Method* accessor = klass.declared_method(component.name, std::string("()").append(component.descriptor));
    return Builder(thread, components, component)
        .declaration()
        .name()
        .type(components.type, component.descriptor)
        .attribute(component_type_annotations, kTypeAnnotations)
        .set(component_accessor, [&] { return accessor != nullptr ? reflect_method(thread, *accessor) : nullptr; })
        .finish();
  });
}

// JVMS 4.7.24. The format check leaves the names to be checked here.
Array* method_parameters(Thread& thread, Handle executable) {
  const Method& method = method_of_reflected(executable.get());
  Bytes table = find_attribute(method, "MethodParameters");
  if (table.empty()) return nullptr;
  const ConstantPool& pool = *method.holder->pool;
  return new_filled_array(thread, parameters.klass.get(), (table.size() - 1) / 4, [&](int i) -> Object* {
    const uint8_t* entry = &table[1 + 4 * static_cast<size_t>(i)];
    int name = read_u2(entry);
    if (name != 0 && pool.tag(name) != Tag::kUtf8) {
      return throw_new(thread, "java/lang/IllegalArgumentException", "Wrong type at constant pool index");
    }
    return Builder(thread, parameters, method)
        .set(parameters.name, [&] { return name != 0 ? new_string(thread, pool.utf8(name)) : nullptr; })
        .set(parameter_executable, [&] { return executable.get(); })
        .number(parameters.modifiers, read_u2(entry + 2))
        .number(parameter_index, i)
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
const BuiltinTable kClass("java/lang/Class", kClassMethods);

constexpr BuiltinMethod kExecutableMethods[] = {
    builtin<method_parameters>("getParameters0"),
    builtin<type_annotations<method_of_reflected>>("getTypeAnnotationBytes0"),
};
const BuiltinTable kExecutable("java/lang/reflect/Executable", kExecutableMethods);

constexpr BuiltinMethod kFieldMethods[] = {builtin<type_annotations<field_of_reflected>>("getTypeAnnotationBytes0")};
const BuiltinTable kField("java/lang/reflect/Field", kFieldMethods);

}  // namespace

Object* reflect_method(Thread& thread, Method& method) {
  Layout& layout = method.is_constructor() ? constructors : methods;
  Builder builder(thread, layout, method);
  builder.declaration()
      .number(layout.slot, static_cast<int32_t>(&method - method.holder->methods.data()))
      .number(layout.modifiers, method.access & kMethodModifiers)
      .set(layout.parameter_types, [&] { return parameter_types(thread, method); })
      .set(layout.exception_types, [&] { return exception_types(thread, method); })
      .attribute(layout.parameter_annotations, "RuntimeVisibleParameterAnnotations");
  if (!method.is_constructor()) {
    builder.name()
        .type(method_result, result_descriptor(method.descriptor))
        .attribute(method_default, "AnnotationDefault");
  }
  return builder.finish();
}

Object* reflect_field(Thread& thread, Field& field) {
  return Builder(thread, fields, field)
      .declaration()
      .name()
      .type(fields.type, field.descriptor)
      .number(fields.slot, static_cast<int32_t>(&field - field.holder->fields.data()))
      .number(fields.modifiers, field.access & kFieldModifiers)
      .number(field_is_trusted, field.has(kTrustedFinal))
      .finish();
}

Method& method_of_reflected(Object* executable) {
  Layout& layout = executable->klass == &methods.klass.get() ? methods : constructors;
  return class_of_mirror(layout.holder.get(executable)).methods[layout.slot.get(executable)];
}

Field& field_of_reflected(Object* field) {
  return class_of_mirror(fields.holder.get(field)).fields[fields.slot.get(field)];
}

}  // namespace demi
