// Reflection, where the library does it through method handles. Composing those takes it milliseconds at first, and the
// result is slow unless it is a constant. So the VM gives the library's accessors handles of its own, each of which is
// nothing but the way to a generated method. They have no type, and are reached only by invokeBasic: see
// link_polymorphic_call(). The accessors still check the arguments and word the errors, from the same exceptions.
#include <algorithm>

#include "runtime/base/concat.h"
#include "runtime/records/names.h"
#include "vm/bytecode/instruction.h"
#include "vm/invoke/class_writer.h"
#include "vm/invoke/invoke.h"
#include "vm/invoke/linkers.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"
#include "vm/objects/allocation.h"
#include "vm/objects/construct.h"
#include "vm/reflection/members.h"
#include "vm/upward.h"

namespace demi {
namespace {

// An accessor passes more than these in an array.
constexpr int kMostSeparateArguments = 3;

struct Kind {
  Type type;
  KnownMethod& field_accessor;
  // It unboxes and widens.
  KnownMethod* from_object;
};

constexpr Kind kKinds[] = {
    {Type::kBoolean, jdk::boolean_field_accessor.init, &jdk::value_conversions.to_boolean},
    {Type::kByte, jdk::byte_field_accessor.init, &jdk::value_conversions.to_byte},
    {Type::kChar, jdk::char_field_accessor.init, &jdk::value_conversions.to_char},
    {Type::kShort, jdk::short_field_accessor.init, &jdk::value_conversions.to_short},
    {Type::kInt, jdk::int_field_accessor.init, &jdk::value_conversions.to_int},
    {Type::kLong, jdk::long_field_accessor.init, &jdk::value_conversions.to_long},
    {Type::kFloat, jdk::float_field_accessor.init, &jdk::value_conversions.to_float},
    {Type::kDouble, jdk::double_field_accessor.init, &jdk::value_conversions.to_double},
    {Type::kRef, jdk::object_field_accessor.init, nullptr},
};

const Kind& kind_of(Type type) { return *std::ranges::find(kKinds, type, &Kind::type); }

std::string erased(Type type) {
  return type == Type::kRef ? std::string(jdk::kObjectDescriptor) : std::string(1, static_cast<char>(stack_type(type)));
}

// The method's first parameter is the handle.
class TargetWriter {
 public:
  explicit TargetWriter(Class& holder) : holder_(holder), out_(std::string(holder.name) + "$$Accessor") {}

  void write_call(const Method& method, Array* parameters) {
    if (method.is_constructor()) {
      out_.op(Opcode::kNew, &holder_);
      out_.op(Opcode::kDup);
    } else if (method.is_static()) {
      add_parameter(Type::kRef);
    } else {
      load_receiver();
    }
    bool is_spread = parameters->length > kMostSeparateArguments;
    int array = is_spread ? add_parameter(Type::kRef) : 0;
    for (int32_t index = 0; index < parameters->length; ++index) {
      load_argument(class_of_mirror(parameters->get(index)), [&] {
        out_.load(Type::kRef, is_spread ? array : add_parameter(Type::kRef));
        if (!is_spread) return;
        out_.push(index);
        out_.op(Opcode::kAaload);
      });
    }
    out_.call(&holder_, method);
    if (method.result_type == Type::kVoid) {
      if (!method.is_constructor()) out_.op(Opcode::kAconstNull);
    } else if (method.result_type != Type::kRef) {
      out_.box(method.result_type);
    }
    end(Type::kRef, method.argument_slots);
  }

  void write_getter(const Field& field) {
    if (!field.is_static()) load_receiver();
    out_.member(field.is_static() ? Opcode::kGetstatic : Opcode::kGetfield, &holder_, field.name, field.descriptor);
    end(field.type(), 0);
  }

  void write_setter(const Field& field, Class& type) {
    if (!field.is_static()) load_receiver();
    auto load = [&] { out_.load(type.type, add_parameter(type.type)); };
    type.is_primitive() ? load() : load_argument(type, load);
    out_.member(field.is_static() ? Opcode::kPutstatic : Opcode::kPutfield, &holder_, field.name, field.descriptor);
    end(Type::kVoid, 0);
  }

  Class* define(Thread& thread) { return out_.define_beside(thread, holder_); }

 private:
  // Returns its slot.
  int add_parameter(Type type) {
    parameters_ += erased(type);
    return std::exchange(slots_, slots_ + slot_count(type));
  }

  void load_receiver() {
    out_.load(Type::kRef, add_parameter(Type::kRef));
    out_.op(Opcode::kCheckcast, &holder_);
  }

  template <typename Load>
  void load_argument(Class& type, Load load) {
    load();
    if (type.is_primitive()) {
      out_.push(0);
      out_.call(*kind_of(type.type).from_object);
    } else if (!jdk::object.is(type)) {
      // Class.cast() words the failure.
      out_.op(Opcode::kDup);
      out_.op(Opcode::kInstanceof, &type);
      out_.skip_if(Opcode::kIfne, [&] {
        out_.op(Opcode::kLdcW, &type);
        out_.op(Opcode::kSwap);
        out_.call(jdk::klass.cast);
      });
      out_.op(Opcode::kCheckcast, &type);
    }
  }

  void end(Type result, int pushed_slots) {
    constexpr int kWorkingSlots = 4;
    out_.return_value(result);
    out_.end_method(kAccStatic, "access", concat({"(", parameters_, ")", erased(result)}),
                    pushed_slots + kWorkingSlots);
  }

