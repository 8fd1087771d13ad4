#include <algorithm>
#include <optional>

#include "jit/backend/constraints.h"
#include "jit/backend/emitter.h"
#include "jit/backend/layout.h"
#include "runtime/base/fatal.h"
#include "runtime/base/tunables.h"
#include "runtime/code/code_memory.h"
#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

template <typename Predicate>
bool has_node(const Graph& graph, Predicate predicate) {
  return std::ranges::any_of(graph.blocks,
                             [&](const Block* block) { return std::ranges::any_of(block->nodes, predicate); });
}

}  // namespace

Emitter::Emitter(const Graph& graph, const Liveness& liveness, const Allocation& allocation, const Options& options,
                 Emitted& emitted, bool is_draft)
    : graph_(graph),
      liveness_(liveness),
      allocation_(allocation),
      options_(options),
      emitted_(emitted),
      code_(*emitted.code),
      a_(is_draft),
      sites_(allocation, emitted, is_draft),
      labels_(graph.block_count()) {
  if (is_draft || !(options.keep_positions || options.keep_listings)) return;
  positions_.emplace(code_);
  a_.note_depths_in(code_.depths);
}

void Emitter::run(std::span<Block* const> order, const Emitter* draft) {
  if (draft != nullptr) a_.shorten_jumps_like(draft->a_);
  if (graph_.is_wide) find_scaled_addresses();
  std::vector<Block*> blocks(order.begin(), order.end());
  std::erase_if(blocks, [&](const Block* block) { return is_empty(*block); });
  for (const Block* block : blocks) labels_[block->id] = a_.newLabel();
  note_position({code_.method, std::max(code_.loop_bci, 0)}, true);
  emit_prologue();
  std::vector<const Loop*> aligned;
  for (size_t i = 0; i < blocks.size(); ++i) {
    const Loop* loop = blocks[i]->loop;
    if (code_.tier == Tier::kFull && loop != nullptr && loop->is_innermost &&
        blocks[i]->frequency > loop->header->frequency * tunables::aligned_share &&
        loop->header->frequency > tunables::aligned_rounds * loop->preheader().frequency &&
        std::ranges::find(aligned, loop) == aligned.end()) {
      aligned.push_back(loop);
      a_.align_to(tunables::loop_alignment);
    }
    next_block_ = i + 1 < blocks.size() ? blocks[i + 1] : nullptr;
    emit_block(*blocks[i]);
  }
  code_.hot_size = a_.position();
  for (; !deferred_.empty(); deferred_.pop_front()) {
    note_position(deferred_.front().origin, true);
    a_.set_depth(deferred_.front().depth);
    a_.bind(deferred_.front().label);
    deferred_.front().body();
  }
  code_.instructions_size = a_.position();
  // Room for the call that invalidation writes after the last one.
  for (uint32_t i = 0; i < kCallLength; ++i) a_.int3();
  if (!pool_.empty() || !jump_tables_.empty()) a_.align_to(16);
  for (const auto& [bits, label] : pool_) {
    a_.bind(label);
    a_.dq(bits.first);
    a_.dq(bits.second);
  }
  for (const auto& [label, node] : jump_tables_) {
    a_.bind(label);
    for (uint16_t successor : node->as<JumpTable>().successors) {
      a_.dd(0);
      a_.end_with_address_of(label_of(*node->block->successors[successor]));
      a_.dd(0);
    }
  }
}

bool Emitter::copy_out() {
  for (auto [exit, block] : handlers_) code_.exits[exit].handler = a_.code()->labelOffset(label_of(*block));
  code_.size = a_.position();
  code_.begin = allocate_code(kMethodCode, code_.size);
  if (code_.begin != 0) a_.copy_to(code_.begin);
  emitted_.mentions = std::move(a_.mentions);
  return code_.begin != 0;
}

// The checks come before the frame exists, so that a method that fails one has not begun.
void Emitter::emit_prologue() {
  code_.saved_registers = allocation_.saved;
  code_.frame_words = allocation_.frame_words + std::popcount(allocation_.saved);
  // With the return address, an odd number of words keeps the stack aligned for C.
  if (has_node(graph_, [](const Node* node) { return is_call(*node); })) code_.frame_words |= 1;
  bool checks_stack = has_node(graph_, [](const Node* node) { return node->is(Op::kCall); });
  bool counts = code_.tier == Tier::kQuick;
  if (code_.loop_bci == kMethodEntry && (checks_stack || counts)) {
    Label stop = later([this] {
      a_.mov(gp32(kScratch), low_address(code_.method));
      a_.jump_to(address_of(Stub::kPrologue));
    });
    if (counts) {
      MethodProfile& profile = MethodProfile::of(*code_.method);
      a_.mov(gp32(kScratch), absolute(low_address(&profile.invocations)));
      a_.cmp(gp32(kScratch), absolute(low_address(&profile.invocation_limit)));
      a_.jae(stop);
      a_.inc(absolute(low_address(&profile.invocations)));
    }
    if (checks_stack) {
      a_.cmp(x86::rsp, at(kThreadRegister, offsetof(Thread, stack_limit), 8));
      a_.jb(stop);
    }
  }
}

