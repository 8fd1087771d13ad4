// A loop that adds up floating values waits for each addition, and may not regroup them. But if a loop around it makes
// one such sum in each iteration, as in a product of matrices or a filter, several can be made side by side.
// This puts a nest that does so in front of the old one, which does the rest. Neither loop may branch. The outer one
// may store only after the inner one, into arrays that are guessed not to be those that are read until then.
// A guard of a later iteration is a guess too: it leaves in the state in which the first one starts its inner loop.
#include <algorithm>
#include <array>
#include <unordered_map>

#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "jit/passes/reductions.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

// The five blocks of a nest.
struct Nest {
  Block* header;
  Block* before;
  Block* inner_header;
  Block* inner_body;
  Block* after;

  std::array<Block*, 4> reading_blocks() const { return {header, before, inner_header, inner_body}; }
};

class Jammer {
 public:
  Jammer(Graph& graph, const Loop& inner, const CountedLoop& counted)
      : graph_(graph),
        inner_(inner),
        outer_(*inner.parent),
        counted_(counted),
        old_{outer_.header, &inner.preheader(), inner.header, &inner.latch(), &outer_.latch()} {}

  bool run() {
    if (!is_possible()) return false;
    open_blocks();
    open_outer_phis();
    for (int k = 0; k < tunables::jammed_iterations; ++k) copy_start(k);
    for (int k = 0; k < tunables::jammed_iterations; ++k) copy_inner_loop(k);
    for (int k = 0; k < tunables::jammed_iterations; ++k) copy_end(k);
    close_blocks();
    return true;
  }

 private:
  bool is_possible() {
    checkpoint_ = checkpoint_before(inner_);
    if (!may_guess(checkpoint_, Reason::kReordered)) return false;
    for (Node* node : old_.after->nodes) {
      if (!node->has(kWrites | kBarrier)) continue;
      if (!is_element_access(*node) || outer_.defines(node->input(0))) return false;
      stores_.push_back(node);
    }
    auto is_known_early = [&](Node* input) {
      return input->block != old_.header || !input->is(Op::kPhi) || step_of(*input) != nullptr;
    };
    return std::ranges::all_of(old_.reading_blocks(), [&](const Block* block) {
      return (block == old_.header ||
              std::ranges::all_of(block->phis,
                                  [&](const Node* phi) { return std::ranges::all_of(phi->inputs, is_known_early); })) &&
             std::ranges::all_of(block->nodes, [&](const Node* node) {
               return can_run_early(*node) && std::ranges::all_of(node->inputs, is_known_early);
             });
    });
  }

  bool can_run_early(const Node& node) const {
    if (node.has(kWrites | kBarrier | kSafepoint | kUnique)) return false;
    return !node.has(kReads) || std::ranges::all_of(stores_, [&](const Node* store) {
      if (node.alias() != kAnyMemory && node.alias() != store->alias()) return true;
      return is_element_access(node) && (node.inputs[0] != store->inputs[0] || is_own_element(node, *store));
    });
  }

  // Whether each outer iteration loads only the element that it stores itself.
  bool is_own_element(const Node& load, const Node& store) const {
    std::optional<int32_t> stride = stride_of(outer_, LinearSum(store.index()));
    return load.index() == store.index() && is_one_element(stride);
  }

  // Null unless the phi of the outer loop is an induction.
  Node* step_of(Node& phi) const {
    std::optional<Induction> induction = as_induction(outer_, phi);
    return induction ? induction->step : nullptr;
  }

  Node* in_copy(int k, Node* value) const { return outer_.defines(*value) ? copies_.at(k).at(value) : value; }

