// Puts a loop of vector operations in front of a counted one that has no branch but its ways out, no poll, and only
// inductions and reductions for phis. Each access must move by one element, up or down, in each iteration.
// The old loop does the iterations that are left: those after the last whole vector, or from the first vector in which
// a lane would leave the loop or fail a guard. So all such tests must come before the first store.
// If two accesses might meet within one vector, the preheader tests that and skips the new loop if they do. An access
// may be a buffer's, whose index is a long that counts bytes; the preheader also tests that no int in it wraps round.
#include <algorithm>
#include <unordered_map>

#include "jit/ir/target.h"
#include "jit/passes/linear_sum.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "jit/passes/reductions.h"
#include "jit/passes/vector_code.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

uint64_t power(uint64_t base, int exponent) { return exponent == 0 ? 1 : base * power(base, exponent - 1); }

// Two accesses that may be of one array, in their order. At least one is a store.
using Conflict = std::pair<const Node*, const Node*>;

// What a loop is made of.
struct Anatomy {
  std::vector<Induction> inductions;
  std::vector<Reduction> reductions;
  // Its accesses, guards and side exits, in order.
  std::vector<Node*> effects;
  std::vector<Conflict> conflicts;
  // The ints that change, and are widened to make a long index.
  std::vector<Node*> widened;
  // Of each access: 1 or -1.
  std::unordered_map<const Node*, int> strides;
  // Whether later iterations are in lower lanes, as they are in memory for the first access.
  bool descends = false;
};

bool counts_bytes(const Node& access) { return access.index()->type == Type::kLong; }

// In elements. Any stride but 1 and -1 may come out as nothing.
std::optional<int32_t> element_stride_of(const Loop& loop, const Node& access, Anatomy& anatomy) {
  if (!counts_bytes(access)) return stride_of(loop, LinearSum(access.index()));
  std::optional<int64_t> bytes = long_stride_of(loop, *access.index(), anatomy.widened);
  int64_t size = int64_t{1} << size_shift(access.access().type);
  if (bytes != size && bytes != -size) return std::nullopt;
  return bytes == size ? 1 : -1;
}

