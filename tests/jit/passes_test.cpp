// The passes on the small graphs in graphs/*.ir, each of which names them after "RUN:"; and the checks between passes.
#include "jit/passes/passes.h"

#include <gmock/gmock.h>

#include "tests/jit/file_check.h"
#include "tests/jit/ir_text.h"

namespace demi::jit::test {
namespace {

using testing::HasSubstr;

class Passes : public testing::TestWithParam<Case> {};

TEST_P(Passes, LeaveWhatTheChecksSay) {
  const std::string& source = GetParam().text;
  ParsedGraph parsed(source);
  parsed.graph.is_wide = source.find("; WIDE") != std::string::npos;
  Forms forms = kAsBuilt;
  ASSERT_EQ(check_graph(parsed.graph, forms), "");
  std::smatch run;
  ASSERT_TRUE(std::regex_search(source, run, std::regex("RUN: (.*)")));
  std::istringstream names(run[1]);
  for (std::string name; names >> name;) {
    auto pass = std::ranges::find(pipeline(), name, &Pass::name);
    ASSERT_TRUE(pass != pipeline().end()) << name;
    run_pass(*pass, parsed.graph, forms);
    ASSERT_EQ(check_graph(parsed.graph, forms), "") << parsed.text();
  }
  expect_checks(source, parsed.text());
}

INSTANTIATE_TEST_SUITE_P(Files, Passes, testing::ValuesIn(cases_in(".ir")), name_of_case);

std::string problem_with(const std::string& nodes, Forms forms = kAsBuilt) {
  ParsedGraph parsed("entry:\n o = Parameter.L\n a = Parameter.I\n" + nodes + "\n Return");
  return check_graph(parsed.graph, forms);
}

TEST(Verify, FindsAUseThatItsDefinitionDoesNotDominate) {
  EXPECT_THAT(problem_with("If a < 0 left right\n left:\n b = Neg.I a\n Return\n right:\n c = Neg.I b"),
              HasSubstr("does not dominate"));
}

TEST(Verify, HoldsNodesToTheirSignatures) {
  EXPECT_EQ(problem_with("b = Shl.J 1L a\n Guard o is Point\n Store o[a] a I[]"), "");
  EXPECT_THAT(problem_with("b = Add.I a 1L"), HasSubstr("an input of the wrong type"));
  EXPECT_THAT(problem_with("Guard a is Point"), HasSubstr("an input of the wrong type"));
  EXPECT_THAT(problem_with("b = Sqrt.I a"), HasSubstr("has the wrong type"));
  EXPECT_THAT(problem_with("Store o Point.x"), HasSubstr("number of inputs"));
}

TEST(Verify, AVectorIsNoDouble) {
  EXPECT_THAT(problem_with("v = Broadcast.Ix4 a\n d = Neg.D v", kExplicit), HasSubstr("an input of the wrong type"));
  EXPECT_THAT(problem_with("v = Broadcast.Ix4 a\n Poll @(v)", kExplicit), HasSubstr("a vector in its state"));
}

TEST(Verify, FindsALoadThatHasRisenAboveItsGuard) {
  ParsedGraph parsed("entry:\n o = Parameter.L\n Guard o is Point\n x = Load.I o Point.x\n Return x");
  ASSERT_EQ(check_graph(parsed.graph, kAsBuilt), "");
  std::swap(parsed.graph.blocks[0]->nodes[1], parsed.graph.blocks[0]->nodes[2]);
  EXPECT_THAT(check_graph(parsed.graph, kAsBuilt), HasSubstr("above its guard"));
}

TEST(Forms, AGraphIsHeldToThoseThatItShouldHave) {
  EXPECT_THAT(problem_with("v = Broadcast.Ix4 a"), HasSubstr("scalar"));
  EXPECT_THAT(problem_with("either = Select.L a < 0 o null"), HasSubstr("branching"));
  EXPECT_THAT(problem_with("x = Load.I o Point.x @(o)"), HasSubstr("explicit"));
  EXPECT_THAT(problem_with("Checkpoint", kLowered), HasSubstr("lowered"));
}

}  // namespace
}  // namespace demi::jit::test
