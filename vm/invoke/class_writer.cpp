#include "vm/invoke/class_writer.h"

#include <algorithm>

#include "runtime/base/concat.h"
#include "runtime/records/names.h"
#include "vm/bytecode/instruction.h"
#include "vm/library/jdk.h"
#include "vm/linker/access.h"
#include "vm/linker/defining.h"
#include "vm/objects/boxing.h"
#include "vm/upward.h"

namespace demi {
namespace {

constexpr uint32_t kMagic = 0xCAFEBABE;
// The last in which a final field may be stored outside a constructor.
constexpr int kVersion = 52;

// A file holds nothing that depends on the run, as the address in the name of a hidden class does.
std::string without_address(std::string_view name) {
  constexpr size_t kLength = sizeof "+0x0123456789abcdef" - 1;
  size_t start = name.find("+0x");
  return start == std::string_view::npos ? std::string(name) : std::string(name).erase(start, kLength);
}

}  // namespace

ClassWriter::ClassWriter(std::string_view name, std::string_view number)
    : name_(concat({name, number})), own_entry_(0) {
  // The name of a hidden host has a suffix.
  std::replace(name_.begin(), name_.end(), '+', '_');
  own_entry_ = entry(Tag::kClass, u2(utf8(without_address(name))));
}

Opcode ClassWriter::typed(Opcode first, Type type) {
  size_t place = std::string_view("IJFDL").find(static_cast<char>(stack_type(type)));
  return static_cast<Opcode>(static_cast<size_t>(first) + place);
}

int ClassWriter::entry(Tag tag, std::string_view body, std::string_view text) {
  size_t start = pool_.size();
  pool_.append(1, static_cast<char>(tag)).append(body).append(text);
  std::string_view pool = pool_;
  size_t index = 1;
  for (; index + 1 < starts_.size(); ++index) {
    if (pool.substr(starts_[index], starts_[index + 1] - starts_[index]) != pool.substr(start)) continue;
    pool_.resize(start);
    return static_cast<int>(index);
  }
  starts_.insert(starts_.end(), tag == Tag::kLong ? 2 : 1, pool_.size());
  return static_cast<int>(index);
}

int ClassWriter::class_entry(Class& klass) {
  auto known = std::ranges::find(classes_, &klass, &std::pair<int, Class*>::second);
  if (known != classes_.end()) return known->first;
  int name = klass.is_hidden ? utf8(without_address(klass.name) + "+") : utf8(klass.name);
  return classes_.emplace_back(entry(Tag::kClass, u2(name)), &klass).first;
}

void ClassWriter::op_with_index(Opcode opcode, int index) {
  op(opcode);
  code_ += u2(index);
}

void ClassWriter::access_local(Opcode opcode, int slot) {
  max_locals_ = std::max(max_locals_, slot + slot_count(local_type(opcode)));
  if (slot > UINT8_MAX) {
    op(Opcode::kWide);
    return op_with_index(opcode, slot);
  }
  op(opcode);
  code_ += static_cast<char>(slot);
}

void ClassWriter::push(int32_t value) { op_with_index(Opcode::kLdcW, entry(Tag::kInteger, u4(value))); }
void ClassWriter::push(int64_t value) { op_with_index(Opcode::kLdc2W, entry(Tag::kLong, u4(value >> 32) + u4(value))); }
void ClassWriter::push(std::string_view text) { op_with_index(Opcode::kLdcW, entry(Tag::kString, u2(utf8(text)))); }

void ClassWriter::member(Opcode opcode, Class* holder, std::string_view name, std::string_view descriptor) {
  bool is_interface = holder != nullptr && holder->is_interface();
  if (is_interface && opcode == Opcode::kInvokevirtual) opcode = Opcode::kInvokeinterface;
  Tag tag = is_interface ? Tag::kInterfaceMethodRef : Tag::kMethodRef;
  int holder_entry = holder != nullptr ? class_entry(*holder) : own_entry_;
  int name_and_type = entry(Tag::kNameAndType, u2(utf8(name)) + u2(utf8(descriptor)));
  op_with_index(opcode, entry(is_field_access(opcode) ? Tag::kFieldRef : tag, u2(holder_entry) + u2(name_and_type)));
  if (opcode == Opcode::kInvokeinterface) code_ += {static_cast<char>(1 + parameter_slots(descriptor)), 0};
}

void ClassWriter::call(Class* named, const Method& method) {
  Opcode on_instance = method.is_constructor() ? Opcode::kInvokespecial : Opcode::kInvokevirtual;
  member(method.is_static() ? Opcode::kInvokestatic : on_instance, named, method.name, method.descriptor);
}

void ClassWriter::add_field(std::string_view name, std::string_view descriptor) {
  fields_.push_back(u2(kAccPrivate | kAccFinal) + u2(utf8(name)) + u2(utf8(descriptor)) + u2(0));
}

void ClassWriter::end_method(uint16_t access, std::string_view name, std::string_view descriptor, int max_stack) {
  int locals =
      std::max(std::exchange(max_locals_, 0), parameter_slots(descriptor) + ((access & kAccStatic) != 0 ? 0 : 1));
  std::string body = u2(max_stack) + u2(locals) + u4(code_.size()) + code_ + u2(0) + u2(0);
  code_.clear();
  methods_.push_back(u2(access) + u2(utf8(name)) + u2(utf8(descriptor)) + u2(1) + u2(utf8("Code")) + u4(body.size()) +
                     body);
}

std::string ClassWriter::file_contents() {
  int super = class_entry(jdk::object.get());
  std::string file = u4(kMagic) + u4(kVersion) + u2(starts_.size() - 1) + pool_ +
                     u2(kAccFinal | kAccSuper | kAccSynthetic) + u2(own_entry_) + u2(super) + u2(interfaces_.size());
  for (int interface : interfaces_) file += u2(interface);
  for (const std::vector<std::string>* members : {&fields_, &methods_}) {
    file += u2(members->size());
    for (const std::string& member : *members) file += member;
  }
  return file + u2(0);
}

Class* ClassWriter::define(Thread& thread, Class& host) {
  Class* nest = nest_host(thread, host);
  return nest != nullptr ? define_beside(thread, host, nest) : nullptr;
}

Class* ClassWriter::define_beside(Thread& thread, Class& host, Class* nest) {
  std::string file = file_contents();
  std::span bytes(reinterpret_cast<const uint8_t*>(file.data()), file.size());
  Class* klass = define_written_class(thread, host, bytes, name_, classes_, nest);
  return klass != nullptr && initialize_class(thread, *klass) ? klass : nullptr;
}

}  // namespace demi
