// The values of the SSA graph, and the frame states in which the interpreter can take over.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "jit/ir/ops.h"
#include "jit/origin.h"
#include "runtime/records/class.h"

namespace demi::jit {

struct Block;
struct Node;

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

enum class Resume : uint8_t {
  // Run the instruction at the offset.
  kExecute,
  // The instruction has taken its operands; its result comes from the inlined callee, or from the node.
  kAwait,
  // Throw the one value on the operand stack, at the offset.
  kThrow,
  // Take one more value from the operand stack, unlock it unless it is null, and run the instruction at the offset.
  kUnlock,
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
  // A caller holds that lock already, so it is taken for this activation only when that is deoptimized.
  bool borrows_lock = false;
  // The instruction is a call that --count-sites has counted, so the interpreter must not.
  bool is_counted = false;
  // For passes that visit each state once; see Graph::new_visit().
  uint32_t visit = 0;
};

// The array_length of a string builder whose inputs are not its fields, but the values that have been appended to it.
inline constexpr int32_t kChainOfAppends = -1;

// The shape of a Virtual node. Within one chain of states, Virtual nodes with the same shape record are one object.
// Virtual nodes may name each other, but not in a cycle.
struct VirtualObject {
  Class* klass;
  int32_t array_length;
  // One for each input. The rest of the object is zero.
  std::span<const Access> fields;
  // It came from valueOf, so the cached box stands for it if there is one.
  bool is_box = false;
};

struct Node {
  Op op;
  ValueType type;
  // Its only use is as an input of the next node, so one instruction may do both. The last pass sets it.
  bool is_fused = false;
  // It is one of kDeferrable and is in no block: only states need it, and deoptimization works it out.
  bool is_deferred = false;
  // Dense, for side tables.
  uint32_t id = 0;
  std::span<Node*> inputs{};
  // Of the type that ops.h gives for the operation.
  Payload payload{};
  // If it needs checked inputs: the tests that may be what makes it safe, and that it must stay below. See guards.h.
  std::span<Node*> guards{};
  // Holds wherever the node's value is available.
  Stamp stamp{};
  // Every node that exits or is a safepoint has one. A load or a store with one doubles as a null check of its base.
  FrameState* state = nullptr;
  // The bytecode that it came from, for listings and samples. It decides nothing.
  Origin origin{};
  Block* block = nullptr;
  // Set when all its uses should use another node; Graph::apply_replacements() makes them.
  Node* replacement = nullptr;

  Node& input(size_t index) const { return *inputs[index]; }
  bool is(Op wanted) const { return op == wanted; }

  template <typename T>
  bool holds() const {
    return std::holds_alternative<T>(payload);
  }
  template <typename T>
  T& as() {
    DEMI_ASSERT(holds<T>());
    return *std::get_if<T>(&payload);
  }
  template <typename T>
  const T& as() const {
    return const_cast<Node*>(this)->as<T>();
  }

  uint16_t effects() const {
    uint16_t all = info(op).effects;
    if (op == Op::kLoad && access().is_pinned) all |= kUnique;
    if (op == Op::kLoad && access().alias == kImmutable) return all & ~kReads;
    return (all & kTests) != 0 && test().skips_null ? all | kNeedsCheckedInputs : all;
  }
  bool has(uint16_t any_of) const { return (effects() & any_of) != 0; }
  // Whether another node with the same operation, payload and inputs always has the same value.
  bool is_numberable() const { return !has(kReads | kWrites | kBarrier | kStays | kUnique); }
  bool is_floating() const { return type == Type::kFloat || type == Type::kDouble; }
  // Whether it gives a vector, or stores one.
  bool is_vector() const { return type.is_vector() || (op == Op::kStore && stored().type.is_vector()); }

  bool is_constant() const { return op == Op::kConstant; }
  bool is_constant(int64_t value) const { return is_constant() && object() == nullptr && bits() == value; }
  // Of a constant.
  int64_t bits() const { return as<Literal>().bits; }
  Ref* object() const { return as<Literal>().object; }
  int32_t as_int() const { return static_cast<int32_t>(bits()); }
  Class& as_class() const { return *at_address<Class>(bits()); }

  // Of a node that tests.
  Test& test() { return holds<Check>() ? as<Check>().test : as<Choice>().test; }
  const Test& test() const { return const_cast<Node*>(this)->test(); }
  // Of an If or a Select.
  float& probability() { return as<Choice>().probability; }
  float probability() const { return as<Choice>().probability; }

  // Of a load or a store.
  Access& access() { return as<Access>(); }
  const Access& access() const { return as<Access>(); }
  Node* index() const { return inputs.size() == (op == Op::kStore ? 3 : 2) ? inputs[1] : nullptr; }
  Node& stored() const { return *inputs.back(); }

  // The memory that it reads or writes.
  Alias alias() const {
    if (holds<Access>()) return access().alias;
    return holds<NativeCall>() ? as<NativeCall>().alias : kAnyMemory;
  }
};

inline constexpr std::array kDeferrable{Op::kAdd, Op::kSub, Op::kMul, Op::kAnd, Op::kOr,
                                        Op::kXor, Op::kShl, Op::kShr, Op::kUshr};

inline bool is_access(const Node& node) { return node.holds<Access>(); }
inline bool is_allocation(const Node& node) { return node.is(Op::kNew) || node.is(Op::kNewArray); }
inline bool is_call(const Node& node) { return node.holds<const CallInfo*>() || node.holds<NativeCall>(); }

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

// The same for a state and its callers, but for those that a walk with this Graph::new_visit() has seen.
template <typename Visit>
void for_each_unseen_slot(FrameState* state, uint32_t walk, Visit visit) {
  for (; state != nullptr && state->visit != walk; state = state->caller) {
    state->visit = walk;
    for_each_slot(*state, visit);
  }
}

// Calls `visit(Node&)` for each value that deoptimizing in a state needs, those in Virtual nodes too; perhaps twice.
template <typename Visit>
void for_each_state_value(Node& value, Visit& visit) {
  if (!value.is(Op::kVirtual) && !value.is_deferred) return visit(value);
  for (Node* field : value.inputs) for_each_state_value(*field, visit);
}
template <typename Visit>
void for_each_state_value(FrameState* state, Visit visit) {
  for (; state != nullptr; state = state->caller) {
    for_each_slot(*state, [&](Node* value) { for_each_state_value(*value, visit); });
  }
}

}  // namespace demi::jit
