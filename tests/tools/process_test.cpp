// Running other programs.
#include "tools/host/process.h"

#include <gtest/gtest.h>

namespace demi::host {
namespace {

TEST(Process, PassesInputAndReturnsBothStreamsAndTheStatus) {
  Outcome outcome =
      run({.words = {"sh", "-c", "cat; echo $WORD >&2; exit 3"}, .input = "in", .environment = {"WORD=w"}});
  EXPECT_EQ(outcome.out, "in");
  EXPECT_EQ(outcome.err, "w\n");
  EXPECT_EQ(outcome.status, 3);
}

TEST(Process, EndsAProgramThatHangs) { EXPECT_TRUE(run({.words = {"sleep", "60"}, .timeout_seconds = 1}).timed_out()); }

TEST(Process, NamesAProgramThatIsMissing) {
  Outcome outcome = run({{"no-such-program"}});
  EXPECT_EQ(outcome.status, 127);
  EXPECT_EQ(outcome.err, "no-such-program: No such file or directory\n");
}

}  // namespace
}  // namespace demi::host
