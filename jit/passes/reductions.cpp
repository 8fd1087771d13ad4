#include "jit/passes/reductions.h"

#include <algorithm>
#include <unordered_map>

namespace demi::jit {
namespace {

class PartialResults {
 public:
  explicit PartialResults(Node& phi) : phi_(phi), factors_{{&phi, 1}} {}

  // Says whether the node either has nothing to do with the phi, or is one more partial result.
  bool visit(const Node& node) {
    if (std::ranges::none_of(node.inputs, [&](const Node* input) { return factors_.contains(input); })) return true;
    std::optional<uint64_t> factor = factor_of(node);
    if (factor) factors_[&node] = *factor;
    return factor.has_value();
  }

  std::optional<Reduction> result() const {
    auto last = factors_.find(phi_.inputs[1]);
    if (last == factors_.end() || !op_) return std::nullopt;
    return Reduction{&phi_, *op_, last->second};
  }

 private:
  bool is_partial(const Node& node, size_t input) const { return factors_.contains(node.inputs[input]); }
  uint64_t factor(const Node& node, size_t input) const {
    return is_partial(node, input) ? factors_.at(node.inputs[input]) : 0;
  }

  std::optional<uint64_t> step(Op op, bool is_allowed, uint64_t factor) {
    if (!is_allowed || op_.value_or(op) != op) return std::nullopt;
    op_ = op;
    return factor;
  }

  std::optional<uint64_t> factor_of(const Node& node) {
    // A floating sum would round differently.
    bool is_exact = !node.is_floating();
    bool is_by_constant = is_exact && node.inputs.size() == 2 && node.input(1).is_constant();
    uint64_t constant = is_by_constant ? node.input(1).bits() : 0;
    switch (node.op) {
      case Op::kAdd: return step(Op::kAdd, is_exact, factor(node, 0) + factor(node, 1));
      case Op::kSub: return step(Op::kAdd, is_exact, factor(node, 0) - factor(node, 1));
      case Op::kMul: return step(Op::kAdd, is_by_constant, factor(node, 0) * constant);
      case Op::kShl:
        return step(Op::kAdd, is_by_constant, factor(node, 0) << (constant & (32 * slot_count(node.type) - 1)));
      case Op::kAnd:
      case Op::kOr:
      case Op::kXor:
      case Op::kMin:
      case Op::kMax:
      case Op::kFloatMin:
      case Op::kFloatMax: return step(node.op, is_partial(node, 0) != is_partial(node, 1), 1);
      case Op::kSelect: {
        bool chooses_between_equals = is_partial(node, 2) && is_partial(node, 3) && factor(node, 2) == factor(node, 3);
        if (is_partial(node, 0) || is_partial(node, 1) || !chooses_between_equals) return std::nullopt;
        return factor(node, 2);
      }
      default: return std::nullopt;
    }
  }

  Node& phi_;
  std::optional<Op> op_;
  // How many times the phi is in each.
  std::unordered_map<const Node*, uint64_t> factors_;
};

}  // namespace

std::optional<Reduction> as_reduction(const Loop& loop, Node& phi) {
  PartialResults partials(phi);
  for (const Block* block : loop.blocks) {
    if (block != loop.header && !block->phis.empty()) return std::nullopt;
    if (!std::ranges::all_of(block->nodes, [&](const Node* node) { return partials.visit(*node); }))
      return std::nullopt;
  }
  return partials.result();
}

}  // namespace demi::jit
