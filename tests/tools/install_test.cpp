// The installed layout, from `cmake --install` and from the Debian package.
#include <gmock/gmock.h>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::HasSubstr;

constexpr const char* kZooOutput = "Dogs and a hen ate 140000000 grams\nWith a cat they ate 140000000 grams\n";

std::string output_of(const Words& command, const std::string& directory = "/") {
  Outcome outcome = run({.words = command, .directory = directory});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

void expect_working_installation(const std::string& prefix) {
  std::string zoo = prefix + "/share/doc/demitasse/examples/Zoo.java";
  EXPECT_EQ(output_of({prefix + "/bin/demi", "-cp", compile_java(host::read_file(zoo), "Zoo.java"), "Zoo"}),
            kZooOutput);
  EXPECT_THAT(output_of({prefix + "/bin/demi-lab", "vtable", zoo, "Dog"}), HasSubstr("overrides"));
  EXPECT_TRUE(host::exists(prefix + "/share/doc/demitasse/docs/lab.md"));

  for (const auto& [program, flag] : {std::pair("demi", "--pic-size"), std::pair("demi-lab", "--vary")}) {
    std::string page = prefix + "/share/man/man1/" + program + ".1.gz";
    Outcome typeset = run({{"sh", "-c", "zcat \"$0\" | groff -ww -man -Tascii", page}});
    EXPECT_THAT(typeset.out, HasSubstr(flag));
    EXPECT_EQ(typeset.err, "");
  }
}

TEST(Install, WorksUnderAnyPrefix) {
  host::TemporaryFolder folder;
  output_of({"cmake", "--install", built(""), "--prefix", folder / "with space"});
  expect_working_installation(folder / "with space");
}

TEST(Install, ThePackageDeclaresWhatItNeedsAndWorks) {
  host::TemporaryFolder folder;
  output_of({"cpack", "--config", built("CPackConfig.cmake"), "-B", folder.path(), "-D",
             "CPACK_DEBIAN_FILE_NAME=package.deb"});
  EXPECT_THAT(output_of({"dpkg-deb", "--field", folder / "package.deb", "Depends"}),
              testing::AllOf(HasSubstr("openjdk-17-jdk-headless"), HasSubstr("libzydis")));
  output_of({"dpkg-deb", "--extract", folder / "package.deb", folder / "root"});
  expect_working_installation(folder / "root/usr");
}

}  // namespace
}  // namespace demi::test