  void open_blocks() {
    Simplifier simplifier(graph_);
    {
      Preheader preheader(simplifier, outer_);
      limit_ = &limit_for_several(simplifier, counted_, tunables::jammed_iterations);
    }
    Block& preheader = outer_.preheader();
    exit_ = &split_edge(graph_, preheader, *old_.header);
    auto like = [&](const Block* block) { return &graph_.new_block(block->frequency / tunables::jammed_iterations); };
    new_ = {like(old_.header), like(old_.before), like(old_.inner_header), like(old_.inner_body), like(old_.after)};
    preheader.successors.clear();
    exit_->predecessors.clear();
    for (auto [from, to] : {std::pair(&preheader, new_.header),
                            {new_.header, new_.before},
                            {new_.header, exit_},
                            {new_.before, new_.inner_header},
                            {new_.inner_header, new_.inner_body},
                            {new_.inner_header, new_.after},
                            {new_.inner_body, new_.inner_header},
                            {new_.after, new_.header}}) {
      add_edge(*from, *to);
    }
    if (old_.inner_header->successors[0] == old_.after)
      std::swap(new_.inner_header->successors[0], new_.inner_header->successors[1]);
  }

  Node& add(Block& block, Op op, ValueType type, std::initializer_list<Node*> inputs = {},
            const Payload& payload = {}) {
    Node& node = graph_.new_node(op, type, inputs, payload);
    append(block, node);
    return node;
  }

  Node& copy_phi(int k, Node& phi, Block& header, Node& start) {
    Node& copy = new_phi(graph_, header, phi.type);
    copy.stamp = phi.stamp;
    copy.inputs[0] = &start;
    return *(copies_.at(k)[&phi] = &copy);
  }

  void open_outer_phis() {
    for (Node* phi : old_.header->phis) {
      Node* value = phi->inputs[0] = &copy_phi(0, *phi, *new_.header, phi->input(0));
      for (int k = 1; k < tunables::jammed_iterations && step_of(*phi) != nullptr; ++k) {
        copies_.at(k)[phi] = value = &add(*new_.before, Op::kAdd, phi->type, {value, step_of(*phi)});
        value->stamp = phi->stamp;
      }
    }
  }

  Node& copy_node(int k, const Node& node, Block& block, bool keeps_state) {
    Node& copy = *(copies_.at(k)[&node] = &graph_.copy(node));
    if (!keeps_state) copy.state = nullptr;
    map_uses(graph_, copy, [&](Node* value) { return in_copy(k, value); });
    append(block, copy);
    return copy;
  }

  // What all the copies have in common is done once.
  void copy_early(int k, const Block& from, Block& to) {
    for (Node* node : std::span(from.nodes).first(from.nodes.size() - 1)) {
      auto is_shared = [&](Node* input) { return in_copy(k, input) == in_copy(0, input); };
      if (k > 0 && std::ranges::all_of(node->inputs, is_shared)) {
        copies_.at(k)[node] = copies_[0].at(node);
        continue;
      }
      Node& copy = copy_node(k, *node, to, k == 0);
      if (k > 0 && copy.is(Op::kGuard)) {
        copy.as<Check>().reason = Reason::kReordered;
        copy.state = copies_[0].at(checkpoint_)->state;
      }
      for (const Node* store : stores_) {
        if (copy.is(Op::kLoad) && copy.alias() == store->alias() && copy.inputs[0] != store->inputs[0])
          must_differ_.emplace_back(&copy, store);
      }
    }
  }

  void copy_start(int k) {
    copy_early(k, *old_.header, *new_.before);
    copy_early(k, *old_.before, *new_.before);
  }

  void copy_inner_loop(int k) {
    std::vector<Node*> own;
    for (Node* phi : old_.inner_header->phis) {
      std::optional<Induction> induction = as_induction(inner_, *phi);
      if (k > 0 && induction && !outer_.defines(*induction->start) && !outer_.defines(*induction->step)) {
        copies_.at(k)[phi] = copies_[0].at(phi);
      } else {
        copy_phi(k, *own.emplace_back(phi), *new_.inner_header, *in_copy(k, phi->inputs[0]));
      }
    }
    copy_early(k, *old_.inner_header, *new_.inner_header);
    copy_early(k, *old_.inner_body, *new_.inner_body);
    for (Node* phi : own) in_copy(k, phi)->inputs[1] = in_copy(k, phi->inputs[1]);
  }

