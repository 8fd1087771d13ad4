// Register allocation: one linear scan over the blocks, in which a value that has lost its register gets another at its
// next use, and the value that is needed latest gives way.
//
// A block with one predecessor starts as that ended. A merge takes the registers of its most frequent predecessor, and
// a loop takes in only what it uses; moves on the other edges make up the difference. Cold blocks come last, so the
// calls in them spill nothing elsewhere. Since a value never changes, it can be stored once where it is defined instead
// of wherever it loses its register, and whichever runs less often is chosen at the end.
//
// A register that survives calls costs a save and a restore in each activation, so only frequent code starts to use
// one: when the others are full, and for what a loop keeps across its calls.
#include <algorithm>

#include "jit/backend/allocation.h"
#include "jit/backend/constraints.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

Register first_of(RegisterSet set) { return static_cast<Register>(std::countr_zero(set)); }

template <typename Visit>
void for_each_register(RegisterSet set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(first_of(set));
}

class Allocator {
 public:
  Allocator(Graph& graph, const Liveness& liveness, const Options& options)
      : graph_(graph),
        liveness_(liveness),
        options_(options),
        facts_(liveness.value_count()),
        is_done_(graph.block_count()) {
    result_.blocks.resize(graph.block_count());
    result_.homes.resize(graph.node_count());
  }

  Allocation run() {
    find_preferences();
    for (Block* block : liveness_.order()) visit(*block);
    for (Block* block : graph_.blocks) {
      if (block->last().is(Op::kGoto)) connect(*block, *block->successors[0]);
    }
    std::vector<bool> is_stored(facts_.size());
    for (size_t i = 0; i < facts_.size(); ++i) {
      const Node& value = liveness_.value_at(i);
      is_stored[i] = facts_[i].store_cost > 0;
      result_.homes[value.id].is_always_stored =
          is_stored[i] && facts_[i].store_cost >= tunables::store_once_share * value.block->frequency;
    }
    assign_slots(liveness_, is_stored, result_);
    place_frame(graph_, liveness_, result_);
    for (BlockPlan& each : result_.blocks) each.has_frame |= !options_.is_enabled(kLateFrames);
    return std::move(result_);
  }

 private:
  struct Facts {
    Register preferred = kNoRegister;
    // A phi that takes it, whose register it would best have.
    const Node* feeds = nullptr;
    double store_cost = 0;
  };

  Facts& facts(const Node& value) { return facts_[liveness_.index_of(value)]; }
  BlockPlan& plan(const Block& block) { return result_.blocks[block.id]; }
  void charge_store(const Node& value, const Block& block) { facts(value).store_cost += block.frequency + 1e-30; }

  void find_preferences() {
    for (size_t i = liveness_.order().size(); i-- > 0;) {
      const Block& block = *liveness_.order()[i];
      for (const Node* phi : block.phis) {
        for (const Node* input : phi->inputs) {
          if (is_value(*input) && (facts(*input).feeds == nullptr || input->block->order >= block.order))
            facts(*input).feeds = phi;
        }
      }
      for (const Node* node : block.nodes) {
        if (node->is(Op::kReturn) && !node->inputs.empty())
          prefer(*node, node->input(0), result_register(node->input(0).type));
        if (!is_call(*node)) continue;
        for_each_call_input(*node, [&](size_t input, Location place) {
          if (place.kind == Location::kRegister)
            return prefer(*node, node->input(input), static_cast<Register>(place.index));
          result_.frame_words = std::max<uint32_t>(result_.frame_words, place.index + 1);
        });
      }
    }
  }

  void prefer(const Node& user, const Node& value, Register reg) {
    if (is_value(value) && value.block == user.block) facts(value).preferred = reg;
  }

  // The register of the phi that the value leads to, if that has one yet.
  Register phi_register(const Node& value) {
    const Node* phi = facts(value).feeds;
    for (int steps = 0; phi != nullptr && steps < tunables::phi_hint_steps; ++steps, phi = facts(*phi).feeds) {
      if (facts(*phi).preferred != kNoRegister) return facts(*phi).preferred;
    }
    return kNoRegister;
  }

