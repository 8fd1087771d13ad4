// The types of verification (JVMS 4.10.1.2), and which may stand for which.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/threads/thread.h"
#include "vm/classfile/checked_reader.h"
#include "vm/classfile/parser.h"
#include "vm/library/jdk.h"

namespace demi {

// Ends the check of a class with a VerifyError.
[[noreturn]] inline void reject(std::initializer_list<std::string_view> message) {
  throw FormatFault{jdk::verify_error, concat(message)};
}
// The same for an attribute whose offset is wrong. Tools have moved code and left such attributes behind, so the first
// version with stack maps is forgiven if inference accepts it.
[[noreturn]] inline void misplaced(const Method& method, std::string_view message) {
  throw FormatFault{major_version_of(method.pool()) == kStackMapVersion ? jdk::verify_error : jdk::class_format_error,
                    std::string(message)};
}
// Ends it because loading a class has left an exception pending.
struct LoadingFailed {};

// What one local variable or operand slot holds.
struct SlotType {
  // Up to kSecondHalf, these are the tags of a stack map.
  enum Kind : uint8_t {
    kTop,
    kInt,
    kFloat,
    kDouble,
    kLong,
    kNull,
    kUninitializedThis,
    kObject,
    kUninitialized,
    kSecondHalf,
  };

  Kind kind = kTop;
  // For a kObject, its name's number in the TypeSystem; for a kUninitialized, the offset of its `new`.
  uint32_t detail = 0;

  bool operator==(const SlotType&) const = default;
  bool is_wide() const { return kind == kLong || kind == kDouble; }
  bool is_reference() const { return kind >= kNull && kind <= kUninitialized; }
};

// The name in a class entry of the pool, where a hidden class goes by the name that the VM gave it.
std::string_view class_name_at(PoolUser user, int index);

// The reference types that one class names. It loads a class only when the answer depends on it.
class TypeSystem {
 public:
  TypeSystem(Thread& thread, PoolUser user) : thread_(thread), class_(user.klass), pool_(user.pool) {}

  Class& klass() const { return class_; }
  SlotType self() { return named(class_.name); }
  SlotType object() { return named(jdk::object.class_name()); }
  SlotType throwable() { return named(jdk::throwable.class_name()); }
  SlotType named(std::string_view class_or_array);
  // Of a field descriptor, as the operand stack holds it.
  SlotType described(std::string_view descriptor);
  // Rejects an index that is not a class's.
  SlotType in_pool(int index);
  SlotType array_of(SlotType component);

  // Empty unless it is a kObject.
  std::string_view name(SlotType type) const;
  bool is_array(SlotType type) const { return name(type).starts_with('['); }
  std::string describe(SlotType type) const;

  bool is_assignable(SlotType from, SlotType to);
  Class& load(std::string_view name);

 private:
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  bool is_assignable(std::string_view from, std::string_view to);

  Thread& thread_;
  Class& class_;
  const ConstantPool& pool_;
  std::unordered_map<std::string, uint32_t, NameHash, std::equal_to<>> numbers_;
  std::vector<std::string_view> names_;
};

}  // namespace demi