  void copy_end(int k) {
    for (Node* phi : old_.header->phis) {
      if (!copies_.at(k).contains(phi)) copies_.at(k)[phi] = in_copy(k - 1, phi->inputs[1]);
    }
    for (const Node* node : old_.after->nodes) {
      if (k == tunables::jammed_iterations - 1 || !(node->is(Op::kPoll) || node->is(Op::kGoto)))
        copy_node(k, *node, *new_.after, true);
    }
  }

  void close_blocks() {
    for (auto [load, store] : must_differ_) {
      Block* home = load->input(0).block;
      if (home != new_.inner_header && home != new_.inner_body) home = new_.before;
      add(*home, Op::kGuard, Type::kVoid, {load->inputs[0], store->inputs[0]},
          Check{{Condition::kNotEqual}, Reason::kReordered})
          .state = copies_[0].at(checkpoint_)->state;
    }
    for (Node* phi : old_.header->phis)
      in_copy(0, phi)->inputs[1] = in_copy(tunables::jammed_iterations - 1, phi->inputs[1]);
    Node& tested =
        add(*new_.header, Op::kAdd, Type::kInt, {in_copy(0, counted_.counter.phi), &graph_.constant(counted_.offset)});
    new_.header->frequency = new_.before->frequency + exit_->frequency;
    auto stays = static_cast<float>(new_.before->frequency / new_.header->frequency);
    add(*new_.header, Op::kIf, Type::kVoid, {&tested, limit_},
        Choice{{counted_.counts_up() ? Condition::kLess : Condition::kGreater}, stays});
    add(*new_.before, Op::kGoto, Type::kVoid);
    copy_node(0, old_.inner_header->last(), *new_.inner_header, true);
    add(*new_.inner_body, Op::kGoto, Type::kVoid);
    leave_remainder(outer_, exit_->frequency, tunables::jammed_iterations);
  }

  Graph& graph_;
  const Loop& inner_;
  const Loop& outer_;
  const CountedLoop& counted_;
  Nest old_;
  Nest new_{};
  Block* exit_ = nullptr;
  Node* limit_ = nullptr;
  const Node* checkpoint_ = nullptr;
  std::vector<const Node*> stores_;
  // New loads, and the old stores whose arrays they must not read.
  std::vector<std::pair<const Node*, const Node*>> must_differ_;
  std::vector<std::unordered_map<const Node*, Node*>> copies_{static_cast<size_t>(tunables::jammed_iterations)};
};

bool jam(Graph& graph, const Loop& inner) {
  const Loop* outer = inner.parent;
  auto is_ordered_sum = [&](Node* phi) { return phi->is_floating() && !as_reduction(inner, *phi); };
  if (outer == nullptr || inner.blocks.size() != 2 || outer->blocks.size() != 5 ||
      size_of(*outer) > tunables::jammed_nodes || trip_count(inner) < tunables::jammed_runs ||
      trip_count(*outer) < 2 * tunables::jammed_iterations ||
      std::ranges::none_of(inner.header->phis, is_ordered_sum)) {
    return false;
  }
  auto goes_straight_on = [](const Block& block) {
    return block.last().is(Op::kGoto) && block.predecessors.size() == 1;
  };
  if (!goes_straight_on(inner.preheader()) || !goes_straight_on(inner.latch()) || !goes_straight_on(outer->latch()))
    return false;
  std::optional<CountedLoop> columns = as_counted(*outer);
  std::optional<CountedLoop> terms = as_counted(inner);
  if (!columns || !terms || !has_small_steps(*outer, *columns)) return false;
  bool is_rectangular =
      !outer->defines(*terms->counter.start) && !outer->defines(*terms->counter.step) && !outer->defines(*terms->limit);
  return is_rectangular && Jammer(graph, inner, *columns).run();
}

}  // namespace

bool jam_loops(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) changed |= jam(graph, loop);
  if (changed) graph.analyze();
  return changed;
}

}  // namespace demi::jit