  // In a loop the next use may be in the next iteration.
  uint64_t distance_to_use(const Node& value) const {
    uint32_t next = liveness_.next_use(value, position_);
    for (const Loop* loop = block_->loop; loop != nullptr && !loop->defines(value); loop = loop->parent) {
      uint32_t start = liveness_.start_of(*loop->header);
      uint32_t end = liveness_.end_of(*loop);
      if (next <= end && position_ <= end) break;
      uint32_t first = liveness_.next_use(value, start);
      if (first <= end) return (end - std::min(position_, end)) + (first - start);
    }
    bool leaves_loop = block_->loop != nullptr && next > liveness_.end_of(*block_->loop);
    return uint64_t{next} - position_ + (leaves_loop ? UINT32_MAX : 0);
  }

  Register needed_latest(RegisterSet among) const {
    Register latest = kNoRegister;
    uint64_t longest = 0;
    for_each_register(among, [&](Register reg) {
      uint64_t distance = distance_to_use(*file_.values[reg]);
      if (distance >= longest) std::tie(latest, longest) = std::pair(reg, distance);
    });
    return latest;
  }

  void store(Register reg) {
    if ((file_.stored & set_of(reg)) != 0) return;
    moves_.push_back({{file_.values[reg]}, {file_.values[reg], reg}});
    charge_store(*file_.values[reg], *block_);
    file_.stored |= set_of(reg);
  }

  // The registers that the block may use.
  RegisterSet usable() const {
    return block_->frequency >= tunables::saved_register_frequency ? ~RegisterSet{0} : ~kSurviving | opened_;
  }
  // Whether values should wait in registers while a call that is this frequent runs.
  bool pays_to_survive(double frequency) const {
    return frequency >= tunables::survival_frequency && options_.is_enabled(kSavedRegisters);
  }

  // The cheapest to use.
  Register pick(RegisterSet free) {
    if ((free & ~kSurviving) != 0) free &= ~kSurviving;
    if ((free & opened_) != 0) free &= opened_;
    // Division, shifts and results want the lowest few, so they are given out last.
    RegisterSet unwanted = free & ~(set_of(kRax) | set_of(kRcx) | set_of(kRdx) | set_of(kExtra));
    Register reg = first_of(unwanted != 0 && block_->loop != nullptr ? unwanted : free);
    opened_ |= set_of(reg) & kSurviving;
    return reg;
  }

  // A free register among `allowed`, which it evicts a value from if it must.
  Register take(RegisterSet allowed, std::initializer_list<Register> hints) {
    allowed &= usable();
    RegisterSet free = allowed & ~file_.used;
    for (Register hint : hints) {
      if ((free & set_of(hint)) != 0) return hint;
    }
    if (free != 0) return pick(free);
    Register victim = needed_latest(allowed);
    store(victim);
    file_.clear(set_of(victim));
    return victim;
  }

  void visit(Block& block) {
    block_ = &block;
    position_ = liveness_.start_of(block);
    live_ = liveness_.live_in(block);
    enter(block);
    for (Node* phi : block.phis) live_.insert(liveness_.index_of(*phi));
    plan(block).entry = file_;
    release_dying(nullptr);
    plan(block).steps.reserve(block.nodes.size());
    for (Node* node : block.nodes) {
      ++position_;
      plan(block).steps.push_back(visit(*node));
    }
    plan(block).exit = file_;
    is_done_[block.id] = true;
  }

  void enter(Block& block) {
    if (block.predecessors.empty()) return receive_parameters(block);
    Block* model = nullptr;
    for (Block* predecessor : block.predecessors) {
      if (is_done_[predecessor->id] && (model == nullptr || predecessor->frequency > model->frequency))
        model = predecessor;
    }
    file_ = plan(*model).exit;
    for_each_register(file_.used, [&](Register reg) {
      if (!live_.contains(liveness_.index_of(*file_.values[reg]))) file_.clear(set_of(reg));
    });
    if (block.predecessors.size() == 1 && block.phis.empty()) return;
    if (block.is_loop_header()) {
      shed_for_loop(*block.loop);
      if (has_call(*block.loop) && pays_to_survive(block.frequency)) seat_for_calls(*block.loop);
    } else {
      shed_for_merge(block);
    }
    place_phis(block, *model);
    if (block.is_loop_header()) preload_for_loop(*block.loop);
  }

  void receive_parameters(const Block& entry) {
    for (Node* node : entry.nodes) {
      if (!node->is(Op::kParameter) || incoming_location(graph_, *node).kind != Location::kRegister) continue;
      file_.put(static_cast<Register>(incoming_location(graph_, *node).index), *node, false);
    }
  }

  bool is_used_before_call(const Node& value) const {
    return liveness_.next_use(value, position_) <= std::min(liveness_.next_call(position_), Liveness::kNever - 1);
  }

