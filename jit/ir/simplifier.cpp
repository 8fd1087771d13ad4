#include "jit/ir/simplifier.h"

#include <algorithm>

#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

int64_t number_of(const Test& test) { return 2 * static_cast<int>(test.condition) + (test.if_special ? 1 : 0); }

// What tells apart the payloads of an operation that can be numbered.
struct PayloadNumber {
  int64_t operator()(const Choice& choice) const { return number_of(choice.test); }
  int64_t operator()(const Access& access) const {
    return int64_t{access.offset} << 8 | static_cast<char>(access.type);
  }
  int64_t operator()(const StoredType& stored) const { return static_cast<char>(stored.type); }
  int64_t operator()(const NativeCall& call) const { return reinterpret_cast<int64_t>(call.function); }
  int64_t operator()(Rounding mode) const { return static_cast<int>(mode); }
  int64_t operator()(Unordered result) const { return static_cast<int>(result); }
  int64_t operator()(None /*nothing*/) const { return 0; }
  int64_t operator()(const auto& /*other*/) const { fatal("a payload cannot be numbered"); }
};

bool is_same(const Stamp& first, const Stamp& second) {
  return first.klass == second.klass && first.is_exact == second.is_exact && first.is_non_null == second.is_non_null &&
         first.low == second.low && first.high == second.high;
}

}  // namespace

Node& Simplifier::make(Op op, ValueType type, std::initializer_list<Node*> inputs, const Payload& payload) {
  Node& node = graph_.new_node(op, type, inputs, payload);
  node.origin = origin;
  return node;
}

void Simplifier::add_guard(const Comparison& comparison, Reason reason, FrameState* state) {
  Node& guard = make(Op::kGuard, Type::kVoid, {comparison.left, comparison.right}, Check{comparison.test, reason});
  guard.state = state;
  add(guard);
}

Node& Simplifier::select(Comparison comparison, Node& if_true, Node& if_false) {
  Node& node = make(Op::kSelect, if_true.type, {comparison.left, comparison.right, &if_true, &if_false},
                    Choice{comparison.test});
  if (node.type == Type::kRef) node.stamp = either(if_true.stamp, if_false.stamp);
  return add(node);
}

Node& Simplifier::add(Node& node) {
  if (node.is_vector()) {
    append(*block, node);
    return node;
  }
  Node* simpler = node.has(kTests) ? add_test(node) : fold_header_load(node);
  if (simpler == nullptr) simpler = fold_arithmetic(*this, node);
  return simpler != nullptr ? *simpler : keep(node);
}

Node& Simplifier::keep(Node& node) {
  Stamp here;
  if (node.type == Type::kInt && !node.inputs.empty()) {
    // The node's own stamp must survive its being moved, so what the tests above it add is only a fact of this block.
    const Node& left = node.input(std::max<size_t>(node.inputs.size(), 2) - 2);
    const Node& right = *node.inputs.back();
    node.stamp = both(node.stamp, range_of(node, left.stamp, right.stamp));
    here = range_of(node, stamp(left), stamp(right));
    if (here.low == here.high && node.is_numberable()) return graph_.constant(here.low);
  }
  Node* value = node.is_numberable() ? recall(key_of(node)) : nullptr;
  if (value == nullptr) {
    value = &node;
    append(*block, node);
    if (node.is_numberable()) remember(key_of(node), node);
  }
  if (node.type == Type::kInt) refine(*value, here);
  if (node.is(Op::kGuard)) assume(Comparison::of(node));
  return *value;
}

Node* Simplifier::add_test(Node& node) {
  Comparison comparison = Comparison::of(node);
  std::optional<bool> answer = decide(comparison);
  if (node.is(Op::kGuard) && answer == true) return &node;
  if (node.is(Op::kSelect) && (answer || node.inputs[2] == node.inputs[3])) {
    return node.inputs[answer == false ? 3 : 2];
  }
  node.test() = comparison.test;
  node.inputs[0] = comparison.left;
  node.inputs[1] = comparison.right;
  node.test().skips_null = node.test().is_instance_test() && stamp(*comparison.left).is_non_null;
  return nullptr;
}

