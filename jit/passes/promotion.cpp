// Keeps a field or an element that every iteration updates, as in `c[i][j] += x`, in a phi, and stores it once after
// the loop. The loop is counted, has no branch and no poll, and is guessed to run at least once and to reach the place
// by no other name. If it has guards it must be left without stores, so that a guard that fails can start it afresh.
// After: blocks and edges are unchanged.
#include <algorithm>

#include "jit/ir/guards.h"
#include "jit/passes/loops.h"
#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

bool has_same_place(const Node& first, const Node& second) {
  return first.inputs[0] == second.inputs[0] && first.index() == second.index() && first.access() == second.access();
}

struct Promoted {
  Node* store;
  // The one load of the place, or else the phi that already takes what is stored.
  Node* source;
  // The accesses that must be of other objects.
  std::vector<Node*> others;
};

class Promotion {
 public:
  Promotion(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop), body_(loop.latch().nodes) {}

  bool run(const CountedLoop& counted) {
    name_guards(graph_, loop_.blocks);
    bool has_guards = false;
    bool keeps_stores = false;
    for (Node* node : body_) {
      if (node->has(kBarrier | kSafepoint) || (node->has(kReads | kWrites) && !is_access(*node))) return false;
      has_guards |= node->is(Op::kGuard);
      keeps_stores |= node->is(Op::kStore) && !plan(*node);
    }
    for (const Promoted& each : promoted_) {
      has_guards |= std::ranges::any_of(each.others, [&](const Node* other) { return loop_.defines(other->input(0)); });
    }
    if (promoted_.empty() || (has_guards && keeps_stores) || !prepare(counted)) return false;
    FrameState* start = checkpoint_before(loop_)->state;
    std::erase_if(body_, [](const Node* node) { return node->is(Op::kCheckpoint); });
    for (const Promoted& each : promoted_) promote(each);
    for (Node* node : body_) {
      if (!node->is(Op::kGuard)) continue;
      node->as<Check>().reason = Reason::kReordered;
      node->state = start;
    }
    return true;
  }

 private:
  bool plan(Node& store) {
    bool is_field = store.index() == nullptr && kRecordRegion.contains(store.alias());
    if (!(is_field || (is_element_access(store) && !loop_.defines(*store.index()))) || loop_.defines(store.input(0)) ||
        store.input(0).type != Type::kRef || store.stored().type != store.access().type ||
        store.stored().type == Type::kRef) {
      return false;
    }
    Promoted promoted{&store, nullptr, {}};
    bool has_stored = false;
    for (Node* node : body_) {
      has_stored |= node == &store;
      if (node == &store || !is_access(*node) || (node->alias() != store.alias() && node->alias() != kAnyMemory))
        continue;
      if (node->access() != store.access()) return false;
      if (has_same_place(*node, store)) {
        if (has_stored || promoted.source != nullptr || !node->is(Op::kLoad)) return false;
        promoted.source = node;
      } else if (LinearSum(node->index()).distance_to(LinearSum(store.index())).value_or(0) == 0) {
        if (node->inputs[0] == store.inputs[0]) return false;
        promoted.others.push_back(node);
      }
    }
    auto takes_value = [&](const Node* phi) { return phi->inputs[1] == &store.stored(); };
    if (auto phi = std::ranges::find_if(loop_.header->phis, takes_value);
        promoted.source == nullptr && phi != loop_.header->phis.end()) {
      promoted.source = *phi;
    }
    if (promoted.source == nullptr || std::ranges::any_of(promoted.source->guards, [&](const Node* test) {
          return loop_.defines(*test) && test->is(Op::kGuard);
        })) {
      return false;
    }
    promoted_.push_back(promoted);
    return true;
  }

  // Adds the guards that can stand in front of the loop, and the first loads.
  bool prepare(const CountedLoop& counted) {
    Simplifier simplifier(graph_);
    Preheader preheader(simplifier, loop_);
    Node& tested = simplifier.add(Op::kAdd, Type::kInt, {counted.counter.start, &graph_.constant(counted.offset)});
    if (!preheader.may_guess(Reason::kReordered) ||
        !preheader.require({{counted.condition}, &tested, counted.limit}, Reason::kReordered))
      return false;
    for (const Promoted& each : promoted_) {
      for (const Node* other : each.others) {
        Comparison differs{{Condition::kNotEqual}, other->inputs[0], each.store->inputs[0]};
        if (!loop_.defines(*differs.left) && !preheader.require(differs, Reason::kReordered)) return false;
      }
    }
    for (Promoted& each : promoted_) {
      if (each.source->is(Op::kPhi)) continue;
      Node& phi = new_phi(graph_, *loop_.header, each.source->type);
      phi.inputs[0] = &simplifier.add(graph_.copy(*each.source));
      phi.inputs[1] = &each.store->stored();
      each.source = each.source->replacement = &phi;
    }
    return true;
  }

  void promote(const Promoted& promoted) {
    Node& store = *promoted.store;
    for (Node* other : promoted.others) {
      if (!loop_.defines(other->input(0))) continue;
      insert_before(*other, graph_.new_node(Op::kGuard, Type::kVoid, {other->inputs[0], store.inputs[0]},
                                            Check{{Condition::kNotEqual}}));
    }
    std::erase(body_, &store);
    store.inputs.back() = promoted.source;
    store.guards = {};
    const std::vector<Block*>& ways = loop_.header->successors;
    insert_before(*ways[loop_.contains(*ways[0]) ? 1 : 0]->nodes[0], store);
  }

  Graph& graph_;
  const Loop& loop_;
  std::vector<Node*>& body_;
  std::vector<Promoted> promoted_;
};

}  // namespace

bool promote_stores(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    if (loop.blocks.size() != 2 || trip_count(loop) < tunables::promoted_runs) continue;
    auto only_computes = [](const Node* node) { return !node->has(kReads | kExits | kSafepoint); };
    std::optional<CountedLoop> counted = as_divisible(loop);
    if (counted && std::ranges::all_of(loop.header->nodes, only_computes) && Promotion(graph, loop).run(*counted)) {
      graph.apply_replacements();
      changed = true;
    }
  }
  return changed;
}

}  // namespace demi::jit
