// Keeps a monitor from one locked region to the next, across a short gap without calls. Round a loop it is kept for a
// bounded number of iterations. It is released on each way out of the gap: by a node where a branch leaves it, and by
// the state where the code deoptimizes. No lock is ever taken earlier than the program takes it.
// After: the graph is simplified, and the states in the gaps cannot serve other nodes.
#include <algorithm>
#include <optional>

#include "jit/passes/block_writer.h"
#include "jit/passes/editing.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

// What runs between two locked regions, without a merge but perhaps for a loop's header.
struct Gap {
  struct Part {
    std::vector<Node*> with_states;
    std::vector<Block*> ways_out;
  };
  Node* exit;
  Node* enter = nullptr;
  const Loop* loop = nullptr;
  // Before the header, and from it on.
  std::array<Part, 2> parts{};
};

// A monitor is a barrier, so each region loads the fields that lead to the object anew.
bool is_probably_same(const Node& first, const Node& second, const Loop* loop) {
  if (&first == &second && (loop == nullptr || !loop->defines(first))) return true;
  auto loads_field = [](const Node& node) { return node.is(Op::kLoad) && node.index() == nullptr; };
  return loads_field(first) && loads_field(second) && first.access() == second.access() &&
         is_probably_same(first.input(0), second.input(0), loop);
}

bool is_brisk(const Loop& loop) {
  double calls = 0;
  for (const Block* block : loop.blocks) {
    calls += block->frequency *
             static_cast<double>(std::ranges::count_if(block->nodes, [](Node* node) { return node->is(Op::kCall); }));
  }
  return loop.is_innermost && calls <= tunables::locked_call_share * loop.header->frequency;
}

// Where the gap goes on after the block, or null.
Block* follow(Gap& gap, const Block& block) {
  if (block.last().is(Op::kIf)) {
    size_t usual = block.last().probability() >= Choice{}.probability ? 0 : 1;
    gap.parts.at(gap.loop != nullptr ? 1 : 0).ways_out.push_back(block.successors[1 - usual]);
    return block.successors[usual];
  }
  if (!block.last().is(Op::kGoto)) return nullptr;
  Block& next = *block.successors[0];
  if (next.predecessors.size() == 1) return &next;
  if (gap.loop != nullptr || !next.is_loop_header() || &next.loop->latch() != &block || !is_brisk(*next.loop))
    return nullptr;
  gap.loop = next.loop;
  return &next;
}

std::optional<Gap> gap_after(Block& start, size_t position) {
  Gap gap{start.nodes[position++]};
  int steps = 0;
  for (Block* block = &start; block != nullptr; block = follow(gap, *block), position = 0) {
    for (Node* node : std::span(block->nodes).subspan(position)) {
      if (node->is(Op::kMonitorEnter) && is_probably_same(gap.exit->input(0), node->input(0), gap.loop)) {
        gap.enter = node;
        return gap;
      }
      if (++steps > tunables::lock_gap_nodes || node->has(kBarrier) || is_call(*node)) return std::nullopt;
      if (node->state == nullptr) continue;
      if (node->state->resume != Resume::kExecute) return std::nullopt;
      gap.parts.at(gap.loop != nullptr ? 1 : 0).with_states.push_back(node);
    }
  }
  return std::nullopt;
}

class LockCoarsening {
 public:
  explicit LockCoarsening(Graph& graph) : graph_(graph), writer_(graph) {}

  bool run() {
    std::vector<Gap> gaps;
    for (Block* block : graph_.blocks) {
      for (size_t i = 0; i < block->nodes.size(); ++i) {
        if (!block->nodes[i]->is(Op::kMonitorExit)) continue;
        if (std::optional<Gap> gap = gap_after(*block, i)) gaps.push_back(std::move(*gap));
      }
    }
    for (const Gap& gap : gaps) close(gap);
    writer_.finish();
    return !gaps.empty();
  }

 private:
  static Node* nothing() { return nullptr; }

  void close(const Gap& gap) {
    writer_.take_out(*gap.exit);
    // The object whose monitor the thread has kept, or null.
    Node* kept = gap.loop == nullptr ? gap.exit->inputs[0] : keep_unless_due(gap);
    keep_through(gap.parts[0], *kept, *gap.exit);
    if (gap.loop != nullptr) {
      kept = &header_phi(*gap.loop, graph_.null(), *kept);
      keep_through(gap.parts[1], *kept, *gap.exit);
    }
    writer_.take_out(*gap.enter);
    writer_.choose({{Condition::kEqual}, kept, gap.enter->inputs[0]}, kept_share(), nothing, [&] {
      release(*kept, *gap.exit);
      writer_.add(*gap.enter);
      return nothing();
    });
  }

  Node& header_phi(const Loop& loop, Node& first, Node& next) {
    Node& phi = new_phi(graph_, *loop.header, first.type);
    phi.inputs[0] = &first;
    phi.inputs[1] = &next;
    return phi;
  }

  Node* keep_unless_due(const Gap& gap) {
    Node& zero = graph_.constant(0);
    Node& rounds = header_phi(*gap.loop, zero, zero);
    rounds.inputs[1] = &writer_.add(Op::kAdd, Type::kInt, {&rounds, &graph_.constant(1)});
    Node& rest = writer_.add(Op::kAnd, Type::kInt, {rounds.inputs[1], &graph_.constant(tunables::locked_rounds - 1)});
    auto unlock = [&] {
      writer_.add(*gap.exit);
      return &graph_.null();
    };
    return writer_.choose(
        {{Condition::kNotEqual}, &rest, &zero}, kept_share(), [&] { return gap.exit->inputs[0]; }, unlock);
  }

  void keep_through(const Gap::Part& part, Node& kept, const Node& exit) {
    for (Node* node : part.with_states) {
      FrameState& state = graph_.make(*node->state);
      state.slots = graph_.allocate<Node*>(state.slots.size() + 1);
      *std::ranges::copy(node->state->slots, state.slots.begin()).out = &kept;
      state.resume = Resume::kUnlock;
      node->state = &state;
    }
    for (Block* way_out : part.ways_out) {
      writer_.move_to(*way_out, 0, exit);
      release(kept, exit);
    }
  }

  // Locking is structured in compiled code, so this cannot fail, and its state is only there for form's sake.
  void release(Node& kept, const Node& exit) {
    auto unlock = [&] {
      const FrameState& own = *exit.state;
      writer_.add(Op::kMonitorExit, Type::kVoid, {&kept}).state =
          &graph_.make(FrameState{own.method, own.profile, own.bci, Resume::kExecute, {}, nullptr, nullptr});
      return nothing();
    };
    writer_.choose({{Condition::kNotEqual}, &kept, &graph_.null()}, Choice{}.probability, unlock, nothing);
  }

  // The rest is laid out as cold.
  static double kept_share() { return 1 - tunables::unusual_probability; }

  Graph& graph_;
  BlockWriter writer_;
};

}  // namespace

bool coarsen_locks(Graph& graph) {
  if (!LockCoarsening(graph).run()) return false;
  simplify(graph);
  return true;
}

}  // namespace demi::jit
