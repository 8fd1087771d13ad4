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
  return block.last().has(kForks) ? count >= 2 : count == (block.last().has(kJumps) ? 1 : 0);
}

TypeSet as_set(ValueType type) {
  if (type.is_vector()) return accepts::kVector;
  if (type == Type::kVoid) return accepts::kVoid;
  // In the order of the sets' bits.
  size_t index = std::string_view("IJFDL").find(static_cast<char>(type.lane));
  return index == std::string_view::npos ? 0 : 1 << index;
}

bool fits(const Node& node, const Node& input, TypeSet wanted) {
  if ((wanted & accepts::kSame) != 0) return input.type == node.type;
  if ((wanted & accepts::kAsFirst) == 0) return (as_set(input.type) & wanted) != 0;
  if (!node.has(kTests) || !node.test().is_instance_test()) return input.type == node.input(0).type;
  return (as_set(node.input(0).type) & accepts::kObject) != 0 && input.type == Type::kInt;
}

// What keeps the node from fitting its row of the table, or nothing.
std::string_view misfit(const Node& node) {
  const OpInfo& row = info(node.op);
  if (node.payload.index() != row.payload.index()) return "has the wrong payload";
  if ((as_set(node.type) & row.result) == 0) return "has the wrong type";
  auto is_required = [](TypeSet each) { return each != 0 && (each & (accepts::kOptional | accepts::kMany)) == 0; };
  ptrdiff_t spare = std::ssize(node.inputs) - std::ranges::count_if(row.inputs, is_required);
  auto next = node.inputs.begin();
  for (TypeSet wanted : row.inputs) {
    if (wanted == 0 || spare < 0) break;
    ptrdiff_t count = 1;
    if (!is_required(wanted)) spare -= count = (wanted & accepts::kMany) != 0 ? spare : std::min(spare, count);
    for (; count > 0; --count) {
      if (!fits(node, **next++, wanted)) return "has an input of the wrong type";
    }
  }
  return spare != 0 ? "has the wrong number of inputs" : "";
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

  void check_signature(const Node& node) {
    std::string_view problem = problem_.empty() ? misfit(node) : "";
    require(problem.empty(), node, problem);
  }

  void check_guard(const Node& node, const Node& guard) {
    if (positions_[guard.id] == kNowhere) return;
    bool is_above =
        node.block == guard.block ? positions_[node.id] < positions_[guard.id] : node.block->dominates(*guard.block);
    if (is_above) require(false, node, "has risen above its guard v" + std::to_string(guard.id));
  }

  void check_phi(const Node& phi) {
    const std::vector<Block*>& predecessors = phi.block->predecessors;
    if (!require(phi.inputs.size() == predecessors.size(), phi, "has not one input for each predecessor")) return;
    for (size_t i = 0; i < predecessors.size(); ++i) check_use(phi, phi.inputs[i], *predecessors[i], kNowhere);
    check_signature(phi);
  }

  void check_node(const Node& node) {
    const Block& block = *node.block;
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
      require(!value.is_vector(), node, "has a vector in its state");
    });
    check_signature(node);
    for (const Node* guard : node.guards) check_guard(node, *guard);
  }

  const Graph& graph_;
  // Within its block, by id.
  std::vector<uint32_t> positions_;
  std::string problem_;
};

}  // namespace

std::string verify(const Graph& graph) { return Verifier(graph).run(); }

}  // namespace demi::jit
