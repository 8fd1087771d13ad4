// Puts a loop of vector operations in front of a straight one that counts up by one, has no guard or poll left, and
// only works on the elements at its counter, or at a fixed distance from it, and on integer sums, minima and the like.
// If two accesses might meet within one vector, the preheader tests that and skips the new loop if they do.
#include <algorithm>

#include "jit/ir/target.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"
#include "runtime/objects/object.h"

namespace demi::jit {
namespace {

bool is_reducing(Op op) {
  return op == Op::kAdd || op == Op::kAnd || op == Op::kOr || op == Op::kXor || op == Op::kMin || op == Op::kMax;
}

// Whether the low bits of the result depend only on the low bits of the inputs.
bool ignores_high_bits(Op op) { return op == Op::kSub || op == Op::kMul || (is_reducing(op) && op < Op::kMin); }

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted), simplifier_(graph) {}

  bool run() {
    if (!counted_.counter.step->is_constant(1) || !classify() || !choose_lanes()) return false;
    if (trip_count(loop_) < tunables::kVectorRounds * lanes_ || !std::ranges::all_of(work_, [&](const Node* node) {
          return has_vector_form(node->op, operand_type(*node), lane_type(*node));
        })) {
      return false;
    }
    Node* limit = safe_limit();
    if (limit == nullptr) return false;
    build(open_loop(*limit));
    return true;
  }

 private:
  enum class Kind : uint8_t { kInvariant, kIndex, kElement, kPartial };
  struct Role {
    Kind kind = Kind::kInvariant;
    // For a partial result, the phi that it is on its way to.
    const Node* phi = nullptr;
    Node* copy = nullptr;
  };

  struct Front {
    Block* preheader;
    Block* header;
    Block* body;
    Block* exit;
    Node* counter;
  };

  Role role(const Node& node) const { return loop_.defines(node) ? roles_.at(&node) : Role{}; }
  static Op reduction_of(const Node& phi) {
    const Node* next = phi.inputs[1];
    if (next->is(Op::kSelect)) next = next->inputs[next->inputs[2] == &phi ? 3 : 2];
    return next->is(Op::kSub) ? Op::kAdd : next->op;
  }

  bool classify() {
    for (const Node* phi : loop_.header->phis) {
      bool is_counter = phi == counted_.counter.phi;
      if (!is_counter && (phi->is_floating() || !is_reducing(reduction_of(*phi)))) return false;
      roles_[phi] = {is_counter ? Kind::kIndex : Kind::kPartial, phi};
    }
    for (Node* node : loop_.latch().nodes) {
      if (node->is(Op::kGoto)) continue;
      std::optional<Role> found = is_access(*node) ? classify_access(*node) : classify_arithmetic(*node);
      if (!found) return false;
      roles_[node] = *found;
      if (found->kind != Kind::kIndex) work_.push_back(node);
    }
    return !accesses_.empty() && std::ranges::all_of(loop_.header->phis, [&](const Node* phi) {
      return phi == counted_.counter.phi || role(phi->input(1)).phi == phi;
    });
  }

  std::optional<Role> classify_access(Node& node) {
    const Access& access = node.access();
    bool is_element = node.index() != nullptr && role(*node.index()).kind == Kind::kIndex &&
                      !loop_.defines(node.input(0)) && access.offset == kArrayDataOffset &&
                      access.alias == array_alias(access.type) && access.type != Type::kRef;
    Kind stored = node.is(Op::kStore) ? role(node.stored()).kind : Kind::kElement;
    if (!is_element || stored == Kind::kIndex || stored == Kind::kPartial) return std::nullopt;
    accesses_.push_back(&node);
    return Role{Kind::kElement};
  }

  // It chooses between two elements, or between two partial results of one phi.
  std::optional<Role> classify_select(const Node& node) const {
    auto is_plain = [&](const Node* input) { return role(*input).phi == nullptr && role(*input).kind != Kind::kIndex; };
    if (node.test().condition >= Condition::kBelow || !std::ranges::all_of(node.inputs.first(2), is_plain))
      return std::nullopt;
    if (std::ranges::all_of(node.inputs, is_plain)) return Role{Kind::kElement};
    Role partial = role(node.input(2));
    bool is_partial = partial.kind == Kind::kPartial && role(node.input(3)).phi == partial.phi;
    return is_partial ? std::optional(partial) : std::nullopt;
  }

