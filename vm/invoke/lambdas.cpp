// Lambdas and method references. The class has a field for each captured value, a static method that makes an instance,
// and a method for the interface that converts its arguments and calls the implementation.
#include <algorithm>
#include <atomic>
#include <optional>

#include "runtime/base/concat.h"
#include "runtime/records/names.h"
#include "vm/bytecode/instruction.h"
#include "vm/invoke/shortcuts.h"
#include "vm/invoke/upcalls.h"
#include "vm/library/jdk.h"
#include "vm/linker/lookup.h"
#include "vm/linker/resolution.h"
#include "vm/loader/loader.h"
#include "vm/objects/allocation.h"
#include "vm/objects/boxing.h"

namespace demi {
namespace {

// The static arguments, and the flags of altMetafactory.
enum Argument : uint8_t { kDeclaredType, kImplementation, kDynamicType, kFlags };
constexpr uint32_t kSerializable = 1;
constexpr uint32_t kHasMarkers = 2;
constexpr uint32_t kHasBridges = 4;

std::string lambda_number() {
  static std::atomic<int> count = 0;
  return library_release.numbers_lambdas ? "$" + std::to_string(++count) : "";
}

Type boxed_type(const Class& klass) {
  const jdk::Box* box = jdk::box_of(klass);
  return box != nullptr ? box->type : Type::kVoid;
}

bool is_assignable(const Class& from, const Class& to) {
  return &from == &to || (!from.is_primitive() && !to.is_primitive() && from.is_subtype_of(to));
}

std::string field_name(size_t index) { return "arg$" + std::to_string(index + 1); }

// Each step is false if the site is for the library.
class LambdaWriter {
 public:
  LambdaWriter(Thread& thread, const DynamicSite& site, const LambdaShape& shape)
      : thread_(thread), site_(site), shape_(shape), out_(concat({site.host.name, "$$Lambda"}), lambda_number()) {}

  Shortcut link() {
    if (site_.name.starts_with('<')) return {};
    if (!load(site_.descriptor, factory_) || !load(site_.pool.text(shape_.dynamic_type), dynamic_)) return {};
    if (!find_implementation() || !add_interface(factory_.result) || !captures_fit()) return {};
    write_factory();
    for (int type : shape_.types) {
      if (!write_forwarder(site_.pool.text(type))) return {};
    }
    for (int marker : shape_.markers) {
      if (!add_interface(resolve_class(thread_, site_.user(), marker))) return {};
    }
    if (shape_.is_serializable && !write_serialization()) return {};
    bool is_serializable_by_accident =
        !shape_.is_serializable && std::ranges::any_of(interfaces_, extends_serializable);
    Class* klass = is_serializable_by_accident ? nullptr : out_.define(thread_, site_.host);
    if (klass == nullptr) return {};
    Method& factory = klass->methods[0];
    factory.traits |= kInjected;
    if (!factory_.parameters.empty()) return {&factory};
    Object* instance = new_instance(thread_, *klass);
    return {instance != nullptr ? &factory : nullptr, instance};
  }

 private:
  static bool extends_serializable(const Class* klass) { return jdk::serializable.is_supertype_of(*klass); }
  bool load(std::string_view descriptor, Signature& signature) {
    signature = load_signature(thread_, site_.host, descriptor);
    return signature.result != nullptr;
  }

  // Its signature is that of the method handle: with the receiver, or the class that a constructor makes.
  bool find_implementation() {
    kind_ = site_.pool.handle_kind(shape_.implementation);
    int index = site_.pool.handle_member(shape_.implementation);
    if (kind_ < HandleKind::kInvokeVirtual) return false;
    named_ = resolve_class(thread_, site_.user(), site_.pool.first(index));
    auto [name, descriptor] = site_.pool.member(index);
    if (named_ == nullptr || named_->is_array() || !load(descriptor, target_)) return false;
    method_ = link_method(thread_, {&site_.host, *named_, name, descriptor}, invoke_kind(kind_));
    if (method_ == nullptr || method_->has(kCallerSensitive) || is_signature_polymorphic(*method_)) return false;
    bool ends_in_array = !target_.parameters.empty() && target_.parameters.back()->is_array();
    if ((method_->access & kAccVarargs) != 0 && !ends_in_array) return false;
    if (method_->is_protected() && method_->holder->package != site_.host.package) return false;
    if (kind_ == HandleKind::kInvokeSpecial && (!method_->is_private() || named_ != &site_.host)) return false;
    if (method_->is_constructor()) {
      target_.result = named_;
    } else if (!method_->is_static()) {
      target_.parameters.insert(target_.parameters.begin(), named_);
    }
    return !method_->is_constructor() || !named_->is_abstract();
  }

