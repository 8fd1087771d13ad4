// Checks what graph.h and ops.h promise, and reports the first thing that is wrong.
#include <algorithm>

#include "jit/ir/graph.h"

namespace demi::jit {
namespace {

constexpr uint32_t kNowhere = UINT32_MAX;

bool has_edge(const std::vector<Block*>& ends, const Block& block) {
  return std::count(ends.begin(), ends.end(), &block) == 1;
}

bool has_right_successors(const Block& block) {
  size_t count = block.successors.size();
  switch (block.last().op) {
    case Op::kGoto: return count == 1;
    case Op::kIf:
    case Op::kMayThrow: return count == 2;
    default: return count == 0;
  }
}

bool has_right_types(const Node& node) {
  auto is_own = [&](const Node* input) { return input->type == node.type; };
  if (node.is(Op::kPhi) || node.is(Op::kSub) || node.has(kCommutes)) return std::ranges::all_of(node.inputs, is_own);
  if (node.is(Op::kSelect) && !std::ranges::all_of(node.inputs.last(2), is_own)) return false;
  return !node.has(kTests) || node.test.is_instance_test() || node.input(0).type == node.input(1).type;
}

class Verifier {
 public:
  explicit Verifier(const Graph& graph) : graph_(graph), positions_(graph.node_count(), kNowhere) {}

  std::string run() {
    for (const Block* block : graph_.blocks) check_edges(*block);
    if (!problem_.empty()) return problem_;
    for (const Block* block : graph_.blocks) locate_nodes(*block);
    for (const Block* block : graph_.blocks) {
      check_place(*block);
      for (const Node* phi : block->phis) check_phi(*phi);
      for (const Node* node : block->nodes) check_node(*node);
    }
    return problem_;
  }

 private:
  bool require(bool holds, const Block& block, std::string_view problem) {
    if (!holds && problem_.empty()) problem_ = "b" + std::to_string(block.id) + " " + std::string(problem);
    return holds;
  }
  bool require(bool holds, const Node& node, std::string_view problem) {
    if (!holds && problem_.empty()) {
      problem_ = "v" + std::to_string(node.id) + " (" + std::string(info(node.op).name) + ") " + std::string(problem);
    }
    return holds;
  }

  bool is_listed(const Block& block) const {
    return block.order < graph_.blocks.size() && graph_.blocks[block.order] == &block;
  }

  void check_edges(const Block& block) {
    require(is_listed(block), block, "has the wrong order");
    require(block.predecessors.empty() == (block.order == 0), block, "cannot be reached, or is the entry and can");
    if (!require(!block.nodes.empty() && block.last().has(kEndsBlock), block, "has no end")) return;
    require(has_right_successors(block), block, "has the wrong number of successors");
    for (const Block* successor : block.successors) {
      require(is_listed(*successor) && has_edge(successor->predecessors, block), block, "has a one-sided edge out");
      require(block.successors.size() == 1 || successor->predecessors.size() == 1, block, "starts a critical edge");
    }
    for (const Block* predecessor : block.predecessors) {
      require(is_listed(*predecessor) && has_edge(predecessor->successors, block), block, "has a one-sided edge in");
    }
  }

  void check_place(const Block& block) {
    Block* dominator = nullptr;
    for (Block* predecessor : block.predecessors) {
      if (predecessor->order < block.order) {
        dominator = dominator == nullptr ? predecessor : &dominator->common_dominator(*predecessor);
        continue;
      }
      require(block.is_loop_header() && block.predecessors.size() == 2 && &block.loop->latch() == predecessor, block,
              "has a back edge that is not its one latch's");
      require(block.dominates(*predecessor), block, "heads an irreducible loop");
    }
    require(block.dominator == dominator, block, "has a stale dominator");
    require(block.loop == nullptr || block.loop->contains(block), block, "lies outside its loop");
  }

  void locate_nodes(const Block& block) {
    uint32_t position = 0;
    for (const std::vector<Node*>* nodes : {&block.phis, &block.nodes}) {
      for (const Node* node : *nodes) {
        require(node->block == &block && positions_[node->id] == kNowhere, *node, "is in the wrong block, or in two");
        require(node->is(Op::kPhi) == (nodes == &block.phis), *node, "is in the wrong list");
        require(node->replacement == nullptr, *node, "has a replacement");
        positions_[node->id] = position++;
      }
    }
  }

  void check_use(const Node& user, const Node* value, const Block& block, uint32_t position) {
    if (!require(value != nullptr && value->type != Type::kVoid, user, "uses something that has no value")) return;
    if (value->is_constant()) return;
    bool is_available = positions_[value->id] != kNowhere &&
                        (value->block == &block ? positions_[value->id] < position : value->block->dominates(block));
    if (!is_available) require(false, user, "uses v" + std::to_string(value->id) + ", which does not dominate it");
  }

  void check_phi(const Node& phi) {
    const std::vector<Block*>& predecessors = phi.block->predecessors;
    if (!require(phi.inputs.size() == predecessors.size(), phi, "has not one input for each predecessor")) return;
    for (size_t i = 0; i < predecessors.size(); ++i) check_use(phi, phi.inputs[i], *predecessors[i], kNowhere);
    if (problem_.empty()) require(has_right_types(phi), phi, "mixes types");
  }

  void check_node(const Node& node) {
    const Block& block = *node.block;
    int arity = info(node.op).inputs;
    require(arity == kAny || std::ssize(node.inputs) == arity, node, "has the wrong number of inputs");
    require(!node.is_constant() && !node.is(Op::kVirtual), node, "belongs in no block");
    require(node.has(kEndsBlock) == (&node == &block.last()), node, "ends its block early");
    require(node.state != nullptr || !node.has(kExits | kSafepoint), node, "has no state");
    if (node.is(Op::kMayThrow)) {
      require(block.nodes.size() > 1 && block.nodes.end()[-2]->is(Op::kCall), node, "does not follow a call");
      require(block.successors[1]->nodes[0]->is(Op::kCaught), node, "does not lead to a Caught");
    }
    for (const Node* input : node.inputs) check_use(node, input, block, positions_[node.id]);
    for_each_state_value(node.state, [&](const Node& value) {
      check_use(node, &value, block, positions_[node.id]);
      require(value.lanes == 1, node, "has a vector in its state");
    });
    if (problem_.empty()) require(has_right_types(node), node, "mixes types");
  }

  const Graph& graph_;
  // Within its block, by id.
  std::vector<uint32_t> positions_;
  std::string problem_;
};

}  // namespace

std::string verify(const Graph& graph) { return Verifier(graph).run(); }

}  // namespace demi::jit
