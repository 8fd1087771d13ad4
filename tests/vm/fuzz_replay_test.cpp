// Runs every saved input of every fuzz target. A file whose name starts with "good" must be accepted, and no other.
#include <gtest/gtest.h>

#include "tests/fuzz/targets.h"
#include "tests/support/java.h"

namespace demi::test {
namespace {

TEST(FuzzReplay, EachSavedInputGetsItsVerdict) {
  for (const FuzzTarget& target : fuzz_targets()) {
    std::string folder = source_path("tests/fuzz/corpus/") + std::string(target.name) + "/";
    std::vector<std::string> files = host::files_under(folder);
    EXPECT_FALSE(files.empty()) << folder;
    for (const std::string& file : files) {
      EXPECT_EQ(target.run(host::read_file(folder + file)), file.starts_with("good")) << folder << file;
    }
  }
}

}  // namespace
}  // namespace demi::test
