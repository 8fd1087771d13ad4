// What a node holds besides its inputs. The table in ops.h says which of these each operation has.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "jit/ir/reasons.h"
#include "runtime/base/value.h"

namespace demi {
class MethodProfile;
struct TypeProfile;
}  // namespace demi

namespace demi::jit {

struct CallInfo;
struct Node;
struct VirtualObject;

// In pairs of opposites. Below and above are unsigned. An instance test takes an object and a class.
enum class Condition : uint8_t {
  kEqual,
  kNotEqual,
  kLess,
  kGreaterOrEqual,
  kGreater,
  kLessOrEqual,
  kBelow,
  kAboveOrEqual,
  kAbove,
  kBelowOrEqual,
  kInstance,
  kNotInstance,
};

inline constexpr std::array<std::string_view, 12> kConditionNames{
    "==", "!=", "<", ">=", ">", "<=", "u<", "u>=", "u>", "u<=", "is", "!is"};

struct Test {
  Condition condition = Condition::kEqual;
  // The answer if a float or a double is NaN, or if an instance test meets null.
  bool if_special = false;
  // An instance test's object is known not to be null, so the test needs checked inputs. The simplifier sets it.
  bool skips_null = false;

  bool is_instance_test() const { return condition >= Condition::kInstance; }
  Test negated() const { return {static_cast<Condition>(static_cast<int>(condition) ^ 1), !if_special}; }
  // The same test with left and right exchanged. Not for instance tests.
  Test mirrored() const {
    constexpr std::array<uint8_t, 10> kMirror{0, 1, 4, 5, 2, 3, 8, 9, 6, 7};
    return {static_cast<Condition>(kMirror[static_cast<int>(condition)]), if_special};
  }
};

struct Choice {
  Test test{};
  // That the test holds.
  float probability = 0.5F;
};

// The test must hold, or else the code deoptimizes for the reason.
struct Check {
  Test test{};
  Reason reason = Reason::kUnreached;
  // Its state is right only if the test really fails.
  bool presumes_failure = false;
};

// Indexes among the block's successors.
struct JumpTable {
  std::span<const uint16_t> successors;
};

// Memory with two different aliases never overlaps, unless one is kAnyMemory. The alias of a field is its record's
// address, and that of an array element is array_alias().
using Alias = uint32_t;
inline constexpr Alias kAnyMemory = 0;
// A location that has its last value by the time that any code can load it (see frontend/finals.h). Such a load reads
// nothing, and is numbered like arithmetic.
inline constexpr Alias kImmutable = 1;
constexpr Alias array_alias(Type element) {
  return static_cast<Alias>(element == Type::kBoolean ? Type::kByte : element);
}

// The address is base + offset, plus an index if there is one. An int index counts elements and is not negative; a long
// one counts bytes. The base is a reference, a class or a long. A store truncates its value to the type.
struct Access {
  Type type = Type::kVoid;
  int32_t offset = 0;
  Alias alias = kAnyMemory;
  // Lowering sets it on a store of null, or into an object that was allocated since the last safepoint.
  bool skips_barrier = false;
  // What makes this load safe is no test of its base, so it must stay where it is.
  bool is_pinned = false;

  bool operator==(const Access&) const = default;
};

// An int's bits are sign-extended, and a float's zero-extended. A reference is null, or a mirror's address, or else has
// `object`: a handle of the compiling thread. Two constants of one object are one node.
struct Literal {
  // What the bits have been asked for as. If neither, they are some other address.
  struct Uses {
    bool as_number = false;
    bool as_class = false;
  };
  int64_t bits = 0;
  Ref* object = nullptr;
  Uses uses{};
};

// How valueOf boxes one type. `cache` is a constant array of the boxes of `count` values, a power of two, from `low`
// on.
struct Boxing {
  Access value;
  Node* cache = nullptr;
  int32_t low = 0;
  int32_t count = 0;
  double cached_share = 0;
};

struct Dissolved {
  const VirtualObject* shape = nullptr;
  // How many times the thread has locked it.
  int locks = 0;
};

// In Graph::parameters.
struct ParameterIndex {
  uint32_t index = 0;
};

enum class Rounding : uint8_t { kNearest, kDown, kUp };
inline constexpr std::array<std::string_view, 3> kRoundingNames{"nearest", "down", "up"};

// What a comparison with NaN gives.
enum class Unordered : int8_t { kLess = -1, kGreater = 1 };

// No load or store is moved across any fence. Only a full one also keeps the processor from doing a later load before
// an earlier store.
enum class Ordering : uint8_t { kAcquireRelease, kFull };

// Of a narrowed int, or of an array's elements.
struct StoredType {
  Type type = Type::kVoid;
};

struct ByteCount {
  int bytes = 0;
};

// In kRecordRegion.
struct Counter {
  const uint32_t* address = nullptr;
};

// C++ that cannot collect or throw, and the memory that it touches.
struct NativeCall {
  const void* function = nullptr;
  Alias alias = kAnyMemory;
};

using None = std::monostate;
using Payload = std::variant<None, Literal, Dissolved, ParameterIndex, Choice, Check, Reason, Access, Rounding,
                             Unordered, Ordering, StoredType, ByteCount, Counter, TypeProfile*, MethodProfile*,
                             const CallInfo*, const Boxing*, NativeCall, JumpTable>;

}  // namespace demi::jit
