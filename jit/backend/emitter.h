// The emitter's own state. Its parts are in emit_*.cpp, one for each family of operations.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "jit/backend/assembler.h"
#include "jit/backend/emit.h"
#include "jit/backend/position_writer.h"
#include "jit/backend/site_writer.h"
#include "jit/backend/stubs.h"

namespace demi::jit {

namespace Inst = x86::Inst;
using Instruction = asmjit::InstId;

class Emitter {
 public:
  Emitter(const Graph& graph, const Liveness& liveness, const Allocation& allocation, const Options& options,
          Emitted& emitted, bool is_draft);
  // Forward jumps are short where they could be in the draft, if there is one.
  void run(std::span<Block* const> order, const Emitter* draft);
  // Returns false if the code cache is full.
  bool copy_out();

 private:
  // A register, else a word of the frame, else the constant `value`.
  struct Place {
    const Node* value;
    Register reg = kNoRegister;
    int slot = -1;

    bool is_constant() const { return reg == kNoRegister && slot < 0; }
    bool overlaps(const Place& other) const { return reg == other.reg && slot == other.slot; }
  };
  struct Transfer {
    Place to;
    Place from;
  };

  // emit.cpp: blocks, the frame, and code that is out of line.
  void emit_prologue();
  bool has_frame(const Block& block) const { return allocation_.blocks[block.id].has_frame; }
  bool builds_frame(const Block& block) const;
  void build_frame();
  void leave_frame();
  void emit_block(const Block& block);
  void emit_step(const Step& step);
  void emit_control(const Step& step);
  bool is_empty(const Block& block) const;
  const Block& destination(const Block& block) const;
  Label label_of(const Block& block) const { return labels_[destination(block).id]; }
  void jump_unless_next(const Block& block);
  // `body` runs after all the blocks, at the label that this returns.
  Label later(std::function<void()> body);
  // The same, and control then goes to `back`.
  Label detour(const Label& back, std::function<void()> body);
  void call_stub(Stub stub);
  Exit& call_exit(Stub stub, const Step& step);
  void note_position(const Origin& origin, bool is_jump_target);
  void note_tested_classes(const Node& node);
  void note_name(uintptr_t address, const std::function<std::string()>& text);
  Imm class_immediate(const Class& klass);

  // emit_moves.cpp
  // For mov, movd, movq and movups.
  static Instruction in_best_encoding(Instruction move);
  Place place_of(const Operand& operand) const;
  // None of these changes the flags.
  void move(const Place& to, const Place& from);
  void move(Register to, const Operand& from) { move(Place{from.value, to}, place_of(from)); }
  void move_all(std::vector<Transfer> transfers);
  void load_constant(Register to, const Node& constant);
  // A register, a stack word, an immediate or a pooled constant. It may use kScratch.
  asmjit::Operand source(const Operand& operand);
  x86::Mem pooled(uint64_t low, uint64_t high = 0);

  // emit_arithmetic.cpp
  void emit_arithmetic(const Step& step);
  void emit_integer(const Step& step);
  void emit_binary(Instruction instruction, const Step& step);
  void emit_shift(const Step& step);
  void emit_division(const Step& step);
  void emit_floating(const Step& step);
  // For scalars and vectors.
  void emit_extremum(Instruction instruction, const Node& node, const x86::Vec& result, const x86::Vec& left,
                     const x86::Vec& right);
  void emit_multiply_add(Instruction instruction, const x86::Vec& result, const x86::Vec& left, const x86::Vec& right,
                         const x86::Vec& addend);
  void emit_conversion(const Step& step);
  void emit_truncation(const Step& step);

  // emit_fused.cpp
  // Says whether nothing more is to be emitted for the step.
  bool emit_fused(const Step& step);
  bool emit_update(const Step& load, const Step& change);
  bool emit_extension(const Step& load, const Step& user);
  bool emit_pair(const Step& step, const Step& user);
  // Whether the operand is in no register, since its user's instruction is to make it.
  bool is_absorbed(const Operand& operand) const { return absorbed_ != nullptr && absorbed_->node == operand.value; }
  x86::Mem address_of_load(const Step& load);

