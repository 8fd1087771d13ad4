// The records of fields and methods.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "runtime/base/value.h"

namespace demi {

struct Class;
struct CompiledCode;
struct Method;
struct MethodLinks;
struct Translation;
class ConstantPool;
class FrameAnalysis;
class MethodProfile;
class Thread;

// An address in kCodeRegion.
using CodeAddress = uint32_t;

// JVMS 4.1, 4.5 and 4.6.
inline constexpr uint16_t kAccPublic = 0x0001;
inline constexpr uint16_t kAccPrivate = 0x0002;
inline constexpr uint16_t kAccProtected = 0x0004;
inline constexpr uint16_t kAccStatic = 0x0008;
inline constexpr uint16_t kAccFinal = 0x0010;
inline constexpr uint16_t kAccSynchronized = 0x0020;
inline constexpr uint16_t kAccSuper = 0x0020;
inline constexpr uint16_t kAccVolatile = 0x0040;
inline constexpr uint16_t kAccBridge = 0x0040;
inline constexpr uint16_t kAccTransient = 0x0080;
inline constexpr uint16_t kAccVarargs = 0x0080;
inline constexpr uint16_t kAccNative = 0x0100;
inline constexpr uint16_t kAccInterface = 0x0200;
inline constexpr uint16_t kAccAbstract = 0x0400;
inline constexpr uint16_t kAccStrict = 0x0800;
inline constexpr uint16_t kAccSynthetic = 0x1000;
inline constexpr uint16_t kAccAnnotation = 0x2000;
inline constexpr uint16_t kAccEnum = 0x4000;
inline constexpr uint16_t kAccModule = 0x8000;

// What the class library's annotations, or the VM itself, say of a member.
enum Trait : uint16_t {
  kCallerSensitive = 1 << 0,
  kHiddenFrame = 1 << 1,
  kLambdaForm = 1 << 2,
  kForceInline = 1 << 3,
  kDontInline = 1 << 4,
  kReservedStackAccess = 1 << 5,
  kStable = 1 << 6,
  // A final that reflection may not set: a static one, or one of a record or a hidden class.
  kTrustedFinal = 1 << 7,
  // A field that the VM added, and reflection does not show.
  kInjected = 1 << 8,
  kChangesCurrentThread = 1 << 9,
};

struct Member {
  Class* holder = nullptr;
  std::string_view name;
  std::string_view descriptor;
  // The member's attributes in the class file, starting at their count. Null if it has no class file.
  const uint8_t* attributes = nullptr;
  uint16_t access = 0;
  uint16_t traits = 0;

  bool is_public() const { return (access & kAccPublic) != 0; }
  bool is_private() const { return (access & kAccPrivate) != 0; }
  bool is_protected() const { return (access & kAccProtected) != 0; }
  bool is_static() const { return (access & kAccStatic) != 0; }
  bool is_final() const { return (access & kAccFinal) != 0; }
  bool has(Trait trait) const { return (traits & trait) != 0; }
};

struct Field : Member {
  // Within the object or, for a static, within the holder's mirror.
  uint32_t offset = 0;

  Type type() const { return type_of_letter(descriptor[0]); }
  bool is_volatile() const { return (access & kAccVolatile) != 0; }
};

struct ExceptionHandler {
  uint16_t start;
  uint16_t end;
  uint16_t target;
  // A constant pool index; zero catches everything.
  uint16_t catch_type;
};

// The methods of MethodHandle that stand for a jump to another method. The VM makes one for each erased signature.
enum class Linker : uint8_t { kNone, kInvokeBasic, kToStatic, kToSpecial, kToVirtual, kToInterface };

// A method written in C++. Its arguments are the slots of its frame, so the collector keeps them up to date.
using Builtin = Value (*)(Thread& thread, Value* arguments);

inline constexpr int kNoSlot = -1;

// A method's code never changes. An agent that redefines it makes another record, a *revision*, to which calls are sent
// on. Only frames, compiled code and profiles name a revision; tables, call targets and reflection keep the original.
struct Revision {
  Method* original;
  // That of the class file that it came in.
  const ConstantPool* pool;
};

struct Method : Member {
  // Where compiled code calls it: its compiled code, or a trampoline into the interpreter. See entry_points.h.
  std::atomic<CodeAddress> entry = 0;
  int32_t vtable_index = kNoSlot;
  // The receiver counts.
  uint16_t argument_slots = 0;
  uint16_t max_locals = 0;
  uint16_t max_stack = 0;
  Type result_type = Type::kVoid;
  Linker linker = Linker::kNone;
  // True only if no argument is a long, a float or a double.
  bool has_plain_arguments = false;
  // Set when a linked class replaces this method in its vtable.
  std::atomic<bool> is_overridden = false;
  // Empty if native or abstract. It is the class file's, unless linking has inlined subroutines. Then the handlers that
  // follow it are followed in turn by two bytes for each of its own: the offset that it had in the class file.
  std::span<const uint8_t> bytecode;
  // Null in an original.
  Low<const Revision> revision = nullptr;
  // Set with the world stopped: an original's latest revision, or an outdated revision's original.
  Low<Method> successor = nullptr;

  std::atomic<CompiledCode*> compiled = nullptr;
  MethodLinks* links = nullptr;
  std::atomic<MethodProfile*> profile = nullptr;
  std::atomic<FrameAnalysis*> analysis = nullptr;
  // How the interpreter runs it. Null until it is first called there.
  std::atomic<Translation*> translation = nullptr;
  // A native's binding, made on the first call.
  std::atomic<void*> prepared = nullptr;

  bool is_native() const { return (access & kAccNative) != 0; }
  bool is_abstract() const { return (access & kAccAbstract) != 0; }
  bool is_synchronized() const { return (access & kAccSynchronized) != 0; }
  bool is_constructor() const { return name == "<init>"; }

  // What its code and its attributes index. Defined in class.h.
  inline const ConstantPool& pool() const;
  const Method& original() const { return revision != nullptr ? *revision->original : *this; }
  // What a call of it runs.
  Method& latest() { return successor != nullptr ? successor->latest() : *this; }

  // These decode the Code attribute, which follows the bytecode.
  int handler_count() const;
  ExceptionHandler handler(int index) const;
  // The offset that an instruction has in the class file.
  int written_bci(int bci) const;
  // -1 if the class file does not say.
  int line_at(int bci) const;

  // "java.lang.String.length", in UTF-8.
  std::string java_name() const;
};

// Calls `visit(Type, std::string_view descriptor)` for each parameter of a well-formed method descriptor.
template <typename Visit>
void for_each_parameter(std::string_view descriptor, Visit visit) {
  for (size_t start = 1; descriptor[start] != ')';) {
    size_t last = descriptor.find_first_not_of('[', start);
    if (descriptor[last] == 'L') last = descriptor.find(';', last);
    visit(type_of_letter(descriptor[start]), descriptor.substr(start, last + 1 - start));
    start = last + 1;
  }
}

}  // namespace demi
