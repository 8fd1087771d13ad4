#include "vm/agents/sameness.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "vm/interpreter/translation.h"
#include "vm/loader/assembly.h"

namespace demi {
namespace {

using Names = std::vector<std::string_view>;

// Tools move Synthetic between a flag and an attribute.
bool has_same_flags(const Member& one, const Member& other) {
  return ((one.access ^ other.access) & ~kAccSynthetic) == 0;
}

bool has_same_fields(const Class& klass, const ClassFile& file) {
  auto declared = std::ranges::count_if(klass.fields, [](const Field& field) { return !field.has(kInjected); });
  return std::ranges::equal(klass.fields.first(declared), file.fields, [](const Field& one, const Field& other) {
    return one.name == other.name && one.descriptor == other.descriptor && has_same_flags(one, other);
  });
}

bool has_same_supertypes(const Class& klass, const ClassFile& file) {
  Names names;
  if (klass.super != nullptr) names.push_back(klass.super->name);
  for (const Class* interface : klass.interfaces) names.push_back(interface->name);
  return names == supertype_names(file);
}

// The names in one of the attributes that say who belongs to a class. Nothing if the file lacks it.
std::optional<Names> names_in(const ConstantPool& pool, std::string_view attribute) {
  Bytes body = find_attribute(pool, pool.class_attributes, attribute);
  if (body.data() == nullptr || !is_defined_attribute(attribute, major_version_of(pool))) return std::nullopt;
  if (attribute == "NestHost") return Names{pool.text(read_u2(body.data()))};
  Names names;
  if (attribute == "Record") {
    const uint8_t* next = body.data() + 2;
    for (int left = read_u2(body.data()); left > 0; --left) {
      names.insert(names.end(), {pool.utf8(read_u2(next)), pool.utf8(read_u2(next + 2))});
      next = for_each_attribute(pool, next + 4, [](std::string_view, Bytes) {});
    }
    return names;
  }
  IndexList classes(body.data());
  for (int i = 0; i < classes.size(); ++i) names.push_back(pool.text(classes[i]));
  std::ranges::sort(names);
  return names;
}

bool is_same_constant(const ConstantPool& one, int index, const ConstantPool& other, int other_index) {
  auto both = [&](int part, int other_part) { return is_same_constant(one, part, other, other_part); };
  if (one.tag(index) != other.tag(other_index)) return false;
  switch (one.tag(index)) {
    // A handler that catches everything.
    case Tag::kUnusable: return true;
    case Tag::kUtf8: return one.utf8(index) == other.utf8(other_index);
    case Tag::kInteger:
    case Tag::kFloat: return one.bits32(index) == other.bits32(other_index);
    case Tag::kLong:
    case Tag::kDouble: return one.bits64(index) == other.bits64(other_index);
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType: return one.text(index) == other.text(other_index);
    case Tag::kMethodHandle:
      return one.handle_kind(index) == other.handle_kind(other_index) &&
             both(one.handle_member(index), other.handle_member(other_index));
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return false;
    default:
      return both(one.first(index), other.first(other_index)) && both(one.second(index), other.second(other_index));
  }
}

bool has_same_instructions(const Method& one, const Method& other) {
  if (one.bytecode.size() != other.bytecode.size()) return false;
  for (const Instruction& own : Instructions(one.bytecode)) {
    if (one.bytecode[own.bci] != other.bytecode[own.bci]) return false;
    auto bytes_in = [&](const Method& method) { return method.bytecode.subspan(own.bci, own.next() - own.bci); };
    Instruction theirs = decode(other.bytecode, own.bci);
    bool is_same =
        names_pool_entry(own.opcode)
            ? own.count == theirs.count && is_same_constant(one.pool(), own.operand, other.pool(), theirs.operand)
            : std::ranges::equal(bytes_in(one), bytes_in(other));
    if (!is_same) return false;
  }
  return true;
}

bool has_same_handlers(const Method& one, const Method& other) {
  if (one.handler_count() != other.handler_count()) return false;
  for (int i = 0; i < one.handler_count(); ++i) {
    ExceptionHandler own = one.handler(i);
    ExceptionHandler theirs = other.handler(i);
    if (own.start != theirs.start || own.end != theirs.end || own.target != theirs.target ||
        !is_same_constant(one.pool(), own.catch_type, other.pool(), theirs.catch_type)) {
      return false;
    }
  }
  return true;
}

std::vector<uint8_t> line_numbers_of(const Method& method) {
  std::vector<uint8_t> rows;
  for_each_attribute(method.pool(), code_attributes(method), [&](std::string_view name, Bytes body) {
    if (name == "LineNumberTable") rows.insert(rows.end(), body.begin(), body.end());
  });
  return rows;
}

}  // namespace

std::string_view change_of_shape(const Class& klass, const ClassFile& file) {
  if (!has_same_supertypes(klass, file)) return "change superclass or interfaces";
  if (((klass.access ^ file.access) & ~kAccSuper) != 0) return "change the class modifiers";
  for (std::string_view attribute : {"NestHost", "NestMembers", "Record", "PermittedSubclasses"}) {
    if (names_in(*klass.pool, attribute) != names_in(*file.pool, attribute))
      return "change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute";
  }
  if (!has_same_fields(klass, file)) return "change the schema (add/remove fields)";
  for (const Method& method : file.methods) {
    const Method* known = klass.declared_method(method.name, method.descriptor);
    if (known == nullptr) return "add a method";
    if (!has_same_flags(*known, method)) return "change method modifiers";
  }
  return file.methods.size() != klass.methods.size() ? "delete a method" : "";
}

bool has_same_code(const Method& one, const Method& other) {
  return has_same_instructions(one, other) && has_same_handlers(one, other) &&
         line_numbers_of(one) == line_numbers_of(other);
}

}  // namespace demi