  // Keeps what every edge brings in a register, and what is worth loading on the others.
  void shed_for_merge(const Block& block) {
    for_each_register(file_.used, [&](Register reg) {
      const Node& value = *file_.values[reg];
      bool needs_load = false;
      for (const Block* predecessor : block.predecessors) {
        if (!is_done_[predecessor->id]) continue;
        const RegisterFile& other = plan(*predecessor).exit;
        Register there = other.find(value);
        needs_load |= there == kNoRegister && predecessor->frequency > block.frequency * tunables::usual_share;
        if (there != kNoRegister && (other.stored & set_of(there)) == 0) file_.stored &= ~set_of(reg);
      }
      if (needs_load && !is_used_before_call(value)) file_.clear(set_of(reg));
    });
  }

  bool has_call(const Loop& loop) const { return liveness_.next_call(position_) <= liveness_.end_of(loop); }
  bool is_used_in(const Loop& loop, const Node& value) const {
    return liveness_.next_use(value, position_) <= std::min(liveness_.end_of(loop), liveness_.next_call(position_));
  }

  // A value that would be evicted in the loop is better left in its slot before it.
  void shed_for_loop(const Loop& loop) {
    for (bool floating : {false, true}) {
      RegisterSet bank = floating ? kFloatRegisters : kIntegerRegisters;
      RegisterSet idle = 0;
      for_each_register(file_.used & bank,
                        [&](Register reg) { idle |= is_used_in(loop, *file_.values[reg]) ? 0 : set_of(reg); });
      int excess = has_call(loop) ? kRegisterCount : liveness_.pressure(loop, floating) + 1 - std::popcount(bank);
      live_.for_each([&](size_t index) {
        const Node& value = liveness_.value_at(index);
        if (is_in_float_register(value.type) == floating && !has_call(loop) && file_.find(value) == kNoRegister &&
            !is_used_in(loop, value))
          --excess;
      });
      for (; excess > 0 && idle != 0; --excess) {
        RegisterSet latest = set_of(needed_latest(idle));
        file_.clear(latest);
        idle &= ~latest;
      }
    }
  }

  // The registers that survive go to the loop's variables, and then to the other values that it needs first.
  void seat_for_calls(const Loop& loop) {
    std::vector<Node*> values;
    live_.for_each([&](size_t index) { values.push_back(&liveness_.value_at(index)); });
    std::ranges::sort(values, {}, [&](const Node* value) { return liveness_.next_use(*value, position_); });
    values.insert(values.begin(), loop.header->phis.begin(), loop.header->phis.end());
    std::erase_if(values, [&](const Node* value) {
      return is_in_float_register(value->type) || liveness_.next_use(*value, position_) > liveness_.end_of(loop);
    });
    values.resize(std::min<size_t>(values.size(), std::popcount(kSurviving)));
    RegisterFile before = file_;
    RegisterSet free = kSurviving;
    for (const Node* value : values) free &= ~set_of(before.find(*value));
    file_.clear(free);
    for (Node* value : values) {
      Register old = before.find(*value);
      if ((set_of(old) & kSurviving) != 0) continue;
      Register reg = pick(free);
      free &= ~set_of(reg);
      bool is_phi = value->block == loop.header;
      if (is_phi) facts(*value).preferred = reg;
      file_.clear(set_of(old));
      file_.put(reg, *value, !is_phi && (set_of(old) & ~before.stored) == 0);
    }
  }

  void preload_for_loop(const Loop& loop) {
    live_.for_each([&](size_t index) {
      Node& value = liveness_.value_at(index);
      RegisterSet free = registers_for(value.type) & usable() & ~file_.used;
      if (std::popcount(free) <= tunables::spare_loop_registers || file_.find(value) != kNoRegister ||
          !is_used_in(loop, value))
        return;
      file_.put(take(free, {}), value, true);
    });
  }

