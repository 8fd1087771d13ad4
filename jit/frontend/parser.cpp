#include "jit/frontend/parser.h"

#include <algorithm>

#include "jit/tunables.h"
#include "runtime/base/fatal.h"
#include "runtime/threads/safepoint.h"
#include "vm/bytecode/arithmetic.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/invoke/invoke.h"

namespace demi::jit {
namespace {

constinit KnownClass arithmetic_exception{"java/lang/ArithmeticException"};

// The operations come in the order of their opcodes, each for several types.
Op arithmetic_op(Opcode opcode) {
  constexpr std::array kNumeric{Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kRem, Op::kNeg};
  constexpr std::array kBitwise{Op::kShl, Op::kShr, Op::kUshr, Op::kAnd, Op::kOr, Op::kXor};
  if (opcode < Opcode::kIshl) return kNumeric[distance(Opcode::kIadd, opcode) / 4];
  if (opcode < Opcode::kIinc) return kBitwise[distance(Opcode::kIshl, opcode) / 2];
  return opcode < Opcode::kLcmp ? Op::kConvert : Op::kCompare;
}

}  // namespace

Parser::Parser(Builder& builder, Method& method, MethodProfile& profile, Parser* caller, int entry_bci)
    : b_(builder),
      method_(method),
      profile_(profile),
      caller_(caller),
      caller_state_(caller == nullptr ? nullptr : caller->state_awaiting()),
      depth_(caller == nullptr ? 0 : caller->depth_ + 1),
      flow_(method, entry_bci),
      incoming_(flow_.blocks().size()),
      slots_(method.max_locals + method.max_stack + 1) {}

Node* Parser::run(Arguments arguments) {
  std::vector<Node*> slots;
  for (Node* argument : arguments) {
    slots.push_back(argument);
    if (slot_count(argument->type) == 2) slots.push_back(nullptr);
  }
  slots.resize(method_.max_locals);
  if (caller_ != nullptr) count(profile_.invocations);
  if (!method_.is_synchronized()) return run_from_frame(std::move(slots), nullptr);
  std::ranges::copy(slots, slots_.begin());
  locked_ = method_.is_static() ? &b_.constant(method_.holder->mirror.get()) : arguments[0];
  b_.effect(Op::kMonitorEnter, {locked_}, make_state(Resume::kExecute, 0, live_slots(0, 0)));
  return run_from_frame(std::move(slots), locked_);
}

Node* Parser::run_from_frame(std::vector<Node*> slots, Node* locked) {
  locked_ = locked;
  entry_frequency_ = b_.block->frequency;
  incoming_[0].push_back(b_.leave(std::move(slots)));
  for (int index = 0; index < std::ssize(incoming_) && b_.compilation.refusal.empty(); ++index) {
    parse_block(index);
    if (b_.graph().node_count() > tunables::kMaxNodes) b_.compilation.refusal = "its graph is too large";
  }
  for (const auto& [index, loop] : open_loops_) close_loop(index);
  std::vector<Node*> result = b_.merge(returns_);
  return result.empty() ? nullptr : result[0];
}

void Parser::push(Node& value) {
  slots_[top_++] = &value;
  if (slot_count(value.type) == 2) slots_[top_++] = nullptr;
}

Node& Parser::pop(Type type) { return *slots_[top_ -= slot_count(type)]; }

// The variables that are live at an offset, and so much of the operand stack.
std::vector<Node*> Parser::live_slots(int bci, size_t depth) const {
  std::vector<Type> types = FrameAnalysis::of(method_).variables_at(bci);
  std::vector<Node*> slots(slots_.begin(), slots_.begin() + static_cast<ptrdiff_t>(method_.max_locals + depth));
  for (size_t i = 0; i < method_.max_locals; ++i) {
    if (types[i] == Type::kVoid) slots[i] = nullptr;
  }
  return slots;
}

FrameState* Parser::make_state(Resume resume, int bci, std::vector<Node*> slots) {
  return &b_.graph().make(
      FrameState{&method_, &profile_, bci, resume, b_.graph().keep<Node*>(slots), locked_, caller_state_});
}

FrameState* Parser::state_before() {
  if (state_before_ == nullptr) {
    state_before_ =
        make_state(Resume::kExecute, instruction_.bci, live_slots(instruction_.bci, top_before_ - method_.max_locals));
  }
  return state_before_;
}

FrameState* Parser::state_awaiting() {
  if (state_awaiting_ == nullptr) {
    state_awaiting_ =
        make_state(Resume::kAwait, instruction_.bci, live_slots(instruction_.bci, top_ - method_.max_locals));
  }
  return state_awaiting_;
}

// Escape analysis may move an allocation to the start of any path that a choice leads to.
bool Parser::wants_checkpoint() const {
  const Block& block = *b_.block;
  return b_.compilation.is_full() && (b_.has_allocated || !open_loops_.empty()) && block.nodes.empty() &&
         block.predecessors.size() == 1 && block.dominator->successors.size() > 1;
}

void Parser::guard(Comparison comparison, Reason reason) {
  if (b_.decide(comparison) == true) return;
  Node& node = b_.make(Op::kGuard, Type::kVoid, {comparison.left, comparison.right});
  node.test = comparison.test;
  node.reason = reason;
  node.state = state_before();
  b_.add(node);
}

void Parser::deoptimize(Reason reason, FrameState* state) {
  Node& node = b_.make(Op::kDeoptimize, Type::kVoid);
  node.reason = reason;
  node.state = state;
  b_.finish(node);
}

void Parser::count(const uint32_t& counter) {
  if (!b_.compilation.is_full()) b_.effect(Op::kCount, {}, nullptr, low_address(&counter));
}

void Parser::parse_block(int index) {
  const FlowMap::Block& block = flow_.blocks()[index];
  block_index_ = index;
  b_.method = &method_;
  b_.bci = block.start;
  std::vector<Node*> slots = b_.merge(incoming_[index]);
  incoming_[index] = {};
  if (b_.block == nullptr) return;
  poll(b_.compilation.thread);
  std::ranges::copy(slots, slots_.begin());
  top_ = slots.size();
  if (const FlowMap::Loop* loop = flow_.loop_headed_by(index)) open_loop(*loop);
  for (int bci = block.start; b_.block != nullptr; bci = instruction_.next()) {
    if (bci == block.end) return go_to(bci);
    instruction_ = decode(method_.bytecode, bci);
    top_before_ = top_;
    state_before_ = state_awaiting_ = nullptr;
    b_.method = &method_;
    b_.bci = bci;
    parse_instruction();
  }
}

void Parser::open_loop(const FlowMap::Loop& loop) {
  int bci = flow_.blocks()[block_index_].start;
  std::vector<Node*> slots = live_slots(bci, top_ - method_.max_locals);
  if (b_.compilation.is_full()) b_.effect(Op::kCheckpoint, {}, make_state(Resume::kExecute, bci, slots));
  b_.effect(Op::kGoto, {}, nullptr);
  double frequency = loop_frequency();
  b_.block = &b_.new_successor(1);
  b_.block->frequency = frequency;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (slots[i] == nullptr || (i < method_.max_locals && !loop.is_assigned[i])) continue;
    slots[i] = &b_.make(Op::kPhi, slots[i]->type, {slots[i], nullptr});
    append(*b_.block, *slots[i]);
  }
  std::ranges::copy(slots, slots_.begin());
  open_loops_[block_index_] = {b_.block, std::move(slots), {}};
}