// A merge finds it built or gone, as it wants.
bool Emitter::builds_frame(const Block& block) const {
  return has_frame(block) &&
         (block.predecessors.empty() || (block.predecessors.size() == 1 && !has_frame(*block.predecessors[0])));
}

void Emitter::build_frame() {
  for (RegisterSet rest = allocation_.saved; rest != 0; rest &= rest - 1) a_.push(x86::gpq(std::countr_zero(rest)));
  if (uint32_t words = code_.frame_words - std::popcount(allocation_.saved)) a_.sub(x86::rsp, words * sizeof(Value));
}

void Emitter::leave_frame() {
  if (uint32_t words = code_.frame_words - std::popcount(allocation_.saved)) a_.add(x86::rsp, words * sizeof(Value));
  for (int reg = kGeneralRegisters; reg-- > 0;) {
    if ((allocation_.saved & set_of(reg)) != 0) a_.pop(x86::gpq(reg));
  }
}

bool Emitter::is_empty(const Block& block) const {
  return block.order != 0 && block.phis.empty() && block.nodes.size() == 1 && block.last().is(Op::kGoto) &&
         !builds_frame(block) && has_frame(block) == has_frame(*block.successors[0]) &&
         std::ranges::all_of(allocation_.blocks[block.id].edge_moves,
                             [&](const Move& move) { return allocation_.is_redundant(move); });
}

const Block& Emitter::destination(const Block& block) const {
  return is_empty(block) ? destination(*block.successors[0]) : block;
}

void Emitter::jump_unless_next(const Block& block) {
  if (&destination(block) != next_block_) a_.jmp(label_of(block));
}

void Emitter::emit_block(const Block& block) {
  const BlockPlan& plan = allocation_.blocks[block.id];
  auto store_if_always = [&](Node& value, Register reg) {
    if (reg != kNoRegister && allocation_.homes[value.id].is_always_stored) move(place_of({&value}), {&value, reg});
  };
  a_.bind(labels_[block.id]);
  a_.set_depth(has_frame(block) && !builds_frame(block) ? static_cast<int32_t>(code_.frame_words) : 0);
  if (positions_) note_position(PositionWriter::first_origin(block), true);
  if (builds_frame(block)) build_frame();
  for (Node* phi : block.phis) store_if_always(*phi, plan.entry.find(*phi));
  for (const Step& step : plan.steps) {
    note_position(step.node->origin, false);
    note_tested_classes(*step.node);
    for (const Move& each : step.moves) {
      if (!allocation_.is_redundant(each)) move(place_of(each.to), place_of(each.from));
    }
    emit_step(step);
    store_if_always(*step.node, step.result);
  }
}

void Emitter::emit_step(const Step& step) {
  const Node& node = *step.node;
  if (node.has(kEndsBlock)) return emit_control(step);
  if (emit_fused(step)) return;
  if (node.is_vector() || node.is(Op::kFirstLane) || node.is(Op::kMaskBits) || node.is(Op::kEndVectors))
    return emit_vector(step);
  switch (node.op) {
    case Op::kParameter:
      if (Location from = incoming_location(graph_, node); from.kind == Location::kStack) {
        uint32_t below = has_frame(*node.block) ? code_.frame_words : 0;
        move({&node, step.result}, {&node, kNoRegister, static_cast<int>(below + 1 + from.index)});
      }
      return;
    case Op::kCaught:
    case Op::kConsume: return;
    case Op::kCurrentThread: a_.mov(gp64(step.result), gp64(kThreadRegister)); return;
    case Op::kJavaThread: a_.mov(gp32(step.result), at(kThreadRegister, offsetof(Thread, acting_thread))); return;
    case Op::kCompare: return emit_comparison(step);
    case Op::kAddOverflows:
    case Op::kSubOverflows:
    case Op::kMulOverflows: return emit_overflow(step);
    case Op::kSelect: return emit_select(step);
    case Op::kGuard: return emit_guard(step);
    case Op::kAddress: return emit_address(step);
    case Op::kLoadClass:
    case Op::kArrayLength:
    case Op::kLoad: return emit_load(step);
    case Op::kStore: return emit_store(step);
    case Op::kCompareAndSwap:
    case Op::kAtomicAdd:
    case Op::kAtomicSwap: return emit_atomic(step);
    case Op::kFence:
      if (node.as<Ordering>() == Ordering::kFull) a_.lock().add(x86::dword_ptr(x86::rsp, -64), 0);
      return;
    case Op::kNew:
    case Op::kNewArray: return emit_allocation(step);
    case Op::kNewException:
      move(kScratch, step.inputs[0]);
      move(kExtra, step.inputs[1]);
      call_exit(Stub::kNewException, step);
      a_.mov(gp32(step.result), gp32(kScratch));
      return;
    case Op::kMonitorEnter:
    case Op::kMonitorExit: return emit_monitor(step);
    case Op::kPoll:
    case Op::kCountLoop: return emit_poll(step);
    case Op::kCount: a_.inc(absolute(low_address(node.as<Counter>().address))); return;
    case Op::kRecordType:
      move(kScratch, step.inputs[0]);
      a_.push(low_address(node.as<TypeProfile*>()));
      return call_stub(Stub::kRecordType);
    case Op::kCall: return emit_call(step);
    case Op::kCallPure:
    case Op::kCallReader:
    case Op::kCallWriter: return emit_native_call(step);
    default: return emit_arithmetic(step);
  }
}