  std::optional<Role> classify_arithmetic(const Node& node) const {
    if (node.is(Op::kSelect)) return classify_select(node);
    if (node.has(~(kCommutes | kNeedsCheckedInputs)) || node.inputs.empty() || node.inputs.size() > 2)
      return std::nullopt;
    if (node.op >= Op::kShl && node.op <= Op::kUshr && !node.input(1).is_constant()) return std::nullopt;
    Role first = role(node.input(0));
    Role second = node.inputs.size() == 2 ? role(node.input(1)) : Role{};
    if (node.has(kCommutes) && (first.kind == Kind::kInvariant || second.kind == Kind::kPartial))
      std::swap(first, second);
    Op op = node.is(Op::kSub) ? Op::kAdd : node.op;
    if (second.kind == Kind::kIndex || second.kind == Kind::kPartial) return std::nullopt;
    if (first.kind == Kind::kIndex && (op != Op::kAdd || second.kind != Kind::kInvariant)) return std::nullopt;
    if (first.kind == Kind::kPartial && op != reduction_of(*first.phi)) return std::nullopt;
    return Role{first.kind == Kind::kInvariant ? Kind::kElement : first.kind,
                first.kind == Kind::kPartial ? first.phi : nullptr};
  }

  // Ints that come from bytes or shorts and only go back into them are worked on at that width.
  bool choose_lanes() {
    Type element = accesses_[0]->access().type;
    auto stays_narrow = [&](const Node* node) {
      return is_access(*node) ? size_shift(node->access().type) == size_shift(element)
                              : node->type == Type::kInt && ignores_high_bits(node->op);
    };
    if (widened(element) != element && loop_.header->phis.size() == 1 && std::ranges::all_of(work_, stays_narrow)) {
      int_lane_ = size_shift(element) == 0 ? Type::kByte : Type::kShort;
    }
    int widest = 0;
    for (const Node* node : work_)
      widest = std::max({widest, size_shift(lane_type(*node)), size_shift(operand_type(*node))});
    lanes_ = vector_bytes() >> widest;
    // Half of a short vector would be no vector.
    return std::ranges::all_of(work_,
                               [&](const Node* node) { return vector_of(lane_type(*node)).bytes() > sizeof(Value); });
  }

  Type lane_type(Type type) const { return widened(type) == Type::kInt ? int_lane_ : type; }
  // Of what the node gives, or for a store of what it puts in memory.
  Type lane_type(const Node& node) const {
    bool truncates = node.is(Op::kStore) && int_lane_ == Type::kInt;
    return truncates ? node.access().type : lane_type(node.is(Op::kStore) ? node.access().type : node.type.lane);
  }
  Type operand_type(const Node& node) const {
    if (node.is(Op::kLoad)) return int_lane_ == Type::kInt ? node.access().type : int_lane_;
    return lane_type(node.is(Op::kStore) ? node.stored().type : node.input(0).type);
  }
  ValueType vector_of(Type lane) const { return {lane, lanes_}; }

  // What an index adds to the counter.
  Node& distance_of(Node& index) {
    if (&index == counted_.counter.phi) return graph_.constant(0);
    auto part = [&](Node& input) { return loop_.defines(input) ? &distance_of(input) : &input; };
    return simplifier_.add(index.op, Type::kInt, {part(index.input(0)), part(index.input(1))});
  }

  // Null if two accesses are sure to meet.
  Node* safe_limit() {
    Preheader preheader(simplifier_, loop_);
    Node* limit = &limit_for_several(simplifier_, counted_, lanes_);
    for (size_t later = 0; later < accesses_.size(); ++later) {
      for (size_t earlier = 0; earlier < later && limit != nullptr; ++earlier) {
        limit = unless_meeting(*accesses_[earlier], *accesses_[later], *limit);
      }
    }
    return limit;
  }

  // A vector does the earlier access of a later iteration too soon.
  Node* unless_meeting(const Node& earlier, const Node& later, Node& limit) {
    if (earlier.access().alias != later.access().alias || (earlier.is(Op::kLoad) && later.is(Op::kLoad))) return &limit;
    Node& gap = simplifier_.add(Op::kSub, Type::kInt, {&distance_of(*later.index()), &distance_of(*earlier.index())});
    Comparison is_near{{Condition::kBelow},
                       &simplifier_.add(Op::kAdd, Type::kInt, {&gap, &graph_.constant(-1)}),
                       &graph_.constant(lanes_ - 1)};
    Comparison is_same{{Condition::kEqual}, earlier.inputs[0], later.inputs[0]};
    if (simplifier_.decide(is_near) == false) return &limit;
    Node& never = graph_.constant(INT32_MIN);
    Node& safe = simplifier_.select(is_near, simplifier_.select(is_same, never, limit), limit);
    return &safe == &never ? nullptr : &safe;
  }

  Node& add(Block& block, Op op, ValueType type, std::initializer_list<Node*> inputs, const Payload& payload = {}) {
    Node& node = graph_.new_node(op, type, inputs, payload);
    insert_at_end(block, node);
    return node;
  }

