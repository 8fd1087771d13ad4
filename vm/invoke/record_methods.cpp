// The equals(), hashCode() and toString() of a record.
#include "runtime/records/names.h"
#include "vm/bytecode/instruction.h"
#include "vm/invoke/shortcuts.h"
#include "vm/library/jdk.h"
#include "vm/linker/resolution.h"
#include "vm/objects/boxing.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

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
      out_.call(field->type() == Type::kRef ? jdk::objects.hash_code : jdk::box_of(field->type()).hash_code);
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

  // Returns the branch that is taken if the two values are equal.
  Opcode compare(Type type) {
    if (stack_type(type) == Type::kInt) return Opcode::kIfIcmpeq;
    if (type == Type::kRef) {
      out_.call(jdk::objects.equals);
      return Opcode::kIfne;
    }
    if (type == Type::kLong) {
      out_.op(Opcode::kLcmp);
    } else {
      out_.call(jdk::box_of(type).compare);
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
  if (resolve_class(thread, site.user(), site.pool.first(index)) != &site.host) return nullptr;
  const Field* field = site.host.declared_field(site.pool.member(index).name, site.pool.member(index).descriptor);
  return field != nullptr && !field->is_static() ? field : nullptr;
}

}  // namespace

Shortcut link_record_method(Thread& thread, const DynamicSite& site) {
  if (!site.has_argument(0, Tag::kClass) || !site.has_argument(1, Tag::kString)) return {};
  if (resolve_class(thread, site.user(), site.arguments[0]) != &site.host) return {};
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
  auto is = [&](const KnownMethod& method) {
    return site.name == method.name() &&
           site.descriptor == "(" + descriptor_of(site.host).append(method.descriptor().substr(1));
  };
  if (is(jdk::object.equals)) {
    writer.write_equals();
  } else if (is(jdk::object.hash_code)) {
    writer.write_hash_code();
  } else if (is(jdk::object.to_string)) {
    Object* name = call_java(thread, jdk::klass.get_simple_name.get(), site.host.mirror.get()).as_ref;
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
