// Puts a loop of vector operations in front of a counted one that has no branch but its ways out, no poll, and only
// inductions and reductions for phis. Each access must move by one element, up or down, in each iteration.
// The old loop does the iterations that are left: those after the last whole vector, or from the first vector in which
// a lane would leave the loop or fail a guard. So all such tests must come before the first store.
// If two accesses might meet within one vector, the preheader tests that and skips the new loop if they do.
#include <algorithm>
#include <unordered_map>

#include "jit/ir/target.h"
#include "jit/passes/linear_sum.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "jit/passes/reductions.h"
#include "jit/passes/vector_code.h"
#include "runtime/base/tunables.h"
#include "runtime/base/tunables_loops.h"

namespace demi::jit {
namespace {

uint64_t power(uint64_t base, int exponent) { return exponent == 0 ? 1 : base * power(base, exponent - 1); }

// What a loop is made of.
struct Anatomy {
  std::vector<Induction> inductions;
  std::vector<Reduction> reductions;
  // Its accesses, guards and side exits, in order.
  std::vector<Node*> effects;
  // Of each access: 1 or -1.
  std::unordered_map<const Node*, int> strides;
  // Whether later iterations are in lower lanes, as they are in memory for the first access.
  bool descends = false;
};

bool dissect_access(const Loop& loop, const Node& node, Anatomy& anatomy) {
  if (!is_element_access(node) || node.access().type == Type::kRef || loop.defines(node.input(0))) return false;
  std::optional<int32_t> stride = stride_of(loop, LinearSum(node.index()));
  if (stride != 1 && stride != -1) return false;
  if (anatomy.strides.empty()) anatomy.descends = stride == -1;
  anatomy.strides[&node] = *stride;
  return true;
}

std::optional<Anatomy> dissect(const Loop& loop, const CountedLoop& counted) {
  Anatomy anatomy;
  bool has_stored = false;
  for (const Block* block : loop.blocks) {
    auto stays = [&](const Block* next) { return loop.contains(*next); };
    if (std::ranges::count_if(block->successors, stays) != 1) return std::nullopt;
    for (Node* node : block->nodes) {
      if (node == counted.test || node->is(Op::kGoto) || node->is(Op::kCheckpoint) || !node->has(~(kCommutes | kTests)))
        continue;
      if (node->is(Op::kDiv) && node->is_floating()) continue;
      bool is_exit = node->is(Op::kGuard) || node->is(Op::kIf);
      if (is_exit ? has_stored : !is_access(*node) || !dissect_access(loop, *node, anatomy)) return std::nullopt;
      has_stored |= node->is(Op::kStore);
      anatomy.effects.push_back(node);
    }
  }
  for (Node* phi : loop.header->phis) {
    if (std::optional<Induction> induction = as_induction(loop, *phi); induction && induction->step->is_constant()) {
      anatomy.inductions.push_back(*induction);
      continue;
    }
    std::optional<Reduction> reduction = as_reduction(loop, *phi);
    // A product of long lanes takes as long as the scalar steps that it stands for.
    if (!reduction || (reduction->factor != 1 && phi->type != Type::kInt)) return std::nullopt;
    anatomy.reductions.push_back(*reduction);
  }
  return anatomy;
}

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const Loop& loop, const CountedLoop& counted, const Anatomy& anatomy, int lanes)
      : graph_(graph),
        loop_(loop),
        counted_(counted),
        anatomy_(anatomy),
        lanes_(lanes),
        code_(graph, loop, lanes, [this](Node& phi) -> Node& { return ramp_of(*as_induction(loop_, phi)); }) {}

  bool run() {
    if (!translate()) return false;
    Node* limit = safe_limit();
    if (limit != nullptr) install(*limit);
    return limit != nullptr;
  }

 private:
  Node& new_header_phi(Node& start) {
    return *phis_.emplace_back(&graph_.new_node(Op::kPhi, start.type, {&start, nullptr}));
  }

  // The value of an index in the first of a vector's iterations.
  Node& scalar_of(Node& value) {
    if (!loop_.defines(value)) return value;
    if (auto known = scalars_.find(&value); known != scalars_.end()) return *known->second;
    Node& copy = graph_.copy(value);
    for (Node*& input : copy.inputs) input = &scalar_of(*input);
    return *(scalars_[&value] = &code_.add(copy));
  }

  bool translate() {
    for (const Induction& induction : anatomy_.inductions) open(induction);
    for (const Reduction& reduction : anatomy_.reductions) open(reduction);
    Node& counter = scalar_of(*counted_.counter.phi);
    tested_ = counted_.offset == 0 ? &counter : &code_.apply(Op::kAdd, counter, graph_.constant(counted_.offset));
    parts_.push_back(code_.take());
    for (Node* node : anatomy_.effects) is_access(*node) ? translate_access(*node) : translate_exit(*node);
    for (const Reduction& reduction : anatomy_.reductions) accumulate(reduction);
    for (const Induction& induction : anatomy_.inductions) advance(induction);
    parts_.push_back(code_.take());
    for (const Reduction& reduction : anatomy_.reductions) results_.emplace_back(reduction.phi, &reduce(reduction));
    return code_.is_usable();
  }

