// Conditional branches.
#include "jit/frontend/instructions.h"
#include "runtime/base/tunables.h"

namespace demi::jit {
namespace {

// Where this caller's own profile has not come, that of all callers stands in.
BranchProfile counts_at(const Frame& frame) {
  BranchProfile counts = frame.profile.branch(frame.bci());
  return counts.taken == 0 && counts.not_taken == 0 ? MethodProfile::of(frame.method).branch(frame.bci()) : counts;
}

}  // namespace

void parse_branch(Operations& ops) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  Opcode opcode = frame.instruction().opcode;
  auto type = static_cast<Type>(info(opcode).pops[0]);
  Node* right = info(opcode).pops.size() == 2 ? &frame.pop(type) : &b.graph().constant(type, 0);
  int order = opcode >= Opcode::kIfnull ? distance(Opcode::kIfnull, opcode) : distance(Opcode::kIfeq, opcode) % 6;
  Comparison taken{{static_cast<Condition>(order)}, &frame.pop(type), right};

  BranchProfile counts = counts_at(frame);
  double total = static_cast<double>(counts.taken) + counts.not_taken;
  if (b.compilation.is_full() && total >= tunables::least_samples && (counts.taken == 0 || counts.not_taken == 0) &&
      !frame.has_failed(Reason::kUnreached) && !b.decide(taken)) {
    auto [usual, never] = counts.taken == 0 ? std::pair(frame.instruction().next(), frame.instruction().operand)
                                            : std::pair(frame.instruction().operand, frame.instruction().next());
    Comparison expected = counts.taken == 0 ? taken.negated() : taken;
    // A loop is sure to end some day, and the passes must see how.
    if (!ops.flow.leaves_loop(never)) {
      ops.guard(expected, Reason::kUnreached);
    } else {
      ops.exit_unless(expected, Reason::kUnreached);
    }
    return ops.flow.go_to(usual);
  }
  BranchProfile& counters = frame.profile.branch(frame.bci());
  Block* not_taken = b.branch(taken, (counts.taken + 0.5) / (total + 1));
  if (b.block != nullptr) b.count(counters.taken);
  ops.flow.go_to(frame.instruction().operand);
  b.block = not_taken;
  if (b.block != nullptr) b.count(counters.not_taken);
  ops.flow.go_to(frame.instruction().next());
}

}  // namespace demi::jit
