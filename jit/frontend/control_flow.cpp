#include "jit/frontend/control_flow.h"

#include <algorithm>

#include "runtime/base/tunables.h"
#include "runtime/threads/safepoint.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/linker/resolution.h"

namespace demi::jit {

ControlFlow::ControlFlow(Builder& builder, Frame& frame, ControlFlow* caller, int entry_bci)
    : b_(builder),
      frame_(frame),
      caller_(caller),
      entry_bci_(entry_bci),
      map_(frame.method, entry_bci),
      incoming_(map_.blocks().size()) {}

Node* ControlFlow::walk(Slots entry, const std::function<void()>& parse) {
  entry_frequency_ = b_.block->frequency;
  if (map_.blocks()[0].start == FlowMap::kSelector) {
    open_selector(std::move(entry));
  } else {
    incoming_[0].push_back(b_.leave(std::move(entry)));
  }
  for (int index = 0; index < std::ssize(incoming_) && b_.compilation.refusal.empty(); ++index) {
    walk_block(index, parse);
    if (b_.graph().node_count() > tunables::max_nodes) b_.compilation.refusal = "its graph is too large";
  }
  for (const auto& [index, loop] : open_loops_) close_loop(index);
  std::vector<Node*> result = b_.merge(returns_);
  return result.empty() ? nullptr : result[0];
}

void ControlFlow::walk_block(int index, const std::function<void()>& parse) {
  const FlowMap::Block& block = map_.blocks()[index];
  block_index_ = index;
  if (incoming_[index].empty()) return;
  b_.origin = frame_.origin_at(block.start);
  Slots slots = b_.merge(incoming_[index]);
  incoming_[index] = {};
  if (b_.block == nullptr) return;
  poll(b_.compilation.thread);
  frame_.assign(slots);
  if (const FlowMap::Loop* loop = map_.loop_headed_by(index)) open_loop(*loop);
  for (int bci = block.start; b_.block != nullptr; bci = frame_.instruction().next()) {
    if (bci == block.end) return go_to(bci);
    frame_.begin_instruction(bci);
    b_.origin = frame_.origin_at(bci);
    parse();
  }
}

void ControlFlow::open_loop(const FlowMap::Loop& loop) {
  int bci = map_.blocks()[block_index_].start;
  Slots slots = frame_.live_slots(bci);
  if (b_.compilation.is_full()) b_.effect(Op::kCheckpoint, {}, frame_.make_state(Resume::kExecute, bci, slots));
  begin_loop(slots, loop_frequency(bci),
             [&](size_t i) { return i >= frame_.method.max_locals || loop.is_assigned[i]; });
  frame_.assign(slots);
}

void ControlFlow::open_selector(Slots entry) {
  std::vector<LoopSelector::Target> targets;
  double frequency = b_.block->frequency;
  for (int target : map_.blocks()[0].successors) {
    int bci = map_.blocks()[target].start;
    frequency += targets.emplace_back(LoopSelector::Target{bci, loop_frequency(bci)}).frequency;
  }
  selector_.emplace(b_, frame_.method, entry_bci_, std::move(targets));
  Slots slots = selector_->enter(entry);
  b_.origin = frame_.origin_at(entry_bci_);
  begin_loop(slots, frequency, [](size_t /*slot*/) { return true; });
  selector_->choose(slots, [&](int bci, Slots chosen) {
    incoming_[map_.successor_at(0, bci)].push_back(b_.leave(std::move(chosen)));
  });
}

void ControlFlow::begin_loop(Slots& slots, double frequency, const std::function<bool(size_t)>& is_changed) {
  b_.effect(Op::kGoto, {}, nullptr);
  b_.block = &b_.new_successor(1);
  b_.block->frequency = frequency;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (slots[i] == nullptr || !is_changed(i)) continue;
    slots[i] = &b_.make(Op::kPhi, slots[i]->type, {slots[i], nullptr});
    append(*b_.block, *slots[i]);
  }
  open_loops_[block_index_] = {b_.block, slots, {}};
}

// The first branch from the header on runs once in each iteration.
double ControlFlow::loop_frequency(int bci) {
  Instruction instruction = decode(frame_.method.bytecode, bci);
  while (instruction.flow() == Flow::kNext) instruction = decode(frame_.method.bytecode, instruction.next());
  if (!is_conditional(instruction.opcode)) return b_.block->frequency * tunables::unknown_iterations;
  const BranchProfile& counts = frame_.profile.branch(instruction.bci);
  double runs = static_cast<double>(counts.taken) + counts.not_taken;
  if (runs == 0) return b_.block->frequency * tunables::unknown_iterations;
  return std::max(b_.block->frequency, entry_frequency_ * runs / std::max(frame_.profile.invocations, 1U));
}

