// The parts of the compiler that are not optional: the simplifier, register allocation and code memory.
#include <gtest/gtest.h>

#include <random>

#include "jit/backend/allocation.h"
#include "jit/ir/simplifier.h"
#include "jit/passes/passes.h"
#include "runtime/code/code_memory.h"
#include "tests/jit/ir_text.h"

namespace demi::jit::test {
namespace {

// The instructions that replace a division are folded again with a constant in the dividend's place.
TEST(Simplify, DivisionByAConstantKeepsItsValue) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    auto divisor = static_cast<int32_t>(random()) >> random() % 31;
    auto dividend = round % 4 == 0 ? INT32_MIN : static_cast<int32_t>(random());
    if (divisor == 0) continue;
    Graph graph;
    Simplifier simplifier(graph);
    simplifier.block = &graph.new_block(1);
    Node& unknown = simplifier.add(Op::kParameter, Type::kInt, {});
    Node& quotient = simplifier.add(Op::kDiv, Type::kInt, {&unknown, &graph.constant(divisor)});
    ASSERT_FALSE(quotient.is(Op::kDiv)) << divisor;
    Node& result = simplifier.add(Op::kReturn, Type::kVoid, {&quotient});
    unknown.replacement = &graph.constant(dividend);
    graph.apply_replacements();
    graph.analyze();
    simplify(graph);
    ASSERT_TRUE(result.input(0).is_constant(static_cast<int32_t>(int64_t{dividend} / divisor)))
        << dividend << " / " << divisor;
  }
}

// More values than registers are live across a poll, round a loop, and out of it.
std::string crowded_loop() {
  constexpr int kValues = 20;
  std::string text = "entry:\n o = Parameter.L\n";
  for (int i = 0; i < kValues; ++i) text += "r" + std::to_string(i) + " = Load.L o Point.next\n";
  text += "Goto head\nhead:\n i = Phi.I 0 next\n If i < 100 body done\nbody:\n";
  for (int i = 0; i < kValues; ++i) text += "Store r" + std::to_string(i) + " i Point.x\n";
  return text + "next = Add.I i 1\n Poll\n Goto head\ndone:\n Return r0\n";
}

class Allocated : public testing::Test {
 protected:
  Allocated() { allocation_ = allocate_registers(parsed_.graph, Liveness(parsed_.graph), {}); }

  Step& first(Op op) {
    for (BlockPlan& block : allocation_.blocks) {
      auto found = std::ranges::find_if(block.steps, [&](const Step& step) { return step.node->is(op); });
      if (found != block.steps.end()) return *found;
    }
    throw std::logic_error("no such step");
  }
  std::string check() { return check_allocation(parsed_.graph, allocation_); }

  ParsedGraph parsed_{crowded_loop()};
  Allocation allocation_;
};

TEST_F(Allocated, SpillsWhatDoesNotFitAndMapsEveryReference) {
  EXPECT_EQ(check(), "");
  EXPECT_GE(allocation_.frame_words, 20U - std::popcount(kIntegerRegisters));
  EXPECT_EQ(first(Op::kPoll).references.size(), 20U);
}

TEST_F(Allocated, TheCheckerFindsAReferenceThatTheStackMapMisses) {
  Step& poll = first(Op::kPoll);
  poll.references = poll.references.subspan(1);
  EXPECT_NE(check(), "");
}

TEST_F(Allocated, TheCheckerFindsAResultInTheWrongRegister) {
  Step& add = first(Op::kAdd);
  add.result = add.result == kRbx ? kRbp : kRbx;
  EXPECT_NE(check(), "");
}

constexpr const char* kCallingLoop = R"(
  entry:
    n = Parameter.I
    If n < 0 early start
  early:
    Return n
  start:
    Goto head
  head x100:
    i = Phi.I 0 next
    If i < n body done
  body x99:
    Call
    next = Add.I i 1
    Goto head
  done:
    Return i
)";

TEST(Calls, ALoopKeepsItsValuesInRegistersAndAnEarlyReturnHasNoFrame) {
  ParsedGraph parsed(kCallingLoop);
  Allocation allocation = allocate_registers(parsed.graph, Liveness(parsed.graph), {});
  EXPECT_EQ(check_allocation(parsed.graph, allocation), "");
  EXPECT_EQ(allocation.frame_words, 0U);
  EXPECT_EQ(std::popcount(allocation.saved), 2);
  const Block& entry = *parsed.graph.blocks[0];
  EXPECT_FALSE(allocation.blocks[entry.id].has_frame);
  EXPECT_FALSE(allocation.blocks[entry.successors[0]->id].has_frame);
  EXPECT_TRUE(allocation.blocks[entry.successors[1]->id].has_frame);
}

TEST(CodeMemory, NeighbouringHolesJoin) {
  std::array<CodeAddress, 4> pieces{};
  for (CodeAddress& piece : pieces) piece = allocate_code(kMethodCode, 2 * kCodeGranule);
  for (int index : {0, 2, 1}) free_code(kMethodCode, pieces.at(index), 2 * kCodeGranule);
  EXPECT_EQ(allocate_code(kMethodCode, 6 * kCodeGranule), pieces[0]);
  EXPECT_GT(allocate_code(kMethodCode, 1), pieces[3]);
}

}  // namespace
}  // namespace demi::jit::test
