// The files that demi writes for itself: the cache is never stale and holds no secret, and the perf map follows no
// link.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "tests/support/java.h"

namespace demi::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class SourceCache : public testing::Test {
 protected:
  Outcome demi(const Words& arguments, const Words& environment = {}) {
    Words defaults{"XDG_CACHE_HOME=" + cache.path(), "CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"};
    return run({Words{built("demi")} + arguments, "", defaults + environment, folder.path()});
  }
  void write(const std::string& name, std::string_view text) {
    host::make_folders(fs::path(folder / name).parent_path());
    host::write_file(folder / name, text);
  }
  void write_show(const std::string& expression, const std::string& start = "class Show") {
    write("Show.java", start + " { public static void main(String[] a) { System.out.print(" + expression + "); } }");
  }
  // A class of package tax, whose constant RATE is `rate`.
  static std::string rates(int rate) {
    std::string source =
        "package tax; public class Rates { public static final int RATE = " + std::to_string(rate) + "; }";
    return host::read_file(compile_java(source, "Rates.java") + "/tax/Rates.class");
  }

  host::TemporaryFolder folder, cache;
};

TEST_F(SourceCache, SeesEveryClassThatJavacReadOrMissed) {
  write("lib/tax/Rates.class", rates(7));
  write("Base.java", "public class Base extends tax.Rates {}");
  ASSERT_EQ(
      run({.words = {jdk_tool("javac"), "-cp", "lib", "-d", "app", "Base.java"}, .directory = folder.path()}).status,
      0);
  write_show("RATE", "class Show extends Base");
  Words command{"-cp", "app:later:lib", "Show.java"};
  EXPECT_EQ(demi(command).out, "7");

  std::string file = folder / "lib/tax/Rates.class";
  fs::file_time_type time = fs::last_write_time(file);
  std::ofstream(file) << rates(8);
  fs::last_write_time(file, time);
  EXPECT_EQ(demi(command).out, "8");

  write("later/tax/Rates.class", rates(9));
  EXPECT_EQ(demi(command).out, "9");
}

TEST_F(SourceCache, SeesAPlugInAppear) {
  write_show("1");
  EXPECT_EQ(demi({"Show.java"}).out, "1");
  write("META-INF/services/com.sun.source.util.Plugin", "Missing\n");
  EXPECT_THAT(demi({"Show.java"}).err, HasSubstr("Missing"));
}

// The key leaves these out, which is right only while javac ignores them.
TEST_F(SourceCache, JavacReadsNoOtherSourceAndRunsNoProcessor) {
  write_show("Integer.SIZE");
  write("Integer.java", "class Integer { static final int SIZE = 1; }");
  write("META-INF/services/javax.annotation.processing.Processor", "Missing\n");
  EXPECT_EQ(demi({"Show.java"}).out, "32");
}

TEST_F(SourceCache, SeesThePropertiesThatJavacUses) {
  write_show("\"é\".length()");
  EXPECT_EQ(demi({"Show.java"}).out, "1");
  EXPECT_EQ(demi({"-Dfile.encoding=ISO-8859-1", "Show.java"}).out, "2");
  write("other/Show.java", "class Show { public static void main(String[] a) { System.out.print(3); } }");
  EXPECT_EQ(demi({"-Duser.dir=" + folder / "other", "Show.java"}).out, "3");
}

TEST_F(SourceCache, HoldsNoValueOfAPropertyAnArgumentOrAVariable) {
  write_show("System.getProperty(\"password\")");
  auto show = [&](const std::string& secret) {
    return demi({"--log=class", "-Dpassword=" + secret, "Show.java", secret},
                {"JAVA_TOOL_OPTIONS=-Dtoken=" + secret, "PASSWORD=" + secret, "CLASSPATH=swordfish-classes"});
  };
  EXPECT_EQ(show("swordfish-1").out, "swordfish-1");
  // The same entry serves other values, so it has no digest of them either.
  Outcome second = show("swordfish-2");
  EXPECT_EQ(second.out, "swordfish-2");
  EXPECT_THAT(second.err, Not(HasSubstr("com.sun.tools.javac.parser")));

  Words entries = host::files_under(cache.path());
  EXPECT_THAT(entries, testing::SizeIs(2));
  for (const std::string& name : entries) {
    for (const std::string& value :
         Words{"swordfish", "C.UTF-8", folder.path(), fs::path(jdk_tool("")).parent_path().parent_path()}) {
      EXPECT_EQ(host::read_file(cache / name).find(value), std::string::npos) << value;
    }
  }
}

TEST_F(SourceCache, DeletesEntriesOfAnotherFormat) {
  host::make_folders(cache / "demi");
  fs::permissions(cache / "demi", fs::perms::owner_all);
  host::write_file(cache / "demi/entry-4711", "-Dpassword=swordfish");
  write_show("1");
  EXPECT_EQ(demi({"Show.java"}).out, "1");
  EXPECT_FALSE(host::exists(cache / "demi/entry-4711"));
}

// Puts a link to a file where the map will be, made by `ln` with these flags. Returns the map's text.
std::string perf_map_over_link(const std::string& flags, const std::string& complaint) {
  std::string script =
      R"(map=/tmp/perf-$$.map; echo kept >$map.target; ln -f $0 $map.target $map; echo $map; exec "$@")";
  Outcome outcome = run({{"sh", "-c", script, flags, built("demi"), "--perf-map", "--jit-sync", "--jit-threshold=1",
                          "-cp", compile_java("class Main { public static void main(String[] a) {} }"), "Main"}});
  std::string map = host::split(outcome.out, '\n').at(0);
  std::string text = host::read_file(map);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::MatchesRegex(complaint));
  EXPECT_EQ(host::read_file(map + ".target"), "kept\n");
  fs::remove(map);
  fs::remove(map + ".target");
  return text;
}

TEST(PerfMap, FollowsNoLink) { EXPECT_EQ(perf_map_over_link("-s", "demi: cannot write /tmp/perf-.*"), "kept\n"); }

TEST(PerfMap, ReplacesAStaleFile) {
  EXPECT_THAT(perf_map_over_link("-P", "^$"), testing::AllOf(HasSubstr("java"), Not(HasSubstr("kept"))));
}

}  // namespace
}  // namespace demi::test