// The first branch from the header on runs once in each iteration.
double Parser::loop_frequency() {
  constexpr double kUnknownIterations = 8;
  int bci = flow_.blocks()[block_index_].start;
  Instruction instruction = decode(method_.bytecode, bci);
  while (instruction.flow() == Flow::kNext) instruction = decode(method_.bytecode, instruction.next());
  if (!is_conditional(instruction.opcode)) return b_.block->frequency * kUnknownIterations;
  const BranchProfile& counts = profile_.branch(instruction.bci);
  double runs = static_cast<double>(counts.taken) + counts.not_taken;
  if (runs == 0) return b_.block->frequency * kUnknownIterations;
  return std::max(b_.block->frequency, entry_frequency_ * runs / std::max(profile_.invocations, 1U));
}

void Parser::close_loop(int index) {
  OpenLoop& loop = open_loops_[index];
  int bci = flow_.blocks()[index].start;
  b_.method = &method_;
  b_.bci = bci;
  std::vector<Node*> slots = b_.merge(loop.back_edges);
  for (size_t i = 0; i < loop.slots.size(); ++i) {
    Node* phi = loop.slots[i];
    if (phi == nullptr || !phi->is(Op::kPhi) || phi->block != loop.header) continue;
    if (b_.block != nullptr) phi->inputs[1] = slots[i];
    if (b_.block == nullptr) phi->inputs = phi->inputs.first(1);
  }
  if (b_.block == nullptr) return;
  b_.effect(Op::kPoll, {}, make_state(Resume::kExecute, bci, std::move(slots)));
  add_edge(*b_.block, *loop.header);
  b_.finish(b_.make(Op::kGoto, Type::kVoid));
}