  // An empty loop with a counter, between the old one and its preheader. Its exit is the old one's new preheader.
  Front open_loop(Node& limit) {
    Block& preheader = loop_.preheader();
    double rounds = loop_.latch().frequency / lanes_;
    Block& exit = split_edge(graph_, preheader, *loop_.header);
    Block& header = split_edge(graph_, preheader, exit);
    Block& body = graph_.new_block(rounds);
    append(body, graph_.new_node(Op::kGoto, Type::kVoid));
    add_edge(header, body);
    add_edge(body, header);
    header.frequency += rounds;
    leave_remainder(loop_, preheader.frequency, lanes_);

    Node& counter = new_phi(graph_, header, Type::kInt);
    counter.stamp = counted_.counter.phi->stamp;
    counter.inputs[0] = std::exchange(counted_.counter.phi->inputs[0], &counter);
    Node& test = graph_.new_node(Op::kIf, Type::kVoid, {&counter, &limit});
    test.test() = {Condition::kGreaterOrEqual};
    test.probability() = static_cast<float>(preheader.frequency / header.frequency);
    header.nodes.clear();
    append(header, test);
    return {&preheader, &header, &body, &exit, &counter};
  }

  Node& vector_phi(Block& header, Node& start) {
    Node& phi = new_phi(graph_, header, start.type);
    phi.inputs[0] = &start;
    return phi;
  }

  void build(const Front& front) {
    auto broadcast = [&](Node& value) {
      return &add(*front.preheader, Op::kBroadcast, vector_of(lane_type(value.type)), {&value});
    };
    for (Node* phi : loop_.header->phis) {
      Op op = reduction_of(*phi);
      Node& start = op == Op::kAdd || op == Op::kXor ? graph_.constant(phi->type, 0) : phi->input(0);
      roles_[phi].copy = phi == counted_.counter.phi ? front.counter : &vector_phi(*front.header, *broadcast(start));
    }
    for (Node* node : loop_.latch().nodes) {
      if (!roles_.contains(node)) continue;
      Node& copy = *(roles_[node].copy = &graph_.copy(*node));
      bool is_vector = role(*node).kind != Kind::kIndex;
      for (size_t i = 0; i < copy.inputs.size(); ++i) {
        bool is_scalar =
            is_access(copy) ? i < 2 : !is_vector || (i == 1 && copy.op >= Op::kShl && copy.op <= Op::kUshr);
        Node& input = copy.input(i);
        copy.inputs[i] = loop_.defines(input) ? role(input).copy : is_scalar ? &input : broadcast(input);
      }
      if (is_vector) widen(copy, *node);
      insert_at_end(*front.body, copy);
    }
    front.counter->inputs[1] = &add(*front.body, Op::kAdd, Type::kInt, {front.counter, &graph_.constant(lanes_)});
    for (Node* phi : loop_.header->phis) {
      if (phi != counted_.counter.phi) reduce(*phi, *front.exit);
    }
    add(*front.exit, Op::kEndVectors, Type::kVoid, {});
  }

  void widen(Node& copy, const Node& scalar) const {
    if (is_access(copy)) copy.access().type = operand_type(scalar);
    if (!copy.is(Op::kStore)) copy.type = vector_of(lane_type(scalar));
    copy.stamp = {};
  }

  // Folds the vector in halves down to one value, with which the old loop starts.
  void reduce(Node& phi, Block& exit) {
    Op op = reduction_of(phi);
    Node* vector = role(phi).copy;
    vector->inputs[1] = role(phi.input(1)).copy;
    for (int half = (lanes_ << size_shift(phi.type)) / 2; half >= 1 << size_shift(phi.type); half /= 2) {
      Node& upper = add(exit, Op::kUpperHalf, vector->type, {vector}, ByteCount{half});
      vector = &add(exit, op, vector->type, {vector, &upper});
    }
    phi.inputs[0] = &add(exit, op, phi.type, {&add(exit, Op::kFirstLane, phi.type, {vector}), phi.inputs[0]});
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  Simplifier simplifier_;
  std::unordered_map<const Node*, Role> roles_;
  // The nodes that become vectors, and the loads and stores among them.
  std::vector<Node*> work_;
  std::vector<Node*> accesses_;
  Type int_lane_ = Type::kInt;
  // Iterations for each vector.
  int lanes_ = 0;
};

}  // namespace

bool vectorize_loops(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    if (loop.blocks.size() != 2 || loop.header->nodes.size() != 1) continue;
    if (std::optional<CountedLoop> counted = as_divisible(loop)) changed |= Vectorizer(graph, loop, *counted).run();
  }
  if (changed) graph.analyze();
  return changed;
}

}  // namespace demi::jit
