// The values of the SSA graph, and the frame states in which the interpreter can take over.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "jit/ir/ops.h"
#include "jit/ir/reasons.h"
#include "runtime/records/class.h"

namespace demi::jit {

struct Block;
struct CallInfo;
struct Node;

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

struct Test {
  Condition condition = Condition::kEqual;
  // The answer if a float or a double is NaN, or if an instance test meets null.
  bool if_special = false;

  bool is_instance_test() const { return condition >= Condition::kInstance; }
  Test negated() const { return {static_cast<Condition>(static_cast<int>(condition) ^ 1), !if_special}; }
  // The same test with left and right exchanged. Not for instance tests.
  Test mirrored() const {
    constexpr std::array<uint8_t, 10> kMirror{0, 1, 4, 5, 2, 3, 8, 9, 6, 7};
    return {static_cast<Condition>(kMirror[static_cast<int>(condition)]), if_special};
  }
};

// What is certain of a value.
struct Stamp {
  // A reference is null, or an instance of this class, if set.
  Low<Class> klass = nullptr;
  bool is_exact = false;
  bool is_non_null = false;
  // An int's range.
  int32_t low = INT32_MIN;
  int32_t high = INT32_MAX;

  static Stamp exactly(Class& klass) { return {&klass, true, true}; }
  static Stamp range(int32_t low, int32_t high) { return {nullptr, false, false, low, high}; }
};

// Memory with two different aliases never overlaps, unless one is kAnyMemory. The alias of a field is its record's
// address, and that of an array element is array_alias().
using Alias = uint32_t;
inline constexpr Alias kAnyMemory = 0;
// Never written while compiled code could see it change, so a load of it reads nothing and is numbered like arithmetic.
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

  bool operator==(const Access&) const = default;
};

enum class Resume : uint8_t {
  // Run the instruction at the offset.
  kExecute,
  // The instruction has taken its operands; its result comes from the inlined callee, or from the node.
  kAwait,
  // Throw the one value on the operand stack, at the offset.
  kThrow,
};

// An interpreted frame. States are shared between nodes, so a pass that changes one for some nodes only makes a copy.
struct FrameState {
  Method* method;
  // The profile that guided this activation, in which its failed guesses are marked.
  MethodProfile* profile;
  int bci;
  Resume resume;
  // The local variables, then the operand stack; null where dead.
  std::span<Node*> slots;
  // What a synchronized method has locked.
  Node* locked;
  FrameState* caller;
  // For passes that visit each state once; see Graph::new_visit().
  uint32_t visit = 0;
};

// The shape of a Virtual node. Within one chain of states, Virtual nodes with the same shape record are one object.
// Virtual nodes may name each other, but not in a cycle.
struct VirtualObject {
  Class* klass;
  int32_t array_length;
  // One for each input. The rest of the object is zero.
  std::span<const Access> fields;
};

struct Node {
  Op op;
  // kInt, kLong, kFloat, kDouble or kRef; kVoid if it has no value.
  Type type;
  Test test{};
  Reason reason = Reason::kUnreached;
  // A test's object is known not to be null. The test then needs checked inputs.
  bool skips_null_test = false;
  // A store of a reference needs no card, because its object was allocated since the last safepoint.
  bool skips_card = false;
  // More than 1 for an operation on vectors, which count as that many doubles and never live across a safepoint. Its
  // operands' lanes are really of `access.type`, and its result's of `lane_type`.
  uint8_t lanes = 1;
  // Dense, for side tables.
  uint32_t id = 0;
  // Of an If or a Select: how likely the test is to hold.
  float probability = 0.5F;
  std::span<Node*> inputs{};
  // See ops.h. For a Parameter, its index; for a Virtual, how many times the thread has locked it.
  int64_t number = 0;
  Access access{};
  // Holds wherever the node's value is available.
  Stamp stamp{};
  // Every node that exits or is a safepoint has one. A load or a store with one doubles as a null check of its base.
  FrameState* state = nullptr;
  // The bytecode that it came from, for listings.
  const Method* method = nullptr;
  int bci = 0;
  Type lane_type = Type::kVoid;
  Block* block = nullptr;
  // Set when all its uses should use another node; Graph::apply_replacements() makes them.
  Node* replacement = nullptr;
  union {
    const void* payload = nullptr;
    // A handle of the compiling thread. Two constants of one object are one node.
    Ref* object;
    const CallInfo* call;
    const VirtualObject* shape;
  };

  Node& input(size_t index) const { return *inputs[index]; }
  bool is(Op wanted) const { return op == wanted; }
  uint16_t effects() const {
    if (op == Op::kLoad && access.alias == kImmutable) return kNeedsCheckedInputs;
    return info(op).effects | (skips_null_test ? kNeedsCheckedInputs : 0);
  }
  bool has(uint16_t any_of) const { return (effects() & any_of) != 0; }
  // Whether another node with the same operation and inputs always has the same value.
  bool is_numberable() const { return !has(kReads | kWrites | kBarrier | kStays | kUnique); }

  bool is_constant() const { return op == Op::kConstant; }
  bool is_constant(int64_t value) const { return is_constant() && object == nullptr && number == value; }
  bool is_floating() const { return type == Type::kFloat || type == Type::kDouble; }
  int32_t as_int() const { return static_cast<int32_t>(number); }
  Class& as_class() const { return *at_address<Class>(number); }

  // Of a load or a store.
  Node* index() const { return inputs.size() == (op == Op::kStore ? 3 : 2) ? inputs[1] : nullptr; }
  Node& stored() const { return *inputs.back(); }
};

inline bool is_call(const Node& node) { return node.op >= Op::kCall && node.op <= Op::kCallWriter; }

// The node that stands for this one now.
inline Node* current(Node* node) {
  while (node != nullptr && node->replacement != nullptr) node = node->replacement;
  return node;
}

// Calls `visit(Node*&)` for each value in one state, leaving out its callers. It does not look into Virtual nodes.
template <typename Visit>
void for_each_slot(FrameState& state, Visit visit) {
  for (Node*& slot : state.slots) {
    if (slot != nullptr) visit(slot);
  }
  if (state.locked != nullptr) visit(state.locked);
}

// Calls `visit(Node&)` for each value that deoptimizing in a state needs, those in Virtual nodes too; perhaps twice.
template <typename Visit>
void for_each_state_value(Node& value, Visit& visit) {
  if (!value.is(Op::kVirtual)) return visit(value);
  for (Node* field : value.inputs) for_each_state_value(*field, visit);
}
template <typename Visit>
void for_each_state_value(FrameState* state, Visit visit) {
  for (; state != nullptr; state = state->caller) {
    for_each_slot(*state, [&](Node* value) { for_each_state_value(*value, visit); });
  }
}

}  // namespace demi::jit