Node* Simplifier::fold_header_load(Node& node) {
  if (node.is(Op::kLoad) && node.input(0).is(Op::kBox) && node.index() == nullptr) {
    const Access& value = node.input(0).as<const Boxing*>()->value;
    if (node.access().offset == value.offset && node.access().type == value.type) return node.input(0).inputs[0];
  }
  if (!node.is(Op::kLoadClass) && !node.is(Op::kArrayLength)) return nullptr;
  Node& object = node.input(0);
  if (object.is(Op::kNewArray)) return object.inputs[node.is(Op::kLoadClass) ? 0 : 1];
  Stamp known = stamp(object);
  return node.is(Op::kLoadClass) && known.is_exact ? &graph_.constant(*known.klass) : nullptr;
}

std::optional<bool> Simplifier::decide(Comparison& comparison) {
  simplify_comparison(*this, comparison);
  if (auto answer = decide_by_stamps(*this, comparison)) return answer;
  if (auto answer = recall(comparison)) return answer;
  auto [test, left, right] = comparison;
  if (test.is_instance_test() && stamp(*left).is_non_null) {
    return recall(Comparison{{test.condition, !test.if_special}, left, right});
  }
  bool is_below = test.condition == Condition::kBelow;
  if ((is_below || test.condition == Condition::kAboveOrEqual) && left->type == Type::kInt && stamp(*left).low >= 0 &&
      recall(Comparison{{Condition::kLess}, left, right}) == true) {
    return is_below;
  }
  return std::nullopt;
}

void Simplifier::assume_branch_taken() {
  if (block->predecessors.size() != 1 || !block->dominator->last().is(Op::kIf)) return;
  Comparison comparison = Comparison::of(block->dominator->last());
  assume(block->dominator->successors[0] == block ? comparison : comparison.negated());
}

void Simplifier::assume(const Comparison& comparison) {
  remember(comparison);
  auto [test, left, right] = comparison;
  if (test.is_instance_test()) {
    Stamp known;
    known.is_non_null = !test.if_special;
    if (test.condition == Condition::kInstance) {
      remember(Comparison{{Condition::kInstance, true}, left, right});
      if (right->is_constant()) {
        known.klass = &right->as_class();
        known.is_exact = declared_stamp(known.klass).is_exact;
      }
    }
    refine(*left, known);
  } else if (left->type == Type::kRef) {
    if (test.condition == Condition::kEqual) refine(*left, stamp(*right));
    if (test.condition == Condition::kNotEqual && right->is_constant(0)) refine(*left, {.is_non_null = true});
  } else if (left->type == Type::kInt) {
    if (left->is(Op::kLoadClass) && test.condition == Condition::kEqual && right->is_constant()) {
      refine(left->input(0), Stamp::exactly(right->as_class()));
    }
    assume_order(comparison);
    assume_order({test.mirrored(), right, left});
  }
}

// Narrows the left side's range.
void Simplifier::assume_order(const Comparison& comparison) {
  auto [test, left, right] = comparison;
  Stamp own = stamp(*left);
  Stamp bound = stamp(*right);
  int64_t low = own.low;
  int64_t high = own.high;
  switch (test.condition) {
    case Condition::kEqual: return refine(*left, bound);
    case Condition::kNotEqual:
      if (bound.low == bound.high && bound.low == low) ++low;
      if (bound.low == bound.high && bound.low == high) --high;
      break;
    case Condition::kLess:
      high = int64_t{bound.high} - 1;
      remember(Comparison{{Condition::kLessOrEqual}, left, right});
      break;
    case Condition::kLessOrEqual: high = bound.high; break;
    case Condition::kGreater: low = int64_t{bound.low} + 1; break;
    case Condition::kGreaterOrEqual: low = bound.low; break;
    case Condition::kBelow:
    case Condition::kBelowOrEqual:
      if (bound.low < 0) return;
      refine(*left, Stamp::range(0, INT32_MAX));
      return assume({{test.condition == Condition::kBelow ? Condition::kLess : Condition::kLessOrEqual}, left, right});
    default: return;
  }
  if (low <= high) refine(*left, Stamp::range(static_cast<int32_t>(low), static_cast<int32_t>(high)));
}