  // Which of a vector's iterations a lane has.
  int iteration_of(int lane) const { return anatomy_.descends ? lanes_ - 1 - lane : lane; }

  void open(const Induction& induction) {
    Node& phi = new_header_phi(*induction.start);
    phi.stamp = induction.phi->stamp;
    scalars_[induction.phi] = &phi;
    results_.emplace_back(induction.phi, &phi);
  }

  void advance(const Induction& induction) {
    Node& phi = *scalars_[induction.phi];
    auto step = static_cast<int64_t>(static_cast<uint64_t>(induction.step->bits()) * lanes_);
    phi.inputs[1] = &code_.apply(Op::kAdd, phi, graph_.constant(phi.type, step));
    if (!carriers_.contains(induction.phi)) return;
    Node& vector = *carriers_[induction.phi];
    vector.inputs[1] = &code_.apply(Op::kAdd, vector, code_.splat(vector.type, step));
  }

  // The vector of an induction, which is made only if its value is needed for more than indexes.
  Node& ramp_of(const Induction& induction) {
    Node& start = code_.vector_of(*induction.start);
    Node& steps = code_.constants(start.type, [&](int lane) {
      return static_cast<int64_t>(static_cast<uint64_t>(induction.step->bits()) * iteration_of(lane));
    });
    return *(carriers_[induction.phi] = &new_header_phi(code_.prepare(Op::kAdd, start, steps)));
  }

  // What the phi starts with counts once, as if the lane of the last iteration had gathered it.
  void open(const Reduction& reduction) {
    Node* start = &code_.vector_of(reduction.phi->input(0));
    if (reduction.op == Op::kAdd || reduction.op == Op::kXor) {
      auto is_last = [&](int lane) { return iteration_of(lane) == lanes_ - 1 ? -1 : 0; };
      start = &code_.prepare(Op::kAnd, *start, code_.constants(start->type, is_last));
    }
    Node& phi = *(carriers_[reduction.phi] = &new_header_phi(*start));
    code_.define(*reduction.phi, reduction.factor == 1 ? phi : code_.splat(phi.type, 0));
  }

  void accumulate(const Reduction& reduction) {
    Node& phi = *carriers_[reduction.phi];
    phi.inputs[1] = &code_.vector_of(reduction.phi->input(1));
    if (reduction.factor == 1) return;
    Node& factor = code_.splat(phi.type, static_cast<int64_t>(power(reduction.factor, lanes_)));
    phi.inputs[1] = &code_.apply(Op::kAdd, code_.apply(Op::kMul, phi, factor), phi.input(1));
  }

  // Folds the vector in halves down to one value.
  Node& reduce(const Reduction& reduction) {
    Node* vector = carriers_[reduction.phi];
    if (reduction.factor != 1) {
      auto weight = [&](int lane) {
        return static_cast<int64_t>(power(reduction.factor, lanes_ - 1 - iteration_of(lane)));
      };
      vector = &code_.apply(Op::kMul, *vector, code_.constants(vector->type, weight));
    }
    for (int half = lanes_ / 2; half > 0; half /= 2) {
      Node& upper = code_.add(Op::kUpperHalf, vector->type, {vector}, ByteCount{half << size_shift(vector->type.lane)});
      vector = &code_.apply(reduction.op, *vector, upper);
    }
    code_.require(vector->type.lane == reduction.phi->type.lane);
    return code_.add(Op::kFirstLane, reduction.phi->type, {vector});
  }

  void translate_access(Node& node) {
    bool descends = anatomy_.strides.at(&node) < 0;
    Node& index = scalar_of(*node.index());
    if (node.is(Op::kStore)) return code_.store(node, index, descends, descends != anatomy_.descends);
    code_.define(node, code_.load(node, index, descends, descends != anatomy_.descends));
  }

  void translate_exit(const Node& node) {
    bool stays_if_true = node.is(Op::kGuard) || loop_.contains(*node.block->successors[0]);
    auto [leaving, is_inverted] = code_.test(stays_if_true ? Comparison::of(node).negated() : Comparison::of(node));
    int64_t none = is_inverted ? (int64_t{1} << std::min(leaving->type.bytes(), 32U)) - 1 : 0;
    Node* bits = &code_.add(Op::kMaskBits, Type::kInt, {leaving});
    // The rest of the register holds anything.
    if (uint32_t bytes = leaving->type.bytes(); bytes < 16)
      bits = &code_.apply(Op::kAnd, *bits, graph_.constant((1 << bytes) - 1));
    code_.add(Op::kIf, Type::kVoid, {bits, &graph_.constant(Type::kInt, none)}, Choice{{Condition::kNotEqual}});
    parts_.push_back(code_.take());
  }

