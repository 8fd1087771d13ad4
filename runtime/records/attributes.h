// Attributes of classes, members and code, found in the class file when they are asked for.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/records/class.h"
#include "runtime/records/constant_pool.h"

namespace demi {

using Bytes = std::span<const uint8_t>;

// Calls `visit(std::string_view name, Bytes body)` for each attribute of a table, which starts at its count. Returns
// the end of the table.
template <typename Visit>
const uint8_t* for_each_attribute(const ConstantPool& pool, const uint8_t* table, Visit visit) {
  const uint8_t* next = table + 2;
  for (int left = read_u2(table); left > 0; --left) {
    Bytes body(next + 6, read_u4(next + 2));
    visit(pool.utf8(read_u2(next)), body);
    next = body.data() + body.size();
  }
  return next;
}

// False if the name means nothing in a class file of that version, so that the attribute may hold anything.
bool is_defined_attribute(std::string_view name, int major_version);

// The body of the attribute, after its length. Its data() is null if there is none. The last two pass over one that is
// not defined in the class file's version.
Bytes find_attribute(const ConstantPool& pool, const uint8_t* table, std::string_view name);
Bytes find_attribute(const Class& klass, std::string_view name);
Bytes find_attribute(const Member& member, std::string_view name);

// A method's declaration and its code as the class file has them. Another thread that links the class cannot change it.
struct WrittenMethod : Method {
  explicit WrittenMethod(const Method& method);
};

// The bytecode within the body of a Code attribute.
inline Bytes bytecode_in(Bytes code) { return code.subspan(8, read_u4(code.data() + 4)); }

// The table of attributes within the Code of a method that has bytecode.
const uint8_t* code_attributes(const Method& method);

// A count and that many pool indexes, as in Exceptions and NestMembers. Null stands for an empty list.
class IndexList {
 public:
  explicit IndexList(const uint8_t* count) : count_(count) {}
  int size() const { return count_ == nullptr ? 0 : read_u2(count_); }
  int operator[](int index) const { return read_u2(count_ + 2 + 2 * static_cast<size_t>(index)); }

 private:
  const uint8_t* count_;
};

struct BootstrapMethod {
  int handle_index;
  IndexList arguments;
};
// That of a dynamic constant or a dynamic call, by its index in the constant pool.
BootstrapMethod bootstrap_method(const ConstantPool& pool, int pool_index);

}  // namespace demi
