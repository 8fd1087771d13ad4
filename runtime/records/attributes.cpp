// Reads attributes, and the parts of Code that follow the bytecode.
#include "runtime/records/attributes.h"

#include "runtime/records/arena.h"

namespace demi {
namespace {

constexpr size_t kHandlerBytes = 8;

// JVMS table 4.7-B, without those of the first version.
constexpr std::pair<std::string_view, int> kFirstVersions[] = {
    {"Signature", 49},     {"EnclosingMethod", 49},     {"AnnotationDefault", 49}, {"LocalVariableTypeTable", 49},
    {"StackMapTable", 50}, {"BootstrapMethods", 51},    {"NestHost", 55},          {"NestMembers", 55},
    {"Record", 60},        {"PermittedSubclasses", 61},
};
constexpr int kAnnotationsVersion = 49;

Bytes find_defined(const Class& klass, const uint8_t* table, std::string_view name) {
  Bytes found = table == nullptr ? Bytes() : find_attribute(*klass.pool, table, name);
  return found.data() != nullptr && is_defined_attribute(name, klass.major_version) ? found : Bytes();
}

const uint8_t* handler_table(const Method& method) { return method.bytecode.data() + method.bytecode.size(); }
const uint8_t* after_handlers(const Method& method) {
  return handler_table(method) + 2 + kHandlerBytes * method.handler_count();
}

// The entries vary in length, so finding one by its number takes an index.
const uint8_t** index_bootstrap_methods(const ConstantPool& pool) {
  const uint8_t* table = find_attribute(pool, pool.class_attributes, "BootstrapMethods").data();
  std::span<const uint8_t*> starts = Arena::of(&pool).make_array<const uint8_t*>(read_u2(table));
  const uint8_t* next = table + 2;
  for (const uint8_t*& start : starts) {
    start = next;
    next += 4 + 2 * size_t{read_u2(next + 2)};
  }
  return starts.data();
}

}  // namespace

bool is_defined_attribute(std::string_view name, int major_version) {
  for (auto [known, first_version] : kFirstVersions) {
    if (known == name) return major_version >= first_version;
  }
  return !name.ends_with("Annotations") || major_version >= kAnnotationsVersion;
}

Bytes find_attribute(const ConstantPool& pool, const uint8_t* table, std::string_view name) {
  Bytes found;
  for_each_attribute(pool, table, [&](std::string_view candidate, Bytes body) {
    if (candidate == name) found = body;
  });
  return found;
}

Bytes find_attribute(const Class& klass, std::string_view name) { return find_defined(klass, klass.attributes, name); }

Bytes find_attribute(const Member& member, std::string_view name) {
  return find_defined(*member.holder, member.attributes, name);
}

WrittenMethod::WrittenMethod(const Method& method) {
  static_cast<Member&>(*this) = method;
  argument_slots = method.argument_slots;
  max_locals = method.max_locals;
  max_stack = method.max_stack;
  result_type = method.result_type;
  revision = method.revision;
  if (method.attributes == nullptr) return;
  if (Bytes code = find_attribute(method.pool(), method.attributes, "Code"); !code.empty())
    bytecode = bytecode_in(code);
}

const uint8_t* code_attributes(const Method& method) { return after_handlers(WrittenMethod(method)); }

BootstrapMethod bootstrap_method(const ConstantPool& pool, int pool_index) {
  if (pool.bootstrap_methods == nullptr) pool.bootstrap_methods = index_bootstrap_methods(pool);
  const uint8_t* entry = pool.bootstrap_methods.load()[pool.first(pool_index)];
  return {read_u2(entry), IndexList(entry + 2)};
}

int Method::handler_count() const { return bytecode.empty() ? 0 : read_u2(handler_table(*this)); }

ExceptionHandler Method::handler(int index) const {
  const uint8_t* row = handler_table(*this) + 2 + kHandlerBytes * index;
  return {read_u2(row), read_u2(row + 2), read_u2(row + 4), read_u2(row + 6)};
}

int Method::written_bci(int bci) const {
  if (bci < 0 || bci >= std::ssize(bytecode) || bytecode.data() == WrittenMethod(*this).bytecode.data()) return bci;
  return read_u2(after_handlers(*this) + ptrdiff_t{2} * bci);
}

int Method::line_at(int bci) const {
  int line = -1;
  int nearest = -1;
  if (bytecode.empty()) return line;
  WrittenMethod written(*this);
  if (written.bytecode.data() != bytecode.data()) bci = written_bci(bci);
  for_each_attribute(pool(), after_handlers(written), [&](std::string_view attribute, Bytes body) {
    if (attribute != "LineNumberTable") return;
    for (size_t row = 2; row < body.size(); row += 4) {
      int start = read_u2(&body[row]);
      if (start > bci || start < nearest || nearest == bci) continue;
      nearest = start;
      line = read_u2(&body[row + 2]);
    }
  });
  return line;
}

}  // namespace demi
