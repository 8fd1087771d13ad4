// One pass over a class file, which notes where things are and copies nothing.
#include "vm/classfile/parser.h"

#include <algorithm>
#include <vector>

#include "runtime/records/names.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

constexpr std::pair<const KnownClass*, Trait> kAnnotationTraits[] = {
    {&jdk::caller_sensitive, kCallerSensitive},
    {&jdk::hidden, kHiddenFrame},
    {&jdk::compiled_lambda_form, kLambdaForm},
    {&jdk::force_inline, kForceInline},
    {&jdk::dont_inline, kDontInline},
    {&jdk::reserved_stack_access, kReservedStackAccess},
    {&jdk::stable, kStable},
    {&jdk::changes_current_thread, kChangesCurrentThread},
};

constexpr uint16_t kClassFlags =
    kAccPublic | kAccFinal | kAccSuper | kAccInterface | kAccAbstract | kAccSynthetic | kAccAnnotation | kAccEnum;
constexpr uint16_t kMemberFlags = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal | kAccSynthetic;
constexpr uint16_t kFieldFlags = kMemberFlags | kAccVolatile | kAccTransient | kAccEnum;
constexpr uint16_t kMethodFlags =
    kMemberFlags | kAccSynchronized | kAccBridge | kAccVarargs | kAccNative | kAccAbstract | kAccStrict;

const uint8_t* skip_annotation(const uint8_t* annotation);

// JVMS 4.7.16.1.
const uint8_t* skip_element_value(const uint8_t* value) {
  if (*value == '@') return skip_annotation(value + 1);
  if (*value != '[') return value + (*value == 'e' ? 5 : 3);
  const uint8_t* next = value + 3;
  for (int left = read_u2(value + 1); left > 0; --left) next = skip_element_value(next);
  return next;
}

const uint8_t* skip_annotation(const uint8_t* annotation) {
  const uint8_t* next = annotation + 4;
  for (int left = read_u2(annotation + 2); left > 0; --left) next = skip_element_value(next + 2);
  return next;
}

class Parser {
 public:
  Parser(const uint8_t* bytes, bool is_trusted, Arena& arena)
      : bytes_(bytes), next_(bytes + kPoolCountOffset), is_trusted_(is_trusted), arena_(arena) {}

  ClassFile parse() {
    pool_ = parse_pool();
    ClassFile file{pool_, read_u2(bytes_ + kMajorVersionOffset), u2(), u2(), u2()};
    file.access &= kClassFlags;
    // Compilers once left this flag out.
    if ((file.access & kAccInterface) != 0) file.access |= kAccAbstract;
    file.interfaces = IndexList(next_);
    next_ += 2 + 2 * file.interfaces.size();
    file.fields = parse_fields(file.name());
    file.methods = arena_.make_array<Method>(u2());
    for (Method& method : file.methods) parse_method(method);
    file.attributes = pool_->class_attributes = next_;
    return file;
  }

 private:
  uint16_t u2() { return read_u2(std::exchange(next_, next_ + 2)); }

  ConstantPool* parse_pool() {
    size_t count = u2();
    auto* entries = static_cast<ConstantPool::Entry*>(arena_.allocate(count * sizeof(ConstantPool::Entry)));
    const uint8_t* next = next_;
    for (size_t index = 1; index < count; ++index) {
      entries[index].offset = next - bytes_;
      auto tag = static_cast<Tag>(*next++);
      next += tag == Tag::kUtf8 ? 2 + read_u2(next) : constant_size(tag);
      if (tag == Tag::kLong || tag == Tag::kDouble) ++index;
    }
    next_ = next;
    return arena_.make<ConstantPool>(bytes_, std::span(entries, count));
  }

  std::span<Field> parse_fields(std::string_view class_name) {
    std::vector<const KnownMember*> injected;
    if (const KnownClass* known = is_trusted_ ? jdk::find(class_name) : nullptr) {
      for (const KnownMember* member = known->first_member(); member != nullptr; member = member->next()) {
        if (member->is_injected()) injected.push_back(member);
      }
    }
    size_t declared = u2();
    std::span<Field> fields = arena_.make_array<Field>(declared + injected.size());
    for (Field& field : fields.first(declared)) parse_member(field, kFieldFlags);
    for (const KnownMember* member : injected) {
      if (std::ranges::count(fields.first(declared), member->name(), &Field::name) != 0) continue;
      Field& field = fields[declared++];
      field.name = member->name();
      field.descriptor = member->descriptor() == "L" ? jdk::kObjectDescriptor : member->descriptor();
      field.access = kAccPrivate;
      field.traits = kInjected;
    }
    return fields.first(declared);
  }

  void parse_method(Method& method) {
    Bytes code = parse_member(method, kMethodFlags);
    if (method.name == "<clinit>") method.access = kAccStatic;
    size_t end = 1;
    method.argument_slots = method.is_static() ? 0 : 1;
    method.has_plain_arguments = true;
    for_each_parameter(method.descriptor, [&](Type type, std::string_view parameter) {
      method.argument_slots += slot_count(type);
      method.has_plain_arguments &= slot_count(type) == 1 && type != Type::kFloat;
      end += parameter.size();
    });
    method.result_type = type_of_letter(method.descriptor[end + 1]);
    method.max_locals = method.argument_slots;
    if (code.empty()) return;
    method.max_stack = read_u2(code.data());
    method.max_locals = read_u2(code.data() + 2);
    method.bytecode = bytecode_in(code);
  }

  // Returns what has the name of a Code attribute.
  Bytes parse_member(Member& member, uint16_t known_flags) {
    member.access = u2() & known_flags;
    member.name = pool_->utf8(u2());
    member.descriptor = pool_->utf8(u2());
    member.attributes = next_;
    Bytes code;
    next_ = for_each_attribute(*pool_, next_, [&](std::string_view name, Bytes body) {
      if (name == "Code") {
        code = body;
      } else if (name == "Synthetic") {
        member.access |= kAccSynthetic;
      } else if (is_trusted_ && name == "RuntimeVisibleAnnotations") {
        member.traits |= traits_of(body);
      }
    });
    return code;
  }

  uint16_t traits_of(Bytes annotations) const {
    uint16_t traits = 0;
    const uint8_t* next = annotations.data() + 2;
    for (int left = read_u2(annotations.data()); left > 0; --left, next = skip_annotation(next)) {
      std::string_view name = class_name_of(pool_->utf8(read_u2(next)));
      for (auto [annotation, trait] : kAnnotationTraits) {
        if (name == annotation->class_name()) traits |= trait;
      }
    }
    return traits;
  }

  const uint8_t* bytes_;
  const uint8_t* next_;
  bool is_trusted_;
  Arena& arena_;
  ConstantPool* pool_ = nullptr;
};

}  // namespace

ClassFile parse_class_file(const uint8_t* bytes, bool is_trusted, Arena& arena) {
  return Parser(bytes, is_trusted, arena).parse();
}

}  // namespace demi
