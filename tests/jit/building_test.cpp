// Graph building on its own, with no pass after it. The cases are in graphs/building.cases.
#include "jit/frontend/compilation.h"
#include "jit/jit.h"
#include "jit/passes/passes.h"
#include "tests/jit/file_check.h"
#include "tests/support/vm.h"

namespace demi::jit::test {
namespace {

class Building : public testing::TestWithParam<Case> {
 protected:
  // The interpreter keeps profiles only if there is a JIT. Nothing gets hot enough for this one.
  static void SetUpTestSuite() {
    Options idle;
    idle.threshold = INT32_MAX;
    start_jit(idle);
  }
};

TEST_P(Building, GivesWhatTheChecksSay) {
  Thread& thread = demi::test::booted_vm();
  Class& klass = demi::test::load_java("class Main {\n" + GetParam().text + "}");
  for (int i = 0; i < 50; ++i) call_java(thread, *klass.declared_method("warm", "()V"));
  ASSERT_FALSE(thread.has_exception());

  HandleScope scope(thread);
  Request request{&*std::ranges::find(klass.methods, "test", &Method::name), Tier::kFull};
  Compilation compilation{thread, options(), request, 1, [](const Method& /*method*/) { return 0U; }};
  build_graph(compilation);
  ASSERT_EQ(compilation.refusal, "");
  ASSERT_EQ(check_graph(compilation.graph, kAsBuilt), "");
  expect_checks(GetParam().text, to_text(compilation.graph));
}

INSTANTIATE_TEST_SUITE_P(Files, Building, testing::ValuesIn(cases_in(".cases")), name_of_case);

}  // namespace
}  // namespace demi::jit::test
