// Checks an allocation without trusting how it was made. It tracks which values each register and slot is sure to hold,
// along all paths until nothing changes. A safepoint wipes every Address, and every reference that its stack map would
// miss, since the object may have moved. Then each input and each state value must be found where the allocation says.
#include <algorithm>
#include <optional>
#include <set>

#include "jit/backend/allocation.h"
#include "jit/backend/constraints.h"

namespace demi::jit {
namespace {

// A place is a register, or kRegisterCount plus a slot.
using Contents = std::set<std::pair<int, const Node*>>;

class Checker {
 public:
  Checker(const Graph& graph, const Allocation& allocation)
      : graph_(graph), allocation_(allocation), entries_(graph.block_count()) {}

  std::string run() {
    entries_[graph_.blocks[0]->id].emplace();
    for (bool changed = true; changed && error_.empty();) {
      changed = false;
      for (const Block* block : graph_.blocks) changed |= visit(*block);
    }
    return error_;
  }

 private:
  int place_of(const Operand& operand) const {
    return operand.in_register() ? operand.reg : kRegisterCount + allocation_.homes[operand.value->id].slot;
  }
  void wipe(int place) { held_.erase(held_.lower_bound({place, nullptr}), held_.lower_bound({place + 1, nullptr})); }
  void write(const Operand& operand) {
    wipe(place_of(operand));
    held_.emplace(place_of(operand), operand.value);
  }
  void expect(const Operand& operand) {
    if (operand.is_constant() || held_.contains({place_of(operand), operand.value}) || !error_.empty()) return;
    error_ = "v" + std::to_string(operand.value->id) + " is not in place " + std::to_string(place_of(operand)) +
             " in block " + std::to_string(block_->id);
  }
  void define(const Operand& operand) {
    std::erase_if(held_, [&](const auto& entry) { return entry.second == operand.value; });
    write(operand);
    if (allocation_.homes[operand.value->id].is_always_stored) write({operand.value});
  }

  void visit(const Step& step) {
    for (const Move& move : step.moves) {
      expect(move.from);
      if (!allocation_.is_redundant(move)) write(move.to);
    }
    for (const Operand& input : step.inputs) expect(input);
    for (RegisterSet rest = clobbers(*step.node); rest != 0; rest &= rest - 1) wipe(std::countr_zero(rest));
    if (writes_result_early(*step.node)) wipe(step.result);
    if (step.node->has(kSafepoint)) move_objects(step);
    for_each_state_value(step.node->state, [&](Node& value) { expect({&value, step.registers->find(value)}); });
    if (step.result != kNoRegister) define({step.node, step.result});
  }

  void move_objects(const Step& step) {
    Contents mapped;
    for (Node* reference : step.references) {
      Register reg = step.registers->find(*reference);
      if (reg != kNoRegister) mapped.emplace(reg, reference);
      if (!allocation_.is_in_slot(*reference, *step.registers)) continue;
      expect({reference});
      mapped.emplace(place_of({reference}), reference);
    }
    std::erase_if(held_, [&](const auto& entry) {
      return entry.second->is(Op::kAddress) || (entry.second->type == Type::kRef && !mapped.contains(entry));
    });
  }

  // Returns whether a successor's entry changed.
  bool visit(const Block& block) {
    block_ = &block;
    held_ = entries_[block.id].value_or(Contents{});
    const BlockPlan& plan = allocation_.blocks[block.id];
    for (Node* phi : block.phis) {
      Operand place{phi, plan.entry.find(*phi)};
      expect(place);
      define(place);
    }
    for (const Step& step : plan.steps) visit(step);
    for (const Move& move : plan.edge_moves) expect(move.from);
    for (const Move& move : plan.edge_moves) {
      if (!allocation_.is_redundant(move) || move.to.in_register() || move.to.value != move.from.value) write(move.to);
    }
    bool changed = false;
    for (const Block* successor : block.successors) {
      std::optional<Contents>& entry = entries_[successor->id];
      changed |= !entry || std::erase_if(*entry, [&](const auto& each) { return !held_.contains(each); }) != 0;
      if (!entry) entry = held_;
    }
    return changed;
  }

  const Graph& graph_;
  const Allocation& allocation_;
  std::vector<std::optional<Contents>> entries_;
  const Block* block_ = nullptr;
  Contents held_;
  std::string error_;
};

}  // namespace

std::string check_allocation(const Graph& graph, const Allocation& allocation) {
  return Checker(graph, allocation).run();
}

}  // namespace demi::jit
