// A class's constant pool, read in place. Indexes and tags are trusted: the format check or the verifier has seen them.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

namespace demi {

inline uint16_t read_u2(const uint8_t* bytes) { return static_cast<uint16_t>(bytes[0] << 8 | bytes[1]); }
inline uint32_t read_u4(const uint8_t* bytes) { return uint32_t{read_u2(bytes)} << 16 | read_u2(bytes + 2); }

// JVMS 4.4. Entry zero, and the one after a long or a double, are kUnusable.
enum class Tag : uint8_t {
  kUnusable = 0,
  kUtf8 = 1,
  kInteger = 3,
  kFloat = 4,
  kLong = 5,
  kDouble = 6,
  kClass = 7,
  kString = 8,
  kFieldRef = 9,
  kMethodRef = 10,
  kInterfaceMethodRef = 11,
  kNameAndType = 12,
  kMethodHandle = 15,
  kMethodType = 16,
  kDynamic = 17,
  kInvokeDynamic = 18,
};

// What a method handle does (JVMS 5.4.3.5).
enum class HandleKind : uint8_t {
  kGetField = 1,
  kGetStatic,
  kPutField,
  kPutStatic,
  kInvokeVirtual,
  kInvokeStatic,
  kInvokeSpecial,
  kNewInvokeSpecial,
  kInvokeInterface,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

class ConstantPool {
 public:
  struct Entry {
    // Of its tag in the class file; zero if it is unusable.
    uint32_t offset;
    // What it has resolved to, or zero. See vm/linker/resolution.h.
    std::atomic<uint32_t> resolved;
  };

  ConstantPool(const uint8_t* file, std::span<Entry> entries) : file_(file), entries_(entries) {}

  int size() const { return static_cast<int>(entries_.size()); }
  // The one accessor that takes any index.
  Tag tag(int index) const {
    if (static_cast<size_t>(index) >= entries_.size() || entries_[index].offset == 0) return Tag::kUnusable;
    return static_cast<Tag>(file_[entries_[index].offset]);
  }

  std::string_view utf8(int index) const { return {reinterpret_cast<const char*>(body(index) + 2), first(index)}; }
  // The bits of an integer or a float, and of a long or a double.
  uint32_t bits32(int index) const { return read_u4(body(index)); }
  uint64_t bits64(int index) const { return uint64_t{bits32(index)} << 32 | read_u4(body(index) + 4); }
  // A class's name, a string's characters, or a method type's descriptor.
  std::string_view text(int index) const { return utf8(first(index)); }

  // The two indexes in an entry. The first is a member's class, or a dynamic entry's place in BootstrapMethods.
  uint16_t first(int index) const { return read_u2(body(index)); }
  uint16_t second(int index) const { return read_u2(body(index) + 2); }
  // Of a field, a method, a dynamic constant or a dynamic call.
  NameAndType member(int index) const { return {utf8(first(second(index))), utf8(second(second(index)))}; }
  std::string_view member_class_name(int index) const { return text(first(index)); }

  HandleKind handle_kind(int index) const { return static_cast<HandleKind>(*body(index)); }
  int handle_member(int index) const { return read_u2(body(index) + 1); }

  // The start of the class file.
  const uint8_t* file() const { return file_; }

  std::atomic<uint32_t>& resolved(int index) const { return entries_[index].resolved; }

  // Those of the class file, starting at their count.
  const uint8_t* class_attributes = nullptr;
  // Where each entry of BootstrapMethods starts. Worked out on first use.
  mutable std::atomic<const uint8_t**> bootstrap_methods = nullptr;

 private:
  const uint8_t* body(int index) const { return file_ + entries_[index].offset + 1; }

  const uint8_t* file_;
  std::span<Entry> entries_;
};

}  // namespace demi