bool dissect_access(const Loop& loop, const Node& node, Anatomy& anatomy) {
  if (node.index() == nullptr || node.alias() <= kImmutable || node.access().type == Type::kRef ||
      node.access().is_pinned || loop.defines(node.input(0)))
    return false;
  std::optional<int32_t> stride = element_stride_of(loop, node, anatomy);
  if (!is_one_element(stride)) return false;
  if (anatomy.strides.empty()) anatomy.descends = stride == -1;
  anatomy.strides[&node] = *stride;
  for (const Node* earlier : anatomy.effects) {
    if (earlier->alias() == node.alias() && (earlier->is(Op::kStore) || node.is(Op::kStore)))
      anatomy.conflicts.emplace_back(earlier, &node);
  }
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

  // Makes the new loop's nodes, and says whether it can be had.
  bool translate() {
    if (std::ranges::any_of(anatomy_.conflicts, [&](const Conflict& each) { return is_sure(each); })) return false;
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

  void install() { install(safe_limit()); }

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

  // What the phi starts with must count only once in these.
  static bool starts_at_zero(const Reduction& reduction) {
    return reduction.factor == 1 && (reduction.op == Op::kAdd || reduction.op == Op::kXor);
  }

  void open(const Reduction& reduction) {
    Node* start = starts_at_zero(reduction) ? &code_.splat(code_.type_for(reduction.phi->type), 0)
                                            : &code_.vector_of(reduction.phi->input(0));
    if (reduction.factor != 1) {
      // It is as if the lane of the last iteration had gathered it.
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
    Node& result = code_.add(Op::kFirstLane, reduction.phi->type, {vector});
    return starts_at_zero(reduction) ? code_.apply(reduction.op, result, reduction.phi->input(0)) : result;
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

  // The one that is behind, and the other, if both go the same way in the same steps.
  std::optional<Conflict> in_file(const Conflict& conflict) const {
    auto [earlier, later] = conflict;
    if (anatomy_.strides.at(earlier) != anatomy_.strides.at(later) || counts_bytes(*earlier) != counts_bytes(*later) ||
        size_shift(earlier->access().type) != size_shift(later->access().type) ||
        earlier->access().offset != later->access().offset)
      return std::nullopt;
    return anatomy_.strides.at(earlier) < 0 ? Conflict(later, earlier) : conflict;
  }

  // A vector does the earlier access of a later iteration too soon, if that is from one to lanes - 1 iterations on.
  bool is_sure(const Conflict& conflict) const {
    std::optional<Conflict> file = in_file(conflict);
    int32_t gap = file ? LinearSum(file->first->index()).distance_to(LinearSum(file->second->index())).value_or(0) : 1;
    return conflict.first->inputs[0] == conflict.second->inputs[0] && gap > 0 && gap < lanes_;
  }

  Comparison nearness(Simplifier& preheader, const Conflict& conflict) const {
    std::optional<Conflict> file = in_file(conflict);
    if (!file) return {{Condition::kEqual}, &graph_.constant(0), &graph_.constant(0)};
    auto [behind, ahead] = *file;
    Type type = behind->index()->type;
    std::optional<int32_t> distance = LinearSum(behind->index()).distance_to(LinearSum(ahead->index()));
    Node& gap = distance ? graph_.constant(type, *distance)
                         : preheader.add(Op::kSub, type,
                                         {&first_long(preheader, loop_, *ahead->index()),
                                          &first_long(preheader, loop_, *behind->index())});
    int width = lanes_ << (counts_bytes(*behind) ? size_shift(behind->access().type) : 0);
    return {{Condition::kBelow},
            &preheader.add(Op::kAdd, type, {&gap, &graph_.constant(type, -1)}),
            &graph_.constant(type, width - 1)};
  }

  // Whether an int with a stride stays an int for as many iterations as the counter has values.
  Comparison never_wraps(Simplifier& preheader, Node& value) const {
    auto apply = [&](Op op, Node& left, Node& right) -> Node& {
      return preheader.add(op, Type::kLong, {&left, &right});
    };
    auto widen = [&](Node& number) -> Node& { return preheader.add(Op::kConvert, Type::kLong, {&number}); };
    Node& first =
        widen(preheader.add(Op::kAdd, Type::kInt, {counted_.counter.start, &graph_.constant(counted_.offset)}));
    Node& limit = widen(*counted_.limit);
    Node& iterations = counted_.counts_up() ? apply(Op::kSub, limit, first) : apply(Op::kSub, first, limit);
    Node& stride = graph_.constant(Type::kLong, *stride_of(loop_, LinearSum(&value)));
    Node& last = apply(Op::kAdd, widen(first_long(preheader, loop_, value)), apply(Op::kMul, iterations, stride));
    return {{Condition::kEqual}, &last, &widen(preheader.add(Op::kConvert, Type::kInt, {&last}))};
  }

  Node& safe_limit() {
    Simplifier simplifier(graph_);
    Preheader preheader(simplifier, loop_);
    Node* limit = &limit_for_several(simplifier, counted_, lanes_);
    Node& never = graph_.constant(counted_.counts_up() ? INT32_MIN : INT32_MAX);
    for (const Conflict& conflict : anatomy_.conflicts) {
      Comparison is_near = nearness(simplifier, conflict);
      Comparison is_same{{Condition::kEqual}, conflict.first->inputs[0], conflict.second->inputs[0]};
      if (simplifier.decide(is_near) != false)
        limit = &simplifier.select(is_near, simplifier.select(is_same, never, *limit), *limit);
    }
    for (Node* value : anatomy_.widened) limit = &simplifier.select(never_wraps(simplifier, *value), *limit, never);
    return *limit;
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

// Calls `use(counted, anatomy, lanes, vectorizer)` for the widest vectors that suit the loop, if any do.
bool with_vectors(Graph& graph, const Loop& loop, const auto& use) {
  std::optional<CountedLoop> counted = size_of(loop) <= tunables::vectorized_nodes ? as_divisible(loop) : std::nullopt;
  std::optional<Anatomy> anatomy = counted ? dissect(loop, *counted) : std::nullopt;
  for (int lanes = vector_bytes(); anatomy && lanes << size_shift(Type::kLong) >= vector_bytes(); lanes /= 2) {
    if (trip_count(loop) <
        lanes * (anatomy->reductions.empty() ? tunables::vector_rounds : tunables::reduced_vector_rounds))
      continue;
    Vectorizer vectorizer(graph, loop, *counted, *anatomy, lanes);
    if (!vectorizer.translate()) continue;
    use(*counted, *anatomy, lanes, vectorizer);
    return true;
  }
  return false;
}

// Lets a copy of a long loop do the iterations up to the one from which the vectors of its first store are aligned.
void align(Graph& graph, Duplicator& duplicator, const Loop& loop, const CountedLoop& counted, const Anatomy& anatomy,
           int lanes) {
  auto found = std::ranges::find(anatomy.effects, Op::kStore, &Node::op);
  if (found == anatomy.effects.end() || counts_bytes(**found) ||
      trip_count(loop) < lanes * (tunables::aligned_vectors + 2 * lanes))
    return;
  const Node& store = **found;
  Simplifier simplifier(graph);
  auto add = [&](Op op, Node& left, Node& right) -> Node& { return simplifier.add(op, Type::kInt, {&left, &right}); };
  Node& limit = [&]() -> Node& {
    Preheader preheader(simplifier, loop);
    Node& data = add(Op::kAdd, simplifier.add(Op::kBitcast, Type::kInt, {store.inputs[0]}),
                     graph.constant(store.access().offset));
    Node& element = add(Op::kAdd, add(Op::kUshr, data, graph.constant(size_shift(store.access().type))),
                        first_value(simplifier, loop, LinearSum(store.index())));
    Node& distance = anatomy.strides.at(&store) > 0 ? add(Op::kSub, graph.constant(0), element)
                                                    : add(Op::kAdd, element, graph.constant(1));
    Node& steps = add(Op::kMul, add(Op::kAnd, distance, graph.constant(lanes - 1)), *counted.counter.step);
    Node& end = add(Op::kAdd, add(Op::kAdd, steps, *counted.counter.start), graph.constant(counted.offset));
    return add(counted.counts_up() ? Op::kMin : Op::kMax, end, limit_for_several(simplifier, counted, lanes));
  }();
  // It is said to go round once, so that no pass spends more code on it.
  copy_in_front(graph, duplicator, loop, counted, limit, 1, loop.preheader().frequency);
}

}  // namespace

bool vectorize_loops(Graph& graph) {
  Duplicator duplicator(graph);
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    changed |= with_vectors(graph, loop,
                            [&](const CountedLoop& counted, const Anatomy& anatomy, int lanes, Vectorizer& /*draft*/) {
                              align(graph, duplicator, loop, counted, anatomy, lanes);
                            });
  }
  if (!changed) return false;
  duplicator.finish();
  for (const Loop& loop : graph.loops) {
    with_vectors(graph, loop,
                 [](const CountedLoop& /*counted*/, const Anatomy& /*anatomy*/, int /*lanes*/, Vectorizer& vectorizer) {
                   vectorizer.install();
                 });
  }
  graph.analyze();
  return true;
}

}  // namespace demi::jit
