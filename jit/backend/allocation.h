// What the register allocator decides, and the emitter carries out.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "jit/backend/liveness.h"
#include "jit/backend/registers.h"
#include "jit/ir/graph.h"
#include "jit/options.h"

namespace demi::jit {

// Without a register it is the value's stack slot, or the constant itself.
struct Operand {
  Node* value = nullptr;
  Register reg = kNoRegister;

  bool in_register() const { return reg != kNoRegister; }
  bool is_constant() const { return !in_register() && value->is_constant(); }
};

// From a value to itself, or to a phi.
struct Move {
  Operand to;
  Operand from;
};

// What the registers hold. A live value that is in none is in its slot.
struct RegisterFile {
  std::array<Node*, kRegisterCount> values{};
  RegisterSet used = 0;
  // Those whose values are in their slots too.
  RegisterSet stored = 0;

  Register find(const Node& value) const {
    for (RegisterSet rest = used & registers_for(value.type); rest != 0; rest &= rest - 1) {
      if (values[std::countr_zero(rest)] == &value) return static_cast<Register>(std::countr_zero(rest));
    }
    return kNoRegister;
  }
  void put(Register reg, Node& value, bool is_stored) {
    values[reg] = &value;
    used |= set_of(reg);
    stored = is_stored ? stored | set_of(reg) : stored & ~set_of(reg);
  }
  void clear(RegisterSet set) {
    used &= ~set;
    stored &= ~set;
  }
};

struct Step {
  Node* node;
  // One after the other, before the node.
  std::span<const Move> moves;
  std::span<const Operand> inputs;
  Register result = kNoRegister;
  // If the node has a state: the registers when it is left there. At a safepoint, also every live reference.
  const RegisterFile* registers = nullptr;
  std::span<Node* const> references{};
};

struct BlockPlan {
  std::vector<Step> steps;
  RegisterFile entry;
  RegisterFile exit;
  // All at once, before a Goto.
  std::vector<Move> edge_moves;
  bool has_frame = true;
};

struct Allocation {
  struct Home {
    // In words from the stack pointer, or -1 if it is never stored.
    int slot = -1;
    // It is stored once, where it is defined, and the moves that would store it again are left out.
    bool is_always_stored = false;
  };

  // By block id, and by node id.
  std::vector<BlockPlan> blocks;
  std::vector<Home> homes;
  // The outgoing arguments, then the slots.
  uint32_t frame_words = 0;
  // Those of kSurviving that it uses.
  RegisterSet saved = 0;

  // Whether the slot of a live value holds it.
  bool is_in_slot(const Node& value, const RegisterFile& registers) const {
    return homes[value.id].is_always_stored || (set_of(registers.find(value)) & ~registers.stored) == 0;
  }
  bool is_redundant(const Move& move) const {
    if (move.to.in_register()) return move.to.reg == move.from.reg;
    const Home& home = homes[move.to.value->id];
    if (move.from.in_register()) return move.to.value == move.from.value && home.is_always_stored;
    return !move.from.is_constant() && homes[move.from.value->id].slot == home.slot;
  }
};

Allocation allocate_registers(Graph& graph, const Liveness& liveness, const Options& options);
// `is_stored` is by value index. Values that are never live together share slots, above all a phi and its inputs.
void assign_slots(const Liveness& liveness, const std::vector<bool>& is_stored, Allocation& allocation);
// Finds Allocation::saved, and the blocks that run without a frame.
void place_frame(const Graph& graph, const Liveness& liveness, Allocation& allocation);
// Follows every path symbolically, and says where a use, a state or a stack map would not find its value; or nothing.
std::string check_allocation(const Graph& graph, const Allocation& allocation);

// Where the caller has left a Parameter.
Location incoming_location(const Graph& graph, const Node& parameter);
// Those that come in registers must have them before any other takes one. Call it before finding the liveness.
void order_parameters(Graph& graph);

}  // namespace demi::jit