Stamp Simplifier::stamp(const Node& node) const {
  uint32_t index = node.id < newest_fact_.size() ? newest_fact_[node.id] : 0;
  for (int searched = 0; index != 0 && searched < tunables::fact_search_steps;
       ++searched, index = facts_[index].previous) {
    if (facts_[index].block->dominates(*block)) return facts_[index].stamp;
  }
  return node.stamp;
}

void Simplifier::refine(const Node& node, const Stamp& stamp) {
  Stamp before = this->stamp(node);
  Stamp after = both(before, stamp);
  if (node.is_constant() || is_same(before, after)) return;
  if (node.id >= newest_fact_.size()) newest_fact_.resize(2 * size_t{graph_.node_count()});
  facts_.push_back({after, block, newest_fact_[node.id]});
  newest_fact_[node.id] = facts_.size() - 1;
}

void Simplifier::set_immutable(Node& base, Access access, Node& value) {
  access.alias = kImmutable;
  Node& load = make(Op::kLoad, value.type, {&base}, access);
  Key key = key_of(load);
  for (uint32_t index = bucket_of(key); index != 0; index = known_[index].previous) {
    if (known_[index].key == key) known_[index].value = nullptr;
  }
  remember(key, value);
}

Simplifier::Key Simplifier::key_of(const Node& node) {
  Key key{static_cast<uint64_t>(node.op) << 8 | static_cast<char>(node.type.lane),
          std::visit(PayloadNumber{}, node.payload),
          {}};
  for (size_t i = 0; i < node.inputs.size(); ++i) key.inputs.at(i) = node.input(i).id + 1;
  if (node.has(kCommutes) && key.inputs[0] > key.inputs[1]) std::swap(key.inputs[0], key.inputs[1]);
  return key;
}

// All the spellings of one question share a key.
Simplifier::Key Simplifier::key_of(const Comparison& comparison, bool& is_negated) {
  auto [test, left, right] = comparison;
  is_negated = static_cast<int>(test.condition) % 2 == 1;
  if (is_negated) test = test.negated();
  if (test.condition == Condition::kGreater || test.condition == Condition::kAbove ||
      (test.condition == Condition::kEqual && left->id > right->id)) {
    test = test.mirrored();
    std::swap(left, right);
  }
  bool special = test.if_special && (left->is_floating() || test.is_instance_test());
  return {UINT64_MAX, number_of({test.condition, special}), {left->id, right->id}};
}

std::optional<bool> Simplifier::recall(const Comparison& comparison) {
  bool is_negated = false;
  Node* answer = recall(key_of(comparison, is_negated));
  if (answer == nullptr) return std::nullopt;
  return answer->is_constant(1) != is_negated;
}

void Simplifier::remember(const Comparison& comparison) {
  bool is_negated = false;
  Key key = key_of(comparison, is_negated);
  remember(key, graph_.constant(is_negated ? 0 : 1));
}

uint32_t& Simplifier::bucket_of(const Key& key) {
  constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
  uint64_t hash = key.operation * kMixer + key.payload;
  for (uint32_t input : key.inputs) hash = (hash + input) * kMixer;
  return buckets_[(hash >> 32) & (buckets_.size() - 1)];
}

Node* Simplifier::recall(const Key& key) {
  uint32_t index = bucket_of(key);
  for (int searched = 0; index != 0 && searched < tunables::fact_search_steps;
       ++searched, index = known_[index].previous) {
    const Known& known = known_[index];
    if (known.key == key && known.block->dominates(*block)) return known.value;
  }
  return nullptr;
}

void Simplifier::remember(const Key& key, Node& value) {
  uint32_t first = known_.size();
  known_.push_back({key, block, &value, 0});
  if (known_.size() > buckets_.size()) {
    buckets_.assign(4 * buckets_.size(), 0);
    first = 1;
  }
  for (uint32_t index = first; index < known_.size(); ++index) {
    known_[index].previous = std::exchange(bucket_of(known_[index].key), index);
  }
}

}  // namespace demi::jit
