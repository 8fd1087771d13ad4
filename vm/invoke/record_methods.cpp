// The equals(), hashCode() and toString() of a record.
#include "runtime/records/names.h"
#include "vm/bytecode/instruction.h"
#include "vm/invoke/shortcuts.h"
#include "vm/library/known.h"
#include "vm/linker/resolution.h"
#include "vm/objects/boxing.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

constinit KnownClass objects_class{"java/util/Objects"};
constinit KnownMethod simple_name{class_class, "getSimpleName", "()Ljava/lang/String;"};

constexpr int kFirstGetter = 2;
constexpr int kMaxComponents = 255;
constexpr int32_t kHashFactor = 31;

class RecordWriter {
 public:
  RecordWriter(ClassWriter& out, Class& record, std::span<const Field* const> fields)
      : out_(out), record_(record), fields_(fields) {}

  // Like the library's, it compares the last component first.
  void write_equals() {
    out_.load(Type::kRef, 0);
    out_.load(Type::kRef, 1);
    answer_unless(Opcode::kIfAcmpne, Opcode::kIconst1);
    out_.load(Type::kRef, 1);
    out_.op(Opcode::kInstanceof, &record_);
    answer_unless(Opcode::kIfne, Opcode::kIconst0);
    out_.load(Type::kRef, 1);
    out_.op(Opcode::kCheckcast, &record_);
    out_.store(Type::kRef, 1);
    for (auto field = fields_.rbegin(); field != fields_.rend(); ++field) {
      read(0, **field);
      read(1, **field);
      answer_unless(compare((*field)->type()), Opcode::kIconst0);
    }
    out_.op(Opcode::kIconst1);
    out_.return_value(Type::kInt);
  }

  void write_hash_code() {
    out_.op(Opcode::kIconst0);
    for (const Field* field : fields_) {
      out_.push(kHashFactor);
      out_.op(Opcode::kImul);
      read(0, *field);
      call_helper(field->type(), "hashCode", 1, Type::kInt);
      out_.op(Opcode::kIadd);
    }
    out_.return_value(Type::kInt);
  }

  void write_to_string(const std::string& name) {
    Concatenation text(out_, 1);
    text.add_text(name + "[");
    for (size_t index = 0; index < fields_.size(); ++index) {
      text.add_text((index == 0 ? "" : ", ") + std::string(fields_[index]->name) + "=");
      read(0, *fields_[index]);
      text.add_value(fields_[index]->descriptor);
    }
    text.add_text("]");
    text.finish();
  }

 private:
  void read(int slot, const Field& field) {
    out_.load(Type::kRef, slot);
    out_.member(Opcode::kGetfield, &record_, field.name, field.descriptor);
  }

  void answer_unless(Opcode branch, Opcode answer) {
    out_.skip_if(branch, [&] {
      out_.op(answer);
      out_.return_value(Type::kInt);
    });
  }

  // A static method of Objects, or of the type's box.
  void call_helper(Type type, std::string_view name, int arity, Type result) {
    std::string descriptor = "(";
    while (arity-- > 0)
      descriptor += type == Type::kRef ? "Ljava/lang/Object;" : std::string(1, static_cast<char>(type));
    out_.member(Opcode::kInvokestatic, type == Type::kRef ? &objects_class.get() : &box_class(type), name,
                descriptor + ')' + static_cast<char>(result));
  }

  // Returns the branch that is taken if the two values are equal.
  Opcode compare(Type type) {
    if (stack_type(type) == Type::kInt) return Opcode::kIfIcmpeq;
    if (type == Type::kRef) {
      call_helper(type, "equals", 2, Type::kBoolean);
      return Opcode::kIfne;
    }
    if (type == Type::kLong) {
      out_.op(Opcode::kLcmp);
    } else {
      call_helper(type, "compare", 2, Type::kInt);
    }
    return Opcode::kIfeq;
  }

  ClassWriter& out_;
  Class& record_;
  std::span<const Field* const> fields_;
};

// Null unless the argument reads an instance field of the host.
const Field* component(Thread& thread, const DynamicSite& site, int position) {
  if (!site.has_argument(position, Tag::kMethodHandle)) return nullptr;
  int handle = site.arguments[position];
  if (site.pool.handle_kind(handle) != HandleKind::kGetField) return nullptr;
  int index = site.pool.handle_member(handle);
  if (resolve_class(thread, site.host, site.pool.first(index)) != &site.host) return nullptr;
  const Field* field = site.host.declared_field(site.pool.member(index).name, site.pool.member(index).descriptor);
  return field != nullptr && !field->is_static() ? field : nullptr;
}

}  // namespace

Shortcut link_record_method(Thread& thread, const DynamicSite& site) {
  if (!site.has_argument(0, Tag::kClass) || !site.has_argument(1, Tag::kString)) return {};
  if (resolve_class(thread, site.host, site.arguments[0]) != &site.host) return {};
  std::vector<const Field*> fields;
  std::string names;
  for (int position = kFirstGetter; position < site.arguments.size(); ++position) {
    if (fields.emplace_back(component(thread, site, position)) == nullptr) return {};
    names += (names.empty() ? "" : ";") + std::string(fields.back()->name);
  }
  // Each piece of text must fit in a constant.
  if (names != site.text(1) || fields.size() > kMaxComponents || names.size() + site.host.name.size() > INT16_MAX) {
    return {};
  }

  ClassWriter out(std::string(site.host.name) + "$$Record");
  RecordWriter writer(out, site.host, fields);
  auto is = [&](std::string_view name, std::string_view rest) {
    return site.name == name && site.descriptor == "(" + descriptor_of(site.host).append(rest);
  };
  if (is("equals", "Ljava/lang/Object;)Z")) {
    writer.write_equals();
  } else if (is("hashCode", ")I")) {
    writer.write_hash_code();
  } else if (is("toString", ")Ljava/lang/String;")) {
    Object* name = call_java(thread, simple_name.get(), site.host.mirror.get()).as_ref;
    if (thread.has_exception()) return {};
    writer.write_to_string(to_modified_utf8(name));
  } else {
    return {};
  }
  out.end_method(kAccStatic, site.name, site.descriptor, Concatenation::kMaxStack);
  Class* klass = out.define(thread, site.host);
  return {klass != nullptr ? klass->methods.data() : nullptr};
}

}  // namespace demi
