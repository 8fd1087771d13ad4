// One pass over a class file, which notes where things are and copies nothing.
#include "vm/classfile/parser.h"

#include <algorithm>

#include "runtime/records/names.h"

namespace demi {
namespace {

struct InjectedField {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;
};

// Those of one class are adjacent. An int holds the address of a record.
constexpr InjectedField kInjectedFields[] = {
    {"java/lang/Class", "vmclass", "I"},
    {"java/lang/Class", "protection_domain", "Ljava/lang/Object;"},
    {"java/lang/Class", "signers", "Ljava/lang/Object;"},
    {"java/lang/Class", "initialization_error", "Ljava/lang/Object;"},
    {"java/lang/ClassLoader", "vmloader", "Ljava/lang/Object;"},
    {"java/lang/Throwable", "traced_classes", "Ljava/lang/Object;"},
    {"java/lang/invoke/MemberName", "vmtarget", "I"},
    {"java/lang/invoke/MemberName", "vmindex", "I"},
};

constexpr std::pair<std::string_view, Trait> kAnnotationTraits[] = {
    {"Ljdk/internal/reflect/CallerSensitive;", kCallerSensitive},
    {"Ljdk/internal/vm/annotation/Hidden;", kHiddenFrame},
    {"Ljava/lang/invoke/LambdaForm$Compiled;", kLambdaForm},
    {"Ljdk/internal/vm/annotation/ForceInline;", kForceInline},
    {"Ljdk/internal/vm/annotation/DontInline;", kDontInline},
    {"Ljdk/internal/vm/annotation/ReservedStackAccess;", kReservedStackAccess},
    {"Ljdk/internal/vm/annotation/Stable;", kStable},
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
    file.attributes = next_;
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
    auto is_wanted = [&](const InjectedField& row) { return is_trusted_ && row.holder == class_name; };
    size_t declared = u2();
    std::span<Field> fields = arena_.make_array<Field>(declared + std::ranges::count_if(kInjectedFields, is_wanted));
    for (Field& field : fields.first(declared)) parse_member(field, kFieldFlags);
    const InjectedField* row = std::ranges::find_if(kInjectedFields, is_wanted);
    for (Field& field : fields.subspan(declared)) {
      field.name = row->name;
      field.descriptor = row++->descriptor;
      field.access = kAccPrivate;
      field.traits = kInjected;
    }
    return fields;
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
      for (auto [type, trait] : kAnnotationTraits) {
        if (pool_->utf8(read_u2(next)) == type) traits |= trait;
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
