// Where references are wide, gives each node that reaches into an object that object's Address.
//
// An address is right until the next safepoint. So the graph is divided into *stretches*: a new one begins after each
// safepoint, where different ones merge, and at the head of a loop that has a safepoint. No safepoint can then come
// between a node and another of its stretch that it dominates, and these share an address.
#include <algorithm>
#include <map>
#include <vector>

#include "jit/passes/passes.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

bool takes_address(const Node& node, size_t input) {
  if (node.holds<NativeCall>()) return true;
  if (input != 0) return false;
  if (node.has(kTests)) return node.test().is_instance_test();
  switch (node.op) {
    case Op::kBitcast:
    case Op::kLoadClass:
    case Op::kArrayLength:
    case Op::kLoad:
    case Op::kStore:
    case Op::kCompareAndSwap:
    case Op::kAtomicAdd:
    case Op::kAtomicSwap:
    case Op::kMonitorEnter:
    case Op::kMonitorExit: return true;
    default: return false;
  }
}

bool has_safepoint(const Block* block) {
  return std::ranges::any_of(block->nodes, [](const Node* node) { return node->has(kSafepoint); });
}

class Decoding {
 public:
  explicit Decoding(Graph& graph) : graph_(graph), last_stretch_(graph.block_count()) {}

  void visit(Block& block) {
    stretch_ = first_stretch(block);
    for (Node* node : std::exchange(block.nodes, {})) {
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        if (!needs_decoding(node->input(i)) || !takes_address(*node, i)) continue;
        node->inputs[i] = &address_of(node->input(i), *node);
        // It asks for the low bits.
        if (node->is(Op::kBitcast)) node->op = Op::kConvert;
      }
      block.nodes.push_back(node);
      if (!node->has(kSafepoint)) continue;
      stretch_ = openers_.size();
      openers_.push_back(node);
    }
    last_stretch_[block.id] = stretch_;
  }

 private:
  uint32_t first_stretch(const Block& block) {
    if (block.predecessors.empty()) return 0;
    uint32_t first = last_stretch_[block.predecessors[0]->id];
    auto differs = [&](const Block* predecessor) { return last_stretch_[predecessor->id] != first; };
    bool is_new = block.is_loop_header() ? std::ranges::any_of(block.loop->blocks, has_safepoint)
                                         : std::ranges::any_of(block.predecessors, differs);
    if (is_new) openers_.push_back(nullptr);
    return is_new ? openers_.size() - 1 : first;
  }

  // Null and the mirrors are their own addresses, and so is a new instance until it can have moved.
  bool needs_decoding(const Node& value) const {
    if (value.is_constant()) return value.object() != nullptr;
    return value.type == Type::kRef && !(value.is(Op::kNew) && openers_[stretch_] == &value);
  }

  // In front of the loops in which neither the reference nor its object's place changes.
  Block& place_for(const Node& reference, Block& block) const {
    Block* place = &block;
    for (const Loop* loop = block.loop; loop != nullptr && !loop->defines(reference); loop = loop->parent) {
      if (last_stretch_[loop->preheader().id] != stretch_ ||
          place->frequency < tunables::hoisted_share * loop->header->frequency)
        break;
      place = &loop->preheader();
    }
    return *place;
  }

  // A rare block decodes for itself, so that it keeps no register from the others.
  Node& address_of(Node& reference, const Node& user) {
    Block& place = place_for(reference, *user.block);
    std::vector<Node*>& known = addresses_[{stretch_, reference.id}];
    for (Node* address : known) {
      if (address->block->dominates(place) && place.frequency >= tunables::usual_share * address->block->frequency)
        return *address;
    }
    Node& address = *known.emplace_back(&graph_.new_node(Op::kAddress, Type::kLong, {&reference}));
    address.origin = user.origin;
    &place == user.block ? append(place, address) : insert_at_end(place, address);
    return address;
  }

  Graph& graph_;
  // By stretch: the safepoint that begins it, if one does.
  std::vector<const Node*> openers_{nullptr};
  uint32_t stretch_ = 0;
  // By block id.
  std::vector<uint32_t> last_stretch_;
  // By stretch, and the id of the reference.
  std::map<std::pair<uint32_t, uint32_t>, std::vector<Node*>> addresses_;
};

}  // namespace

void decode_references(Graph& graph) {
  Decoding decoding(graph);
  for (Block* block : graph.blocks) decoding.visit(*block);
}

}  // namespace demi::jit