  // emit_tests.cpp
  // The immediate of vcmpps and its kin.
  static int predicate_for(Test test);
  x86::CondCode compare_floats(const Step& step, Test test);
  x86::CondCode compare_integers(const Step& step, Test test);
  // Jumps if the test holds of the step's first two inputs, and otherwise goes on.
  void branch(const Step& step, Test test, const Label& target);
  void branch_on_floats(const Step& step, Test test, const Label& target);
  void branch_on_instance(const Step& step, Test test, const Label& target);
  void emit_switch(const Step& step);
  void emit_guard(const Step& step);
  void emit_select(const Step& step);
  void emit_comparison(const Step& step);
  void set_overflow_flag(const Step& step);
  void emit_overflow(const Step& step);

  // emit_memory.cpp
  x86::Mem address_of_access(const Step& step, uint32_t bytes);
  // A register or an immediate, of the size that memory has for the type.
  static asmjit::Operand truncated(const Operand& value, Type type);
  void note_fault(const Step& step);
  void emit_load(const Step& step);
  void emit_store(const Step& step);
  void emit_atomic(const Step& step);
  void exchange(const Step& step, const x86::Mem& address);
  void emit_allocation(const Step& step);
  void emit_monitor(const Step& step);

  // emit_references.cpp
  void load_reference(Register to, const x86::Mem& slot);
  void store_reference(const Step& step, const x86::Mem& slot, Operand value);
  void swap_reference(const Step& step, const x86::Mem& slot);
  // Like emit(), with the operand's source last. It may be an embedded reference.
  void emit_with(Instruction instruction, const asmjit::Operand& first, const Operand& last);
  void embed_reference(Instruction instruction, const asmjit::Operand& first, const Node& constant);
  void find_scaled_addresses();
  void emit_address(const Step& step);
  x86::Mem place_in(const Operand& base, int32_t offset, uint32_t bytes = 4) const;
  // Makes a reference of the address that the register holds.
  void encode_if_wide(Register reg);
  void emit_barrier(const Step& step, const x86::Mem& slot);
  void find_card(const Step& step, const x86::Mem& slot);
  void dirty_card(const x86::Mem& card);

  // emit_vectors.cpp
  void emit_vector(const Step& step);
  void emit_vector_arithmetic(Instruction instruction, const Step& step);
  bool emit_vector_sequence(Instruction instruction, const Step& step);
  void emit_vector_access(const Step& step);
  void emit_shuffle(const Step& step);
  void emit_constants(const Step& step);
  void emit_broadcast(const Step& step);

  // emit_calls.cpp
  void pass_arguments(const Step& step);
  void emit_call(const Step& step);
  void emit_table_call(const CallTarget& target);
  void emit_native_call(const Step& step);
  void emit_poll(const Step& step);

  const Graph& graph_;
  const Liveness& liveness_;
  const Allocation& allocation_;
  const Options& options_;
  Emitted& emitted_;
  Code& code_;
  Assembler a_;
  SiteWriter sites_;
  // Only if they are to be kept.
  std::optional<PositionWriter> positions_;

  std::vector<Label> labels_;
  const Block* next_block_ = nullptr;
  Origin origin_;
  const Step* absorbed_ = nullptr;
  // By node id, in wide code: an Address whose register counts words, since each user can scale it.
  std::vector<bool> is_scaled_;
  // Of the next ones, by an instruction that has been emitted.
  int steps_done_ = 0;
  struct Deferred {
    Label label;
    Origin origin;
    int32_t depth;
    std::function<void()> body;
  };
  std::deque<Deferred> deferred_;
  std::map<std::pair<uint64_t, uint64_t>, Label> pool_;
  std::vector<std::pair<Label, const Node*>> jump_tables_;
  // The index of an exit, and the block that takes its exceptions.
  std::vector<std::pair<size_t, const Block*>> handlers_;
};

}  // namespace demi::jit