  void place_phis(const Block& block, const Block& model) {
    size_t edge = block.predecessor_index(model);
    RegisterSet phi_registers = 0;
    auto place = [&](Node& phi, Register reg) {
      file_.put(reg, phi, false);
      phi_registers |= set_of(reg);
      facts(phi).preferred = reg;
    };
    std::vector<Node*> unplaced;
    for (Node* phi : block.phis) {
      if (Register seat = file_.find(*phi); seat != kNoRegister) {
        place(*phi, seat);
        continue;
      }
      Register reg = plan(model).exit.find(phi->input(edge));
      bool waits_in_slot =
          (block.is_loop_header() ? has_call(*block.loop) : reg == kNoRegister) && !is_used_before_call(*phi);
      if (waits_in_slot) {
        charge_store(*phi, block);
      } else if (reg != kNoRegister && (file_.used & set_of(reg)) == 0) {
        place(*phi, reg);
      } else {
        unplaced.push_back(phi);
      }
    }
    for (Node* phi : unplaced) {
      RegisterSet allowed = registers_for(phi->type) & usable() & ~phi_registers;
      if (allowed != 0 && (allowed & ~file_.used) == 0) file_.clear(set_of(needed_latest(allowed)));
      if (allowed == 0) {
        charge_store(*phi, block);
      } else {
        place(*phi, take(allowed, {phi_register(*phi), facts(*phi).preferred}));
      }
    }
  }

  Step visit(Node& node) {
    Step step{&node, {}, {}};
    std::span<Operand> inputs = graph_.allocate<Operand>(node.inputs.size());
    RegisterSet destroyed = clobbers(node);
    if (!is_call(node)) vacate(destroyed, usable());
    RegisterSet pinned = load_inputs(node, inputs, destroyed);
    if (is_call(node)) {
      // What only the call itself needs can stay where it is.
      release_unless_in_state(node);
      vacate(destroyed, ~pinned & (pays_to_survive(block_->frequency) ? ~RegisterSet{0} : ~kSurviving | opened_));
    }
    if (writes_result_early(node)) step.result = choose_result(node, inputs, ~(pinned | destroyed));
    if (node.state != nullptr) describe_frame(step);
    release_dying(&node);
    // A value that is evicted for the result is still in its register when the node faults.
    if (is_value(node) && step.result == kNoRegister) step.result = choose_result(node, inputs, ~RegisterSet{0});
    if (is_value(node)) define(node, step.result);
    step.inputs = inputs;
    step.moves = graph_.keep<Move>(moves_);
    moves_.clear();
    return step;
  }

  // Gets the values out of these registers: those that are needed first to `refuges`, and the rest to their slots.
  void vacate(RegisterSet destroyed, RegisterSet refuges) {
    std::vector<std::pair<uint64_t, Register>> leaving;
    for_each_register(file_.used & destroyed,
                      [&](Register reg) { leaving.emplace_back(distance_to_use(*file_.values[reg]), reg); });
    std::ranges::sort(leaving);
    for (auto [distance, reg] : leaving) {
      Node& value = *file_.values[reg];
      bool is_stored = (file_.stored & set_of(reg)) != 0;
      RegisterSet free = registers_for(value.type) & refuges & ~(file_.used | destroyed);
      if (is_stored || distance >= Liveness::kNever / 2) free &= ~kSurviving;
      if (free == 0) {
        store(reg);
        continue;
      }
      Register refuge = pick(free);
      moves_.push_back({{&value, refuge}, {&value, reg}});
      file_.put(refuge, value, is_stored);
    }
    file_.clear(destroyed);
  }

