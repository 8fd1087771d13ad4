// Turning a well-formed class file into records that point into it.
#pragma once

#include "runtime/records/arena.h"
#include "runtime/records/attributes.h"

namespace demi {

// The first versions of the class file format that have these features.
inline constexpr int kOldestVersion = 45;
inline constexpr int kGenericsVersion = 49;
inline constexpr int kStackMapVersion = 50;
inline constexpr int kInvokeDynamicVersion = 51;
inline constexpr int kDefaultMethodVersion = 52;
inline constexpr int kModuleVersion = 53;
inline constexpr int kDynamicConstantVersion = 55;
inline constexpr int kPreviewVersion = 56;
inline constexpr int kAlwaysStrictVersion = 61;

inline constexpr size_t kMinorVersionOffset = 4;
inline constexpr size_t kMajorVersionOffset = 6;
inline constexpr size_t kPoolCountOffset = 8;

inline int major_version_of(const ConstantPool& pool) { return read_u2(pool.file() + kMajorVersionOffset); }

// The bytes that follow the tag of a constant other than a kUtf8; zero if there is no such tag.
constexpr size_t constant_size(Tag tag) {
  switch (tag) {
    case Tag::kClass:
    case Tag::kString:
    case Tag::kMethodType: return 2;
    case Tag::kMethodHandle: return 3;
    case Tag::kInteger:
    case Tag::kFloat:
    case Tag::kFieldRef:
    case Tag::kMethodRef:
    case Tag::kInterfaceMethodRef:
    case Tag::kNameAndType:
    case Tag::kDynamic:
    case Tag::kInvokeDynamic: return 4;
    case Tag::kLong:
    case Tag::kDouble: return 8;
    default: return 0;
  }
}

// JVMS table 4.4-C.
constexpr bool is_loadable(Tag tag) {
  return (tag >= Tag::kInteger && tag <= Tag::kString) || (tag >= Tag::kMethodHandle && tag <= Tag::kDynamic);
}

// What loading needs before it can make the class's record. The members have no holder yet.
struct ClassFile {
  ConstantPool* pool;
  uint16_t major_version;
  uint16_t access;
  uint16_t this_index;
  // Zero for Object.
  uint16_t super_index;
  IndexList interfaces{nullptr};
  // The file's own, then those that the VM injects.
  std::span<Field> fields{};
  std::span<Method> methods{};
  const uint8_t* attributes = nullptr;

  std::string_view name() const { return pool->text(this_index); }
};

// It checks nothing, and the bytes must last as long as the arena. The library's annotations count only if
// `is_trusted`.
ClassFile parse_class_file(const uint8_t* bytes, bool is_trusted, Arena& arena);

}  // namespace demi