  bool add_interface(Class* interface) {
    if (interface == nullptr || !interface->is_interface()) return false;
    if (find_attribute(*interface, "PermittedSubclasses").data() != nullptr) return false;
    if (std::ranges::find(interfaces_, interface) != interfaces_.end()) return true;
    interfaces_.push_back(interface);
    out_.add_interface(*interface);
    return true;
  }

  bool captures_fit() const {
    const std::vector<Class*>& captured = factory_.parameters;
    if (captured.size() + dynamic_.parameters.size() != target_.parameters.size()) return false;
    for (size_t index = 0; index < captured.size(); ++index) {
      bool is_receiver = index == 0 && !method_->is_static() && !method_->is_constructor();
      Class& wanted = *target_.parameters[index];
      if (is_receiver ? !is_assignable(*captured[index], wanted) : captured[index] != &wanted) return false;
    }
    return true;
  }

  // With nothing captured, it returns the one instance, which is its appendix.
  void write_factory() {
    bool captures = !factory_.parameters.empty();
    if (captures) {
      out_.op(Opcode::kNew, nullptr);
    } else {
      out_.load(Type::kRef, 0);
    }
    int slot = 0;
    for (size_t index = 0; index < factory_.parameters.size(); ++index) {
      const Class& type = *factory_.parameters[index];
      out_.add_field(field_name(index), descriptor_of(type));
      out_.op(Opcode::kDup);
      out_.load(type.type, std::exchange(slot, slot + slot_count(type.type)));
      out_.member(Opcode::kPutfield, nullptr, field_name(index), descriptor_of(type));
    }
    out_.return_value(Type::kRef);
    out_.end_method(
        kAccPrivate | kAccStatic | kAccSynthetic, "get$Lambda",
        captures ? std::string(site_.descriptor) : concat({"(", jdk::kObjectDescriptor, ")", jdk::kObjectDescriptor}),
        4);
  }

  void read_captured(size_t index) {
    out_.load(Type::kRef, 0);
    out_.member(Opcode::kGetfield, nullptr, field_name(index), descriptor_of(*factory_.parameters[index]));
  }

  bool write_forwarder(std::string_view type) {
    Signature declared;
    if (!load(type, declared)) return false;
    if (declared.parameters.size() != dynamic_.parameters.size()) return false;
    if (std::ranges::find(written_, type) != written_.end()) return false;
    written_.push_back(type);
    if (method_->is_constructor()) {
      out_.op(Opcode::kNew, named_);
      out_.op(Opcode::kDup);
    }
    size_t captured = factory_.parameters.size();
    for (size_t index = 0; index < captured; ++index) read_captured(index);
    int slot = 1;
    for (size_t index = 0; index < declared.parameters.size(); ++index) {
      Class& given = *declared.parameters[index];
      Class& actual = *dynamic_.parameters[index];
      out_.load(given.type, std::exchange(slot, slot + slot_count(given.type)));
      if (!is_assignable(actual, given)) return false;
      if (&actual != &given) out_.op(Opcode::kCheckcast, &actual);
      if (!convert(actual, *target_.parameters[captured + index])) return false;
    }
    out_.call(named_, *method_);
    if (!is_assignable(*dynamic_.result, *declared.result) || !convert_result(*declared.result)) return false;
    out_.return_value(declared.result->type);
    out_.end_method(kAccPublic, site_.name, type, method_->argument_slots + 3);
    return true;
  }

  // A result that is not wanted stays on the stack.
  bool convert_result(Class& wanted) {
    Class& result = *target_.result;
    if (wanted.type == Type::kVoid) return true;
    if (result.is_primitive() && !wanted.is_primitive()) return convert(result, *dynamic_.result);
    if (wanted.is_primitive()) return convert(result, wanted);
    if (!is_assignable(result, wanted)) out_.op(Opcode::kCheckcast, &wanted);
    return true;
  }

