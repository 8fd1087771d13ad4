// Branches, switches, returns and exceptions.
#include <algorithm>
#include <numeric>

#include "jit/frontend/parser.h"
#include "jit/tunables.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/linker/resolution.h"

namespace demi::jit {
namespace {

// Of an exit that has never been taken.
constexpr double kRare = 1e-4;

}  // namespace

void Parser::go_to(int bci) {
  if (b_.block == nullptr) return;
  int target = flow_.successor_at(block_index_, bci);
  std::vector<Node*> slots = live_slots(bci, top_ - method_.max_locals);
  if (wants_checkpoint()) b_.effect(Op::kCheckpoint, {}, make_state(Resume::kExecute, bci, slots));
  // The interpreter counts, and enters compiled loops, at the targets of backward jumps.
  if (!b_.compilation.is_full() && bci <= instruction_.bci && instruction_.flow() != Flow::kExit &&
      instruction_.flow() != Flow::kNext) {
    Method& root = *b_.compilation.request.method;
    b_.effect(Op::kCountLoop, {}, make_state(Resume::kExecute, bci, slots), low_address(&MethodProfile::of(root)));
  }
  (target <= block_index_ ? open_loops_[target].back_edges : incoming_[target]).push_back(b_.leave(std::move(slots)));
}

void Parser::exit_unless(const Comparison& comparison, Reason reason) {
  Block* failed = b_.branch(comparison, 1 - kRare);
  Block* passed = std::exchange(b_.block, failed);
  if (failed != nullptr) deoptimize(reason, state_before());
  b_.block = passed;
}

// Where this caller's own profile has not come, that of all callers stands in.
BranchProfile Parser::branch_counts(int bci) const {
  BranchProfile counts = profile_.branch(bci);
  return counts.taken == 0 && counts.not_taken == 0 ? MethodProfile::of(method_).branch(bci) : counts;
}

void Parser::parse_branch() {
  Opcode opcode = instruction_.opcode;
  auto type = static_cast<Type>(info(opcode).pops[0]);
  Node* right = info(opcode).pops.size() == 2 ? &pop(type) : &b_.graph().constant(type, 0);
  int order = opcode >= Opcode::kIfnull ? distance(Opcode::kIfnull, opcode) : distance(Opcode::kIfeq, opcode) % 6;
  Comparison taken{{static_cast<Condition>(order)}, &pop(type), right};

  BranchProfile counts = branch_counts(instruction_.bci);
  double total = static_cast<double>(counts.taken) + counts.not_taken;
  if (b_.compilation.is_full() && total >= tunables::kLeastSamples && (counts.taken == 0 || counts.not_taken == 0) &&
      !has_failed(Reason::kUnreached) && !b_.decide(taken)) {
    auto [usual, never] = counts.taken == 0 ? std::pair(instruction_.next(), instruction_.operand)
                                            : std::pair(instruction_.operand, instruction_.next());
    Comparison expected = counts.taken == 0 ? taken.negated() : taken;
    // A loop is sure to end some day, and the passes must see how.
    if (!flow_.leaves_loop(block_index_, flow_.successor_at(block_index_, never))) {
      guard(expected, Reason::kUnreached);
    } else {
      exit_unless(expected, Reason::kUnreached);
    }
    return go_to(usual);
  }
  BranchProfile& counters = profile_.branch(instruction_.bci);
  Block* not_taken = b_.branch(taken, (counts.taken + 0.5) / (total + 1));
  if (b_.block != nullptr) count(counters.taken);
  go_to(instruction_.operand);
  b_.block = not_taken;
  if (b_.block != nullptr) count(counters.not_taken);
  go_to(instruction_.next());
}

// Keys from `low` up to the next range's.
struct Parser::SwitchRange {
  int32_t low;
  int target;
  // The first of its cases, whose counter stands for them all.
  int index;
  double weight;
};

// A tree of comparisons, which are predicted better than a jump through a table.
void Parser::parse_switch() {
  Node& key = pop(Type::kInt);
  SwitchTable table(method_.bytecode, instruction_.bci);
  uint32_t* counters = profile_.cases(instruction_.bci);
  const uint32_t* counts = counters;
  if (std::all_of(counts, counts + table.size() + 1, [](uint32_t each) { return each == 0; })) {
    counts = MethodProfile::of(method_).cases(instruction_.bci);
  }
  std::vector<SwitchRange> ranges;
  auto add = [&](int64_t low, int index) {
    if (ranges.empty() || ranges.back().target != table.target(index))
      ranges.push_back({static_cast<int32_t>(low), table.target(index), index, 0});
    ranges.back().weight += counts[index];
  };
  int64_t next = INT32_MIN;
  for (int index = 0; index < table.size(); next = int64_t{table.key(index++)} + 1) {
    if (table.key(index) != next) add(next, table.size());
    add(table.key(index), index);
  }
  if (next <= INT32_MAX) add(next, table.size());

  double total = std::accumulate(ranges.begin(), ranges.end(), 0.0,
                                 [](double sum, const SwitchRange& range) { return sum + range.weight; });
  if (b_.compilation.is_full() && total >= tunables::kLeastSamples && !has_failed(Reason::kUnreached)) {
    std::map<int, double> by_target;
    for (const SwitchRange& range : ranges) by_target[range.target] += range.weight;
    for (SwitchRange& range : ranges) range.target = by_target[range.target] == 0 ? -1 : range.target;
    auto is_same = [](const SwitchRange& first, const SwitchRange& second) {
      return first.target < 0 && second.target < 0;
    };
    ranges.erase(std::unique(ranges.begin(), ranges.end(), is_same), ranges.end());
  }
  // A little for every range keeps the tree shallow where the profile is silent.
  for (SwitchRange& range : ranges) range.weight += (total / 256 + 1) / static_cast<double>(ranges.size());
  choose_range(key, ranges, counters);
}

void Parser::choose_range(Node& key, std::span<const SwitchRange> ranges, uint32_t* counters) {
  if (b_.block == nullptr) return;
  if (ranges.size() == 1) {
    if (ranges[0].target < 0) return deoptimize(Reason::kUnreached, state_before());
    count(counters[ranges[0].index]);
    return go_to(ranges[0].target);
  }
  double total = 0;
  for (const SwitchRange& range : ranges) total += range.weight;
  size_t split = 1;
  double below = ranges[0].weight;
  while (split + 1 < ranges.size() && 2 * below + ranges[split].weight < total) below += ranges[split++].weight;
  Block* above = b_.branch({{Condition::kLess}, &key, &b_.constant(ranges[split].low)}, below / total);
  choose_range(key, ranges.first(split), counters);
  b_.block = above;
  choose_range(key, ranges.subspan(split), counters);
}

void Parser::parse_return() {
  std::vector<Node*> result;
  if (method_.result_type != Type::kVoid)
    result.push_back(&b_.narrow(pop(stack_type(method_.result_type)), method_.result_type));
  if (locked_ != nullptr) b_.effect(Op::kMonitorExit, {locked_}, state_before());
  if (caller_ != nullptr) return returns_.push_back(b_.leave(std::move(result)));
  b_.finish(result.empty() ? b_.make(Op::kReturn, Type::kVoid) : b_.make(Op::kReturn, Type::kVoid, {result[0]}));
}

bool Parser::intercepts_exceptions() const {
  for (int index = method_.handler_count(); index-- > 0;) {
    if (covers(method_.handler(index), instruction_.bci)) return true;
  }
  return locked_ != nullptr || (caller_ != nullptr && caller_->intercepts_exceptions());
}

// Whether a compiled handler would catch the exception and at once drop it.
bool Parser::ignores(const Class& exception) const {
  for (int index = 0, count = method_.handler_count(); index < count; ++index) {
    ExceptionHandler handler = method_.handler(index);
    if (!covers(handler, instruction_.bci)) continue;
    const Class* caught = handler.catch_type == 0 ? nullptr : resolved_class(*method_.holder, handler.catch_type);
    if (caught == nullptr || !flow_.blocks()[block_index_].reaches_handlers) return false;
    if (!exception.is_subtype_of(*caught)) continue;
    Instruction first = decode(method_.bytecode, handler.target);
    if (flow_.loop_headed_by(flow_.successor_at(block_index_, handler.target)) != nullptr) return false;
    return first.opcode == Opcode::kPop ||
           (first.opcode == Opcode::kAstore &&
            FrameAnalysis::of(method_).slots_at(first.next())[first.operand] == Type::kVoid);
  }
  return locked_ == nullptr && caller_ != nullptr && caller_->ignores(exception);
}

// An exception that nobody will look at needs no message and no trace, and so is not even made.
void Parser::check(Comparison comparison, Reason reason, KnownClass& exception) {
  bool has_thrown = (MethodProfile::of(method_).marks(instruction_.bci) & MethodProfile::kThrew) != 0;
  if (!has_thrown || b_.decide(comparison) || !ignores(exception.get())) return guard(comparison, reason);
  Block* failed = b_.branch(comparison, 1 - tunables::kExceptionProbability);
  Block* passed = std::exchange(b_.block, failed);
  throw_exception(allocate(exception.get()));
  b_.block = passed;
}

// Ends the path. It may be called while a callee is being inlined, and leaves the frame as it found it.
void Parser::throw_exception(Node& exception) {
  auto throwing = [&] {
    std::vector<Node*> slots = live_slots(instruction_.bci, 0);
    slots.push_back(&exception);
    return make_state(Resume::kThrow, instruction_.bci, std::move(slots));
  };
  for (int index = 0, count = method_.handler_count(); index < count; ++index) {
    ExceptionHandler handler = method_.handler(index);
    if (!covers(handler, instruction_.bci)) continue;
    Class* caught = handler.catch_type == 0 ? nullptr : resolved_class(*method_.holder, handler.catch_type);
    if (!flow_.blocks()[block_index_].reaches_handlers || (handler.catch_type != 0 && caught == nullptr)) {
      return deoptimize(Reason::kException, throwing());
    }
    Block* other = caught == nullptr
                       ? nullptr
                       : b_.branch({{Condition::kInstance}, &exception, &b_.graph().constant(*caught)}, 0.5);
    Node* bottom = std::exchange(slots_[method_.max_locals], &exception);
    size_t top = std::exchange(top_, method_.max_locals + 1);
    go_to(handler.target);
    slots_[method_.max_locals] = bottom;
    top_ = top;
    b_.block = other;
    if (other == nullptr) return;
  }
  if (locked_ != nullptr) b_.effect(Op::kMonitorExit, {locked_}, throwing());
  if (caller_ != nullptr) return caller_->throw_exception(exception);
  b_.finish(b_.make(Op::kUnwind, Type::kVoid, {&exception}));
}

}  // namespace demi::jit