void ControlFlow::close_loop(int index) {
  OpenLoop& loop = open_loops_[index];
  int bci = map_.blocks()[index].start;
  b_.origin = frame_.origin_at(bci == FlowMap::kSelector ? entry_bci_ : bci);
  Slots slots = b_.merge(loop.back_edges);
  for (size_t i = 0; i < loop.slots.size(); ++i) {
    Node* phi = loop.slots[i];
    if (phi == nullptr || !phi->is(Op::kPhi) || phi->block != loop.header) continue;
    if (b_.block != nullptr) phi->inputs[1] = slots[i];
    if (b_.block == nullptr) phi->inputs = phi->inputs.first(1);
  }
  if (b_.block == nullptr) return;
  if (bci != FlowMap::kSelector) b_.effect(Op::kPoll, {}, frame_.make_state(Resume::kExecute, bci, slots));
  add_edge(*b_.block, *loop.header);
  b_.finish(b_.make(Op::kGoto, Type::kVoid));
}

// Escape analysis may move an allocation to the start of any path that a choice leads to.
bool ControlFlow::wants_checkpoint() const {
  const Block& block = *b_.block;
  return b_.compilation.is_full() && (b_.has_allocated || !open_loops_.empty()) && block.nodes.empty() &&
         block.predecessors.size() == 1 && block.dominator->successors.size() > 1;
}

void ControlFlow::go_to(int bci) {
  if (b_.block != nullptr) jump(bci, frame_.live_slots(bci));
}

void ControlFlow::jump(int bci, Slots slots) {
  int target = map_.successor_at(block_index_, bci);
  if (slots.size() > frame_.method.max_locals) {
    // An operand whose type depends on the path is never used.
    std::vector<Type> types = FrameAnalysis::of(frame_.method).slots_at(bci);
    for (size_t i = frame_.method.max_locals; i < slots.size(); ++i) {
      if (types[i] == Type::kVoid) slots[i] = nullptr;
    }
  }
  if (wants_checkpoint()) b_.effect(Op::kCheckpoint, {}, frame_.make_state(Resume::kExecute, bci, slots));
  // The interpreter counts, and enters compiled loops, at the targets of backward jumps.
  if (!b_.compilation.is_full() && bci <= frame_.bci() && frame_.instruction().flow() != Flow::kExit &&
      frame_.instruction().flow() != Flow::kNext) {
    Method& root = *b_.compilation.request.method;
    b_.effect(Op::kCountLoop, {}, frame_.make_state(Resume::kExecute, bci, slots), &MethodProfile::of(root));
  }
  if (selector_ && target == 0) {
    // No interpreted frame stands for the selector, so each way to it has its own poll.
    b_.effect(Op::kPoll, {}, frame_.make_state(Resume::kExecute, bci, slots));
    slots = selector_->go_to(bci, slots);
  }
  (target <= block_index_ ? open_loops_[target].back_edges : incoming_[target]).push_back(b_.leave(std::move(slots)));
}

void ControlFlow::return_with(Node* result) {
  if (frame_.locked != nullptr && !frame_.borrows_lock)
    b_.effect(Op::kMonitorExit, {frame_.locked}, frame_.state_before());
  if (caller_ != nullptr) return returns_.push_back(b_.leave({result}));
  b_.return_with(result);
}

bool ControlFlow::intercepts_exceptions() const {
  for (int index = frame_.method.handler_count(); index-- > 0;) {
    if (covers(frame_.method.handler(index), frame_.bci())) return true;
  }
  return frame_.locked != nullptr || (caller_ != nullptr && caller_->intercepts_exceptions());
}

void ControlFlow::throw_exception(Node& exception) {
  auto slots_at = [&](int bci) {
    Slots slots = frame_.live_variables(bci);
    slots.push_back(&exception);
    return slots;
  };
  auto throwing = [&] { return frame_.make_state(Resume::kThrow, frame_.bci(), slots_at(frame_.bci())); };
  for (int index = 0, count = frame_.method.handler_count(); index < count; ++index) {
    ExceptionHandler handler = frame_.method.handler(index);
    if (!covers(handler, frame_.bci())) continue;
    Class* caught = handler.catch_type == 0 ? nullptr : b_.resolved_class(frame_.method, handler.catch_type);
    if (!map_.blocks()[block_index_].reaches_handlers || (handler.catch_type != 0 && caught == nullptr)) {
      return b_.deoptimize(Reason::kException, throwing());
    }
    Block* other = caught == nullptr
                       ? nullptr
                       : b_.branch({{Condition::kInstance}, &exception, &b_.graph().constant(*caught)}, 0.5);
    if (b_.block != nullptr) jump(handler.target, slots_at(handler.target));
    b_.block = other;
    if (other == nullptr) return;
  }
  if (frame_.locked != nullptr && !frame_.borrows_lock) b_.effect(Op::kMonitorExit, {frame_.locked}, throwing());
  if (caller_ != nullptr) return caller_->throw_exception(exception);
  b_.finish(b_.make(Op::kUnwind, Type::kVoid, {&exception}));
}

}  // namespace demi::jit