  // By boxing, unboxing and widening.
  bool convert(const Class& from, const Class& to) {
    if (is_assignable(from, to)) return true;
    if (from.type == Type::kVoid || (!from.is_primitive() && !to.is_primitive())) return false;
    if (!to.is_primitive()) {
      out_.box(from.type);
      return is_assignable(box_class(from.type), to);
    }
    Type type = from.is_primitive() ? from.type : boxed_type(from);
    Value ignored = 0;
    if (type == Type::kVoid || !widen(type, to.type, ignored)) return false;
    if (!from.is_primitive()) out_.unbox(type);
    for (Opcode opcode : {Opcode::kI2l, Opcode::kI2f, Opcode::kI2d, Opcode::kL2f, Opcode::kL2d, Opcode::kF2d}) {
      if (Type{info(opcode).pops[0]} == stack_type(type) && Type{info(opcode).pushes[0]} == to.type) out_.op(opcode);
    }
    return true;
  }

  bool write_serialization() {
    if (method_->holder != named_ || site_.name == "writeReplace") return false;
    if (std::ranges::none_of(interfaces_, extends_serializable)) add_interface(&jdk::serializable.get());
    out_.op(Opcode::kNew, &jdk::serialized_lambda.get());
    out_.op(Opcode::kDup);
    out_.op(Opcode::kLdcW, &site_.host);
    for (std::string_view text : {factory_.result->name, site_.name, site_.pool.text(shape_.types[0])}) out_.push(text);
    out_.push(static_cast<int32_t>(kind_));
    for (auto text : {named_->name, method_->name, method_->descriptor, site_.pool.text(shape_.dynamic_type)})
      out_.push(text);
    out_.push(static_cast<int32_t>(factory_.parameters.size()));
    out_.op(Opcode::kAnewarray, &jdk::object.get());
    for (size_t index = 0; index < factory_.parameters.size(); ++index) {
      out_.op(Opcode::kDup);
      out_.push(static_cast<int32_t>(index));
      read_captured(index);
      convert(*factory_.parameters[index], jdk::object.get());
      out_.op(Opcode::kAastore);
    }
    out_.call(jdk::serialized_lambda.init);
    out_.return_value(Type::kRef);
    out_.end_method(kAccPrivate | kAccFinal, "writeReplace", concat({"()", jdk::kObjectDescriptor}), 16);
    return true;
  }

  Thread& thread_;
  const DynamicSite& site_;
  const LambdaShape& shape_;
  ClassWriter out_;
  Signature factory_;
  Signature dynamic_;
  Signature target_;
  HandleKind kind_{};
  Class* named_ = nullptr;
  Method* method_ = nullptr;
  std::vector<Class*> interfaces_;
  std::vector<std::string_view> written_;
};

}  // namespace

std::optional<LambdaShape> lambda_shape(const DynamicSite& site) {
  if (!site.has_argument(kDeclaredType, Tag::kMethodType) || !site.has_argument(kImplementation, Tag::kMethodHandle) ||
      !site.has_argument(kDynamicType, Tag::kMethodType)) {
    return std::nullopt;
  }
  LambdaShape shape{site.arguments[kImplementation], site.arguments[kDynamicType], {site.arguments[kDeclaredType]}};
  shape.has_flags = site.arguments.size() > kFlags;
  if (!shape.has_flags) return shape;

  int position = kFlags;
  auto next_number = [&]() -> std::optional<uint32_t> {
    if (!site.has_argument(position, Tag::kInteger)) return std::nullopt;
    return site.pool.bits32(site.arguments[position++]);
  };
  std::optional<uint32_t> flags = next_number();
  // A list that the flags announce is a count and that many entries.
  auto read_list = [&](uint32_t flag, Tag tag, std::vector<int>& list) {
    std::optional<uint32_t> left = (*flags & flag) != 0 ? next_number() : 0;
    for (; left > 0U && site.has_argument(position, tag); --*left) list.push_back(site.arguments[position++]);
    return left == 0U;
  };
  if (!flags || !read_list(kHasMarkers, Tag::kClass, shape.markers) ||
      !read_list(kHasBridges, Tag::kMethodType, shape.types) || position != site.arguments.size()) {
    return std::nullopt;
  }
  shape.is_serializable = (*flags & kSerializable) != 0;
  return shape;
}

Shortcut link_lambda(Thread& thread, const DynamicSite& site, bool has_flags) {
  std::optional<LambdaShape> shape = lambda_shape(site);
  return shape && shape->has_flags == has_flags ? LambdaWriter(thread, site, *shape).link() : Shortcut{};
}

}  // namespace demi
