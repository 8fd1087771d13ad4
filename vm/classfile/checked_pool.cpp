// Checks the entries of a constant pool (JVMS 4.4).
#include "vm/classfile/checked_pool.h"

#include <algorithm>

#include "vm/classfile/descriptors.h"
#include "vm/classfile/parser.h"

namespace demi {
namespace {

constexpr int kModuleTag = 19;
constexpr int kPackageTag = 20;
constexpr int kShortestUtf8Version = 48;

int first_version_of(Tag tag) {
  if (tag == Tag::kDynamic) return kDynamicConstantVersion;
  return tag >= Tag::kMethodHandle ? kInvokeDynamicVersion : kOldestVersion;
}

}  // namespace

CheckedPool::CheckedPool(const uint8_t* file, CheckedReader& in, int version)
    : entries_(in.u2()), pool_(file, entries_), version_(version) {
  if (entries_.empty()) malformed({"Illegal constant pool size 0"});
  read_entries(file, in);
  for (int index = 1; index < pool_.size(); ++index) check_entry(index);
}

void CheckedPool::read_entries(const uint8_t* file, CheckedReader& in) {
  for (int index = 1; index < pool_.size(); ++index) {
    entries_[index].offset = in.position() - file;
    int number = in.u1();
    auto tag = static_cast<Tag>(number);
    if (tag == Tag::kUtf8) {
      in.take(in.u2());
      if (!is_modified_utf8(pool_.utf8(index), version_ < kShortestUtf8Version)) {
        malformed({"Illegal UTF8 string in constant pool"});
      }
    } else if ((number == kModuleTag || number == kPackageTag) && version_ >= kModuleVersion) {
      in.u2();
      describes_module_ = true;
    } else if (constant_size(tag) == 0) {
      malformed({"Unknown constant tag ", std::to_string(number)});
    } else if (version_ < first_version_of(tag)) {
      malformed({"Class file version does not support constant tag ", std::to_string(number)});
    } else {
      in.take(constant_size(tag));
    }
    if ((tag == Tag::kLong || tag == Tag::kDouble) && ++index == pool_.size()) {
      malformed({"A long or a double is in the constant pool's last slot"});
    }
  }
}

void CheckedPool::check_entry(int index) {
  switch (Tag tag = pool_.tag(index)) {
    case Tag::kClass: {
      std::string_view name = utf8(pool_.first(index));
      if (name.starts_with('[')) return check_descriptor(name, false);
      if (!is_class_name(name) || !suits_version(name)) malformed({"Illegal class name \"", name, "\""});
      return;
    }
    case Tag::kString: return expect(pool_.first(index), Tag::kUtf8);
    case Tag::kMethodType: return check_descriptor(utf8(pool_.first(index)), true);
    case Tag::kMethodHandle: return check_handle(index);
    case Tag::kNameAndType: {
      NameAndType member{utf8(pool_.first(index)), utf8(pool_.second(index))};
      return member.descriptor.starts_with('(') ? check_method(member) : check_field(member);
    }
    case Tag::kFieldRef:
    case Tag::kMethodRef:
    case Tag::kInterfaceMethodRef:
      expect(pool_.first(index), Tag::kClass);
      return check_member(index, tag != Tag::kFieldRef);
    case Tag::kDynamic:
    case Tag::kInvokeDynamic:
      bootstrap_count_ = std::max(bootstrap_count_, pool_.first(index) + 1);
      return check_member(index, tag == Tag::kInvokeDynamic);
    default: return;
  }
}

// The name and type's own entry sees to their grammar.
void CheckedPool::check_member(int index, bool is_method) const {
  int name_and_type = pool_.second(index);
  expect(name_and_type, Tag::kNameAndType);
  std::string_view name = utf8(pool_.first(name_and_type));
  std::string_view descriptor = utf8(pool_.second(name_and_type));
  if (descriptor.starts_with('(') != is_method) {
    malformed({is_method ? "Method \"" : "Field \"", name, "\" has illegal signature \"", descriptor, "\""});
  }
  if (pool_.tag(index) == Tag::kMethodRef && name == "<clinit>") {
    malformed({"Bad method name at constant pool index ", std::to_string(index)});
  }
}

void CheckedPool::check_handle(int index) const {
  HandleKind kind = pool_.handle_kind(index);
  int member = pool_.handle_member(index);
  if (kind < HandleKind::kGetField || kind > HandleKind::kInvokeInterface) {
    malformed({"Bad method handle kind at constant pool index ", std::to_string(index)});
  }
  if (kind <= HandleKind::kPutStatic) return expect(member, Tag::kFieldRef);
  bool is_either = (kind == HandleKind::kInvokeStatic || kind == HandleKind::kInvokeSpecial) &&
                   version_ >= kDefaultMethodVersion && pool_.tag(member) == Tag::kInterfaceMethodRef;
  expect(member, is_either || kind == HandleKind::kInvokeInterface ? Tag::kInterfaceMethodRef : Tag::kMethodRef);
  check_member(member, true);
  if (pool_.member(member).name.starts_with('<') != (kind == HandleKind::kNewInvokeSpecial)) {
    malformed({"Bad method name for the method handle at constant pool index ", std::to_string(index)});
  }
}

void CheckedPool::expect(int index, Tag tag) const {
  if (pool_.tag(index) == tag) return;
  malformed({"Invalid constant pool index ", std::to_string(index), " (expected tag ",
             std::to_string(static_cast<int>(tag)), ", found ", std::to_string(static_cast<int>(pool_.tag(index))),
             ")"});
}

std::string_view CheckedPool::utf8(int index) const {
  expect(index, Tag::kUtf8);
  return pool_.utf8(index);
}

std::string_view CheckedPool::class_name(int index) const {
  expect(index, Tag::kClass);
  return pool_.text(index);
}

std::string_view CheckedPool::plain_class_name(int index) const {
  std::string_view name = class_name(index);
  if (name.starts_with('[')) malformed({"The array ", name, " stands where a class must"});
  return name;
}

void CheckedPool::check_field(NameAndType field) const {
  if (!is_field_name(field.name) || !suits_version(field.name)) malformed({"Illegal field name \"", field.name, "\""});
  check_descriptor(field.descriptor, false);
}

void CheckedPool::check_method(NameAndType method) const {
  bool is_special = method.name.starts_with('<');
  if (!is_method_name(method.name) || !(is_special || suits_version(method.name))) {
    malformed({"Illegal method name \"", method.name, "\""});
  }
  check_descriptor(method.descriptor, true);
  bool takes_nothing = method.name == "<clinit>" && version_ >= kInvokeDynamicVersion;
  if ((is_special && !method.descriptor.ends_with('V')) || (takes_nothing && method.descriptor != "()V")) {
    malformed({"Method \"", method.name, "\" has illegal signature \"", method.descriptor, "\""});
  }
}

void CheckedPool::check_descriptor(std::string_view descriptor, bool is_method) const {
  bool is_legal = is_method ? is_method_descriptor(descriptor) : is_field_descriptor(descriptor);
  if (is_legal && version_ < kGenericsVersion) {
    for_each_class_name(descriptor, [&](std::string_view name) { is_legal = is_legal && is_old_style_name(name); });
  }
  if (!is_legal) malformed({"Illegal ", is_method ? "method" : "field", " signature \"", descriptor, "\""});
}

bool CheckedPool::suits_version(std::string_view name) const {
  return version_ >= kGenericsVersion || is_old_style_name(name);
}

}  // namespace demi