  // Null if two accesses are sure to meet.
  Node* safe_limit() {
    Simplifier simplifier(graph_);
    Preheader preheader(simplifier, loop_);
    Node* limit = &limit_for_several(simplifier, counted_, lanes_);
    Node& never = graph_.constant(counted_.counts_up() ? INT32_MIN : INT32_MAX);
    const std::vector<Node*>& effects = anatomy_.effects;
    for (size_t later = 0; later < effects.size(); ++later) {
      for (const Node* earlier : std::span(effects).first(later)) {
        if (!effects[later]->is(Op::kStore) && !earlier->is(Op::kStore)) continue;
        if (!is_access(*earlier) || earlier->alias() != effects[later]->alias()) continue;
        Comparison is_near = nearness(simplifier, *earlier, *effects[later]);
        if (simplifier.decide(is_near) == false) continue;
        Comparison is_same{{Condition::kEqual}, earlier->inputs[0], effects[later]->inputs[0]};
        limit = &simplifier.select(is_near, simplifier.select(is_same, never, *limit), *limit);
      }
    }
    return limit == &never ? nullptr : limit;
  }

  // Whether a vector does the earlier access of a later iteration too soon, if both are of one array.
  Comparison nearness(Simplifier& preheader, const Node& earlier, const Node& later) const {
    int stride = anatomy_.strides.at(&earlier);
    Node* gap = &graph_.constant(1);
    if (stride == anatomy_.strides.at(&later)) {
      LinearSum behind((stride > 0 ? earlier : later).index());
      LinearSum ahead((stride > 0 ? later : earlier).index());
      std::optional<int32_t> distance = behind.distance_to(ahead);
      gap = distance ? &graph_.constant(*distance)
                     : &preheader.add(Op::kSub, Type::kInt,
                                      {&first_value(preheader, loop_, ahead), &first_value(preheader, loop_, behind)});
    }
    return {{Condition::kBelow},
            &preheader.add(Op::kAdd, Type::kInt, {gap, &graph_.constant(-1)}),
            &graph_.constant(lanes_ - 1)};
  }

  // Puts the new loop between the old one and its preheader.
  void install(Node& limit) {
    Block& preheader = loop_.preheader();
    double entries = preheader.frequency;
    double rounds = loop_.latch().frequency / lanes_;
    Block& exit = split_edge(graph_, preheader, *loop_.header);
    for (Node* node : code_.take()) insert_at_end(exit, *node);
    insert_at_end(exit, graph_.new_node(Op::kEndVectors, Type::kVoid));
    for (auto [phi, value] : results_) phi->inputs[0] = value;
    for (Node* node : code_.setup()) insert_at_end(preheader, *node);
    leave_remainder(loop_, entries, lanes_);

    Test is_done{counted_.counts_up() ? Condition::kGreaterOrEqual : Condition::kLessOrEqual};
    parts_[0].push_back(&graph_.new_node(Op::kIf, Type::kVoid, {tested_, &limit}, Choice{is_done}));
    parts_.back().push_back(&graph_.new_node(Op::kGoto, Type::kVoid));
    preheader.successors.clear();
    exit.predecessors.clear();
    Block* last = &preheader;
    for (const std::vector<Node*>& part : parts_) {
      Block& block = graph_.new_block(rounds + (last == &preheader ? entries : 0));
      add_edge(*last, block);
      last = &block;
      for (Node* node : part) append(block, *node);
      if (!block.last().is(Op::kIf)) continue;
      Block& way_out = graph_.new_block(entries / static_cast<double>(parts_.size() - 1));
      block.last().probability() = static_cast<float>(way_out.frequency / block.frequency);
      append(way_out, graph_.new_node(Op::kGoto, Type::kVoid));
      add_edge(block, way_out);
      add_edge(way_out, exit);
    }
    Block& header = *preheader.successors[0];
    add_edge(*last, header);
    for (Node* phi : phis_) append(header, *phi);
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  const Anatomy& anatomy_;
  // Iterations for each vector.
  int lanes_;
  VectorCode code_;
  // The new loop's phis, and the nodes of each of its blocks.
  std::vector<Node*> phis_;
  std::vector<std::vector<Node*>> parts_;
  Node* tested_ = nullptr;
  std::unordered_map<const Node*, Node*> scalars_;
  // By the old phi: the new one that holds its vector.
  std::unordered_map<const Node*, Node*> carriers_;
  // Each old phi, and what it starts with after the new loop.
  std::vector<std::pair<Node*, Node*>> results_;
};

bool vectorize(Graph& graph, const Loop& loop) {
  std::optional<CountedLoop> counted = size_of(loop) <= tunables::kVectorizedNodes ? as_divisible(loop) : std::nullopt;
  std::optional<Anatomy> anatomy = counted ? dissect(loop, *counted) : std::nullopt;
  for (int lanes = vector_bytes(); anatomy && lanes * size_t{8} >= static_cast<size_t>(vector_bytes()); lanes /= 2) {
    if (trip_count(loop) >= tunables::kVectorRounds * lanes && Vectorizer(graph, loop, *counted, *anatomy, lanes).run())
      return true;
  }
  return false;
}

}  // namespace

bool vectorize_loops(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) changed |= vectorize(graph, loop);
  if (changed) graph.analyze();
  return changed;
}

}  // namespace demi::jit