void Parser::parse_instruction() {
  Opcode opcode = instruction_.opcode;
  int32_t operand = instruction_.operand;
  if (is_load(opcode)) return push(*slots_[operand]);
  if (is_array_load(opcode)) return parse_array_load();
  if (is_array_store(opcode)) return parse_array_store();
  if (is_conditional(opcode)) return parse_branch();
  if (is_return(opcode)) return parse_return();
  if (is_field_access(opcode)) return parse_field();
  if (is_invoke(opcode)) return parse_invoke();
  if (is_store(opcode)) {
    slots_[operand] = &pop(local_type(opcode));
    return;
  }
  if (is_shuffle(opcode)) {
    std::array<Node*, 4> taken{};
    top_ -= info(opcode).pops.size();
    std::copy_n(&slots_[top_], info(opcode).pops.size(), taken.begin());
    for (char letter : info(opcode).pushes) slots_[top_++] = taken[letter - 'a'];
    return;
  }
  switch (opcode) {
    case Opcode::kNop: return;
    case Opcode::kAconstNull: return push(b_.graph().null());
    case Opcode::kIconst: return push(b_.constant(operand));
    case Opcode::kLconst: return push(b_.constant(Type::kLong, int64_t{operand}));
    case Opcode::kFconst: return push(b_.constant(Type::kFloat, static_cast<float>(operand)));
    case Opcode::kDconst: return push(b_.constant(Type::kDouble, static_cast<double>(operand)));
    case Opcode::kLdc: return parse_constant();
    case Opcode::kIinc:
      slots_[operand] = &b_.add(Op::kAdd, Type::kInt, {slots_[operand], &b_.constant(instruction_.count)});
      return;
    case Opcode::kI2b: return push(b_.narrow(pop(Type::kInt), Type::kByte));
    case Opcode::kI2c: return push(b_.narrow(pop(Type::kInt), Type::kChar));
    case Opcode::kI2s: return push(b_.narrow(pop(Type::kInt), Type::kShort));
    case Opcode::kGoto: return go_to(operand);
    case Opcode::kTableswitch:
    case Opcode::kLookupswitch: return parse_switch();
    case Opcode::kNew: return parse_new();
    case Opcode::kNewarray:
    case Opcode::kAnewarray:
    case Opcode::kMultianewarray: return parse_new_array();
    case Opcode::kCheckcast:
    case Opcode::kInstanceof: return parse_type_test();
    case Opcode::kMonitorenter:
    case Opcode::kMonitorexit: return parse_monitor();
    case Opcode::kArraylength:
    case Opcode::kAthrow: {
      Node& object = pop(Type::kRef);
      check_not_null(object);
      return opcode == Opcode::kAthrow ? throw_exception(object) : push(b_.array_length(object));
    }
    default: DEMI_CHECK(is_between(opcode, Opcode::kIadd, Opcode::kDcmpg)); return parse_arithmetic();
  }
}

void Parser::parse_arithmetic() {
  Opcode opcode = instruction_.opcode;
  std::string_view operands = info(opcode).pops;
  auto type = static_cast<Type>(info(opcode).pushes[0]);
  Op op = arithmetic_op(opcode);
  Node* right = &pop(static_cast<Type>(operands.back()));
  if (operands.size() == 1) return push(b_.add(op, type, {right}));
  Node* left = &pop(static_cast<Type>(operands[0]));
  if (op == Op::kRem && left->is_floating()) {
    std::array both{left, right};
    return push(type == Type::kDouble ? b_.call_native(Op::kCallPure, java_remainder<double>, type, both)
                                      : b_.call_native(Op::kCallPure, java_remainder<float>, type, both));
  }
  if ((op == Op::kDiv || op == Op::kRem) && !left->is_floating()) {
    check({{Condition::kNotEqual}, right, &b_.graph().constant(type, 0)}, Reason::kZeroDivisor, arithmetic_exception);
  }
  Node& node = b_.make(op, type, {left, right});
  if (op == Op::kCompare) node.number = opcode == Opcode::kFcmpg || opcode == Opcode::kDcmpg ? 1 : -1;
  push(b_.add(node));
}

void Parser::parse_constant() {
  std::optional<Constant> constant = peek_constant(*method_.holder, instruction_.operand);
  if (!constant) return deoptimize(Reason::kUnresolved, state_before());
  push(constant->type == Type::kRef ? b_.constant(constant->slot->get())
                                    : b_.constant(constant->type, constant->primitive));
}

}  // namespace demi::jit
