// Main.java and its native library must behave on demi as they do on java.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/java.h"

namespace demi::test {
namespace {

TEST(Jni, AgreesWithJava) {
  std::string source = host::read_file(source_path("tests/jni/Main.java"));
  Words library{"-Djava.library.path=" + built("tests")};
  Outcome expected = run_main_on_java(source, library);
  ASSERT_THAT(expected.out, testing::HasSubstr("[11123123]")) << expected.err;
  for (const Words& mode : {Words{}, {"--jit-sync", "--jit-threshold=1"}, {"--gc-stress=100"}}) {
    Outcome outcome = run_main(source, library + mode);
    EXPECT_EQ(outcome.out, expected.out) << outcome.err;
    EXPECT_EQ(outcome.status, 0);
  }
}

}  // namespace
}  // namespace demi::test
