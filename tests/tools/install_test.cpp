// The installed layout, from `cmake --install` and from the Debian package.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/java.h"

namespace demi::test {
namespace {

namespace fs = std::filesystem;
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

// Neither it nor its children need the build.
void expect_own_home(const std::string& prefix, const std::string& java) {
  std::string home = fs::canonical(prefix + "/lib/demitasse/home");
  EXPECT_TRUE(fs::equivalent(home + "/bin/javac", prefix + "/bin/demi"));
  EXPECT_THAT(run({{java, "-XshowSettings:properties", "-version"}}).err,
              testing::AllOf(HasSubstr("java.home = " + home + "\n"), HasSubstr("java.vm.vendor = Demitasse")));
  EXPECT_EQ(output_of({prefix + "/bin/demi", "--jdk", home, "--print-home"}), home + "\n");
}

TEST(Install, WorksUnderAnyPrefix) {
  host::TemporaryFolder folder;
  output_of({"cmake", "--install", built(""), "--prefix", folder / "with space"});
  expect_working_installation(folder / "with space");
  expect_own_home(folder / "with space", folder / "with space/lib/demitasse/home/bin/java");
}

TEST(Install, ThePackageDeclaresWhatItNeedsAndWorks) {
  host::TemporaryFolder folder;
  output_of({"cpack", "--config", built("CPackConfig.cmake"), "-B", folder.path(), "-D",
             "CPACK_DEBIAN_FILE_NAME=package.deb"});
  EXPECT_THAT(output_of({"dpkg-deb", "--field", folder / "package.deb", "Depends"}),
              testing::AllOf(HasSubstr("openjdk-17-jdk-headless"), HasSubstr("libzydis")));

  // A system of its own, whose only java is another package's.
  std::string root = folder / "root";
  for (const char* part :
       {"/var/lib/dpkg/alternatives", "/var/lib/dpkg/updates", "/var/log", "/etc/alternatives", "/usr/bin"}) {
    host::make_folders(root + part);
  }
  host::write_file(root + "/var/lib/dpkg/status", "");
  host::write_file(root + "/other-java", "");
  auto dpkg = [&](const Words& words) {
    output_of(Words{"env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", "dpkg", "--root", root, "--log", folder / "log",
                    "--force-script-chrootless,depends,not-root,unsafe-io"} +
              words);
  };
  auto alternatives = [&](const Words& words) {
    return output_of(Words{"update-alternatives", "--root", root} + words);
  };
  auto chosen = [&] { return fs::read_symlink(root + "/etc/alternatives/java").string(); };
  std::string java = "/usr/lib/demitasse/home/bin/java";
  alternatives({"--install", "/usr/bin/java", "java", "/other-java", "1711"});

  dpkg({"--install", folder / "package.deb"});
  expect_working_installation(root + "/usr");
  expect_own_home(root + "/usr", root + java);
  EXPECT_FALSE(fs::is_symlink(root + java));
  EXPECT_EQ(chosen(), "/other-java");
  EXPECT_FALSE(fs::is_symlink(root + "/usr/bin/javac"));

  alternatives({"--set", "java", java});
  dpkg({"--install", folder / "package.deb"});
  EXPECT_EQ(chosen(), java);
  EXPECT_TRUE(fs::equivalent(root + java, root + "/usr/bin/demi"));

  dpkg({"--remove", "demitasse"});
  EXPECT_EQ(chosen(), "/other-java");
  EXPECT_FALSE(fs::exists(root + "/usr/lib/demitasse"));
}

}  // namespace
}  // namespace demi::test