  Class& holder_;
  ClassWriter out_;
  std::string parameters_{jdk::kObjectDescriptor};
  int slots_ = 1;
};

// These objects' classes need not be initialized, which is what takes the time.
Object* new_bare(Thread& thread, KnownClass& known) {
  return !thread.has_exception() && link_class(thread, known.get()) ? new_instance(thread, known.get()) : nullptr;
}

Object* new_target(Thread& thread, Method& method) {
  Handle member = new_handle(thread, new_bare(thread, jdk::member_name));
  Handle witness = new_handle(thread, thread.has_exception() ? nullptr : new_instance(thread, *method.holder));
  Handle form = new_handle(thread, new_bare(thread, jdk::lambda_form));
  Object* handle = new_bare(thread, jdk::direct_method_handle);
  if (handle == nullptr) return nullptr;
  name_method(member.get(), method);
  jdk::member_name.type.set(member.get(), witness.get());
  jdk::lambda_form.vmentry.set(form.get(), member.get());
  jdk::method_handle.form.set(handle, form.get());
  return handle;
}

// The generated class lives as long as the holder, which so keeps the handles: one for each method, then two for each
// field. The holder is initialized first.
template <typename Write>
Handle target_at(Thread& thread, Class& holder, size_t index, Write write) {
  Handle target = new_handle(thread, nullptr);
  if (thread.has_exception() || !initialize_class(thread, holder)) return target;
  Handle targets = new_handle(thread, jdk::klass.accessor_targets.get(holder.mirror));
  if (!targets) {
    auto count = static_cast<int32_t>(holder.methods.size() + 2 * holder.fields.size());
    targets.set(new_array(thread, array_class_of(jdk::object.get()), count));
    if (!targets) return target;
    jdk::klass.accessor_targets.set(holder.mirror, targets.get());
  }
  target.set(targets.array()->get(static_cast<int32_t>(index)));
  if (target) return target;
  TargetWriter writer(holder);
  write(writer);
  if (Class* klass = writer.define(thread)) target.set(new_target(thread, klass->methods[0]));
  targets.array()->set(static_cast<int32_t>(index), target.get());
  return target;
}

Handle call_target(Thread& thread, Handle executable, KnownField<Object*>& parameter_types) {
  Method& method = method_of_reflected(executable.get());
  return target_at(thread, *method.holder, &method - method.holder->methods.data(), [&](TargetWriter& writer) {
    writer.write_call(method, as_array(parameter_types.get(executable.get())));
  });
}

template <typename... Arguments>
Value ask(Thread& thread, KnownMethod& method, Arguments... arguments) {
  if (thread.has_exception() || method.holder().initialized(thread) == nullptr) return 0;
  Value answer = call_java(thread, method.get(), arguments...);
  return thread.has_exception() ? 0 : answer;
}

// The library takes it that method handles cannot be used before that class is initialized.
bool needs_native_accessor(Thread& thread, Handle executable) {
  return jdk::method_handle_natives.initialized(thread) != nullptr &&
         ask(thread, jdk::accessor_factory.use_native, executable).as_int != 0;
}

Object* new_method_accessor(Thread& thread, Handle method, bool is_caller_sensitive) {
  auto& row = jdk::method_accessor;
  if (needs_native_accessor(thread, method)) return ask(thread, row.make_native, method, is_caller_sensitive).as_ref;
  if (!is_caller_sensitive) {
    return construct(thread, row.init, method, call_target(thread, method, jdk::reflect_method.parameter_types), false);
  }
  // Here the library's own handles are needed, for it passes them on.
  Handle target = new_handle(thread, ask(thread, jdk::accessor_factory.find_adapter, method).as_ref);
  bool takes_caller = target.get() != nullptr;
  if (!takes_caller) target.set(ask(thread, jdk::accessor_factory.get_handle, method, true).as_ref);
  return construct(thread, row.init, method, target, takes_caller);
}

Object* new_constructor_accessor(Thread& thread, Handle constructor) {
  auto& row = jdk::constructor_accessor;
  if (needs_native_accessor(thread, constructor)) return ask(thread, row.make_native, constructor).as_ref;
  return construct(thread, row.init, constructor,
                   call_target(thread, constructor, jdk::reflect_constructor.parameter_types));
}

Object* new_field_accessor(Thread& thread, Handle reflected, bool is_read_only) {
  Field& field = field_of_reflected(reflected.get());
  Class& holder = *field.holder;
  Class& type = class_of_mirror(jdk::reflect_field.type.get(reflected.get()));
  size_t index = holder.methods.size() + 2 * (&field - holder.fields.data());
  Handle getter = target_at(thread, holder, index, [&](TargetWriter& writer) { writer.write_getter(field); });
  Handle setter = is_read_only ? new_handle(thread, nullptr)
                               : target_at(thread, holder, index + 1,
                                           [&](TargetWriter& writer) { writer.write_setter(field, type); });
  return construct(thread, kind_of(type.type).field_accessor, reflected, getter, setter, is_read_only,
                   field.is_static());
}

constexpr BuiltinMethod kMethods[] = {
    builtin<new_method_accessor>("newMethodAccessor"),
    builtin<new_constructor_accessor>("newConstructorAccessor"),
    builtin<new_field_accessor>("newFieldAccessor"),
};
const BuiltinTable kTable(jdk::accessor_factory, kMethods);

}  // namespace

bool is_accessor(const Class& klass) {
  return klass.loader->is_boot() &&
         std::ranges::any_of(jdk::kAccessorPrefixes, [&](auto start) { return klass.name.starts_with(start); });
}

}  // namespace demi