void Emitter::emit_control(const Step& step) {
  const Node& node = *step.node;
  const Block& block = *node.block;
  switch (node.op) {
    case Op::kGoto: {
      std::vector<Transfer> transfers;
      for (const Move& each : allocation_.blocks[block.id].edge_moves) {
        if (!allocation_.is_redundant(each)) transfers.push_back({place_of(each.to), place_of(each.from)});
      }
      move_all(std::move(transfers));
      const Block& next = *block.successors[0];
      if (has_frame(block) && !has_frame(next)) leave_frame();
      if (!has_frame(block) && has_frame(next) && !builds_frame(next)) build_frame();
      return jump_unless_next(next);
    }
    case Op::kIf: {
      const Block& if_true = destination(*block.successors[0]);
      const Block& if_false = destination(*block.successors[1]);
      bool falls_to_true = &if_true == next_block_ || (&if_false != next_block_ && node.probability() < 0.5);
      branch(step, falls_to_true ? node.test().negated() : node.test(), label_of(falls_to_true ? if_false : if_true));
      return jump_unless_next(falls_to_true ? if_true : if_false);
    }
    case Op::kSwitch: return emit_switch(step);
    case Op::kMayThrow:
      handlers_.emplace_back(code_.exits.size() - 1, block.successors[1]);
      return jump_unless_next(*block.successors[0]);
    case Op::kReturn:
      if (!node.inputs.empty()) move(result_register(node.input(0).type), step.inputs[0]);
      if (has_frame(block)) leave_frame();
      a_.ret();
      return;
    case Op::kUnwind:
      move(kScratch, step.inputs[0]);
      if (has_frame(block)) leave_frame();
      a_.jump_to(address_of(Stub::kUnwind));
      return;
    default: DEMI_CHECK(node.is(Op::kDeoptimize)); call_exit(Stub::kDeoptimize, step);
  }
}

Label Emitter::later(std::function<void()> body) {
  return deferred_.emplace_back(Deferred{a_.newLabel(), origin_, a_.depth(), std::move(body)}).label;
}

Label Emitter::detour(const Label& back, std::function<void()> body) {
  return later([this, back, body = std::move(body)] {
    body();
    a_.jmp(back);
  });
}

void Emitter::call_stub(Stub stub) {
  a_.call_to(address_of(stub));
  if (stub == Stub::kSuperSearch || stub == Stub::kRecordType) a_.set_depth(a_.depth() - 1);
}

Exit& Emitter::call_exit(Stub stub, const Step& step) {
  call_stub(stub);
  return sites_.add(a_.position(), step);
}

void Emitter::note_position(const Origin& origin, bool is_jump_target) {
  if (!positions_ || (origin == origin_ && !is_jump_target)) return;
  if (origin.method != nullptr) origin_ = origin;
  positions_->add(a_.position(), origin_, is_jump_target);
}

void Emitter::note_tested_classes(const Node& node) {
  if (!options_.keep_listings || !node.has(kTests) ||
      !(node.test().is_instance_test() || node.input(0).is(Op::kLoadClass)))
    return;
  // Inputs after the two that are compared are a Select's values.
  for (const Node* input : node.inputs.first(std::min<size_t>(2, node.inputs.size()))) {
    if (input->is_constant() && input->type == Type::kInt) class_immediate(input->as_class());
  }
}

void Emitter::note_name(uintptr_t address, const std::function<std::string()>& text) {
  if (options_.keep_listings) code_.names.push_back({address, text()});
}

Imm Emitter::class_immediate(const Class& klass) {
  note_name(low_address(&klass), [&] { return klass.java_name(); });
  return low_address(&klass);
}

bool emit_code(const Graph& graph, const Liveness& liveness, const Allocation& allocation, const Options& options,
               Emitted& emitted) {
  std::vector<Block*> order = lay_out(graph, liveness);
  Emitted discarded;
  discarded.code->method = emitted.code->method;
  discarded.code->loop_bci = emitted.code->loop_bci;
  std::optional<Emitter> draft;
  if (emitted.code->tier == Tier::kFull && options.is_enabled(kShortJumps)) {
    draft.emplace(graph, liveness, allocation, options, discarded, true).run(order, nullptr);
  }
  Emitter emitter(graph, liveness, allocation, options, emitted, false);
  emitter.run(order, draft ? &*draft : nullptr);
  return emitter.copy_out();
}

}  // namespace demi::jit