  // Returns the registers that hold the inputs.
  RegisterSet load_inputs(const Node& node, std::span<Operand> inputs, RegisterSet destroyed) {
    RegisterSet pinned = 0;
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = {node.inputs[i], file_.find(node.input(i))};
      pinned |= set_of(inputs[i].reg);
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
      Node& value = node.input(i);
      if (!inputs[i].in_register()) inputs[i].reg = file_.find(value);
      if (inputs[i].in_register() || is_call(node) || !wants_register(node, i)) continue;
      RegisterSet allowed = registers_for(value.type) & ~(pinned | destroyed);
      inputs[i].reg = is_value(value) ? take(allowed, {phi_register(value)}) : take(allowed, {});
      pinned |= set_of(inputs[i].reg);
      moves_.push_back({inputs[i], {&value}});
      if (is_value(value)) file_.put(inputs[i].reg, value, true);
    }
    return pinned;
  }

  bool wants_register(const Node& node, size_t input) const {
    const Node& value = node.input(input);
    Need need = need_of(node, input);
    if (value.is_constant() || need != Need::kAnywhere) return !value.is_constant() || need == Need::kRegister;
    bool is_used_again =
        liveness_.next_use(value, position_ + 1) <= std::min(liveness_.end_of(*block_), liveness_.next_call(position_));
    return is_used_again && (registers_for(value.type) & (~kSurviving | opened_) & ~file_.used) != 0;
  }

  void release(const Node& value) {
    file_.clear(set_of(file_.find(value)));
    live_.erase(liveness_.index_of(value));
  }

  void release_dying(const Node* except) {
    for (const Node* value : liveness_.dying_at(position_)) {
      if (value != except) release(*value);
    }
  }

  void release_unless_in_state(const Node& call) {
    for (const Node* value : liveness_.dying_at(position_)) {
      if (std::ranges::find(call.inputs, value) == call.inputs.end()) continue;
      bool is_in_state = false;
      for_each_state_value(call.state, [&](const Node& other) { is_in_state |= &other == value; });
      if (!is_in_state) release(*value);
    }
  }

  void describe_frame(Step& step) {
    step.registers = &graph_.make(file_);
    if (!step.node->has(kSafepoint)) return;
    references_.clear();
    live_.for_each([&](size_t index) {
      if (liveness_.value_at(index).type == Type::kRef) references_.push_back(&liveness_.value_at(index));
    });
    step.references = graph_.keep<Node*>(references_);
  }

  Register choose_result(const Node& node, std::span<const Operand> inputs, RegisterSet allowed) {
    if (is_call(node) || node.is(Op::kCaught)) return result_register(node.type);
    if (Register incoming = file_.find(node); incoming != kNoRegister) return incoming;
    // Most instructions overwrite their first operand.
    size_t overwritten = node.is(Op::kSelect) ? 3 : 0;
    Register first = inputs.empty() ? kNoRegister : inputs[overwritten].reg;
    Register second =
        inputs.size() > 1 && (node.has(kCommutes) || overwritten != 0) ? inputs[overwritten ^ 1].reg : kNoRegister;
    Register reg = take(registers_for(node.type) & allowed, {phi_register(node), facts(node).preferred, first, second});
    if (const Node* phi = facts(node).feeds; phi != nullptr && facts(*phi).preferred == kNoRegister)
      facts(*phi).preferred = reg;
    return reg;
  }

  void define(Node& node, Register reg) {
    file_.put(reg, node, false);
    live_.insert(liveness_.index_of(node));
    std::span<Node* const> dying = liveness_.dying_at(position_);
    if (std::ranges::find(dying, &node) != dying.end()) release(node);
  }

  void connect(const Block& from, const Block& to) {
    const RegisterFile& exit = plan(from).exit;
    const RegisterFile& entry = plan(to).entry;
    std::vector<Move>& moves = plan(from).edge_moves;
    size_t edge = to.predecessor_index(from);
    for (Node* phi : to.phis)
      moves.push_back({{phi, entry.find(*phi)}, {phi->inputs[edge], exit.find(phi->input(edge))}});
    auto is_live = [&](const Node& value) { return liveness_.live_in(to).contains(liveness_.index_of(value)); };
    for_each_register(entry.used, [&](Register reg) {
      Node& value = *entry.values[reg];
      if (is_live(value) && exit.find(value) != reg) moves.push_back({{&value, reg}, {&value, exit.find(value)}});
    });
    for_each_register(exit.used & ~exit.stored, [&](Register reg) {
      Node& value = *exit.values[reg];
      if (!is_live(value) || (set_of(entry.find(value)) & ~entry.stored) != 0) return;
      moves.push_back({{&value}, {&value, reg}});
      charge_store(value, from);
    });
  }

  Graph& graph_;
  const Liveness& liveness_;
  const Options& options_;
  Allocation result_;
  std::vector<Facts> facts_;
  std::vector<bool> is_done_;
  // Those of kSurviving that some value has had.
  RegisterSet opened_ = 0;

  // Where the scan is.
  Block* block_ = nullptr;
  uint32_t position_ = 0;
  RegisterFile file_;
  ValueSet live_;
  std::vector<Move> moves_;
  std::vector<Node*> references_;
};

}  // namespace

Location incoming_location(const Graph& graph, const Node& parameter) {
  ArgumentPlacer placer;
  for (Type type : std::span(graph.parameters).first(parameter.as<ParameterIndex>().index)) placer.next(type);
  return placer.next(parameter.type);
}

void order_parameters(Graph& graph) {
  std::vector<Node*>& nodes = graph.blocks[0]->nodes;
  std::stable_partition(nodes.begin(), nodes.end(), [&](const Node* node) {
    return node->is(Op::kParameter) && incoming_location(graph, *node).kind == Location::kRegister;
  });
}

Allocation allocate_registers(Graph& graph, const Liveness& liveness, const Options& options) {
  return Allocator(graph, liveness, options).run();
}

}  // namespace demi::jit
