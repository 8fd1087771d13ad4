// Choosing among the JDKs, and launching programs as the later ones do.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Releases : public testing::Test {
 protected:
  Outcome in_folder(const Words& words, int release, const Words& environment = {}) {
    Words defaults{"XDG_CACHE_HOME=" + folder / "cache", "CLASSPATH", "JAVA_HOME=" + jdk_home(release)};
    return run({words, "", defaults + environment, folder.path()});
  }
  Outcome demi(int release, const Words& arguments, const Words& environment = {}) {
    return in_folder(Words{built("demi")} + arguments, release, environment);
  }
  void write(const std::string& name, std::string_view text) {
    host::make_folders(std::filesystem::path(folder / name).parent_path());
    host::write_file(folder / name, text);
  }
  void compile(int release, const std::string& source, const Words& flags = {}) {
    write("Main.java", source);
    Outcome javac =
        in_folder(Words{jdk_home(release) + "/bin/javac", "-J-XX:TieredStopAtLevel=1", "Main.java"} + flags, release);
    ASSERT_EQ(javac.status, 0) << javac.err;
  }
  void expect_as_java(int release, const Words& arguments) {
    Outcome right = in_folder(Words{jdk_home(release) + "/bin/java"} + arguments, release);
    Outcome outcome = demi(release, arguments);
    EXPECT_EQ(outcome.status, right.status) << arguments.back() << ": " << outcome.err;
    EXPECT_EQ(outcome.out, right.out) << arguments.back();
    EXPECT_EQ(outcome.err, right.err) << arguments.back();
  }
  // What the program prints, after "compiled " if javac has run.
  std::string run_source(const std::string& file) {
    Outcome outcome = demi(25, {"-Xlog:class+load:file=loaded", file});
    bool has_compiled = host::read_file(folder / "loaded").find("javac.parser.JavacParser") != std::string::npos;
    return (has_compiled ? "compiled " : "") + outcome.out + outcome.err;
  }

  host::TemporaryFolder folder;
};

TEST_F(Releases, TheFlagComesBeforeJavaHomeAndThatBeforeThePath) {
  std::string path = "PATH=" + jdk_home(21) + "/bin:" + jdk_home(17) + "/bin";
  EXPECT_THAT(demi(25, {"--jdk", jdk_home(17), "--version"}, {path}).out, HasSubstr("version \"17"));
  EXPECT_THAT(demi(25, {"--version"}, {path}).out, HasSubstr("version \"25"));
  EXPECT_THAT(demi(25, {"--version"}, {path, "JAVA_HOME"}).out, HasSubstr("version \"21"));
}

TEST_F(Releases, EachHasItsOwnCacheAndStartsFromIt) {
  compile(17, R"(public class Main {
    public static void main(String[] args) {
      System.out.print(Runtime.version().feature() + " " + java.sql.Date.class.getClassLoader().getName());
    }
  })");
  for (bool is_first : {true, false}) {
    for (int release : {17, 21, 25}) {
      EXPECT_EQ(demi(release, {"-Xlog:class+load:file=loaded", "Main"}).out, std::to_string(release) + " platform");
      EXPECT_EQ(host::read_file(folder / "loaded").find("SystemModules$") != std::string::npos, is_first) << release;
    }
  }
}

TEST_F(Releases, AClassThatIsTooNewSaysWhichJdkItNeeds) {
  compile(25, "void main() { IO.print(1); }");
  Outcome outcome = demi(21, {"Main"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("up to 65.0"), HasSubstr("install JDK 25 "), HasSubstr("JAVA_HOME")));
  EXPECT_EQ(demi(25, {"Main"}).out, "1");
}

const char* const kMains = R"(
public class Main { void main() { System.out.println("instance"); } }
class Bare { static void main() { System.out.println("static"); } }
class Both {
  void main(String[] args) { System.out.println(args.length); }
  static void main() { System.out.println("no arguments"); }
}
class Heir extends Main { Heir() { System.out.println("made"); } }
interface Runs { default void main() { System.out.println("default"); } }
class Defaulted implements Runs {}
class Hidden { private static void main(String[] args) {} }
class Closed { private Closed() {} void main() {} }
class Failing { Failing() { throw new IllegalStateException(); } void main() {} }
)";

TEST_F(Releases, FindsEveryKindOfMainMethodAsJavaDoes) {
  compile(17, kMains);
  for (const char* name : {"Main", "Bare", "Both", "Heir", "Defaulted", "Hidden", "Closed", "Failing"}) {
    expect_as_java(25, {name});
  }
  for (const char* name : {"Main", "Bare", "Both", "Heir"}) expect_as_java(21, {"--enable-preview", name});
  EXPECT_THAT(demi(21, {"Main"}).err, HasSubstr("Main method not found"));
}

TEST_F(Releases, PreviewClassesNeedTheFlagAndTheirOwnRelease) {
  compile(21, "void main() { System.out.print(1); }", {"--enable-preview", "--release", "21"});
  EXPECT_EQ(demi(21, {"--enable-preview", "Main"}).out, "1");
  EXPECT_THAT(demi(21, {"Main"}).err, HasSubstr("--enable-preview"));
  EXPECT_THAT(demi(25, {"--enable-preview", "Main"}).err, HasSubstr("preview features of another Java"));
}

TEST_F(Releases, TakesTheLaterFlags) {
  compile(17, R"(public class Main {
    static volatile boolean finalized;
    protected void finalize() { finalized = true; }
    public static void main(String[] args) throws Exception {
      var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      try { ((sun.misc.Unsafe) field.get(null)).allocateMemory(1); } catch (RuntimeException e) { System.out.println(e); }
      try { System.loadLibrary("absent"); } catch (Throwable e) { System.out.println(e.getClass()); }
      new Main();
      System.gc();
      System.runFinalization();
      System.out.println(finalized);
    }
  })");
  expect_as_java(
      25, {"--finalization=disabled", "--illegal-native-access=deny", "--sun-misc-unsafe-memory-access=deny", "Main"});
}

TEST_F(Releases, ASourceProgramIsCompiledAgainWhenAFileThatItReachesChanges) {
  write("app/Main.java", "package app; class Main { void main() { IO.print(lib.First.VALUE); } }");
  write("lib/First.java", "package lib; public class First { public static final int VALUE = Second.VALUE; }");
  write("lib/Second.java", "package lib; class Second { static final int VALUE = 1; }");
  EXPECT_EQ(run_source("app/Main.java"), "compiled 1");
  write("Unrelated.java", "class Unrelated {}");
  EXPECT_EQ(run_source("app/Main.java"), "1");
  write("lib/Second.java", "package lib; class Second { static final int VALUE = 2; }");
  EXPECT_EQ(run_source("app/Main.java"), "compiled 2");
  // A class of its own package hides the other package.
  write("app/lib.java", "package app; class lib { static class First { static final int VALUE = 3; } }");
  EXPECT_EQ(run_source("app/Main.java"), "compiled 3");
}

TEST_F(Releases, ACachedSourceProgramStillCompilesTheFilesThatItAsksFor) {
  write(
      "Main.java",
      R"(void main() throws Exception { IO.print(Class.forName("Late" + Math.abs(1)).getField("TEXT").get(null)); })");
  EXPECT_THAT(run_source("Main.java"), HasSubstr("ClassNotFoundException: Late1"));
  write(
      "Late1.java",
      R"(public class Late1 { public static Object TEXT = new Object() { public String toString() { return "late"; } }; })");
  EXPECT_EQ(run_source("Main.java"), "compiled late");
  write("Late1.java", "class Late1 { int wrong = \"\"; }");
  Outcome outcome = demi(25, {"Main.java"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("incompatible types"));
}

TEST_F(Releases, RunsASourceModuleAndASourceFileOfJava21) {
  write("tree/module-info.java", "module tree {}");
  write("tree/app/Main.java", "package app; class Main { void main() { IO.print(Main.class.getModule()); } }");
  EXPECT_EQ(demi(25, {"tree/app/Main.java"}).out, "module tree");
  write("One.java", "void main() { System.out.print(1); }");
  for (int round = 0; round < 2; ++round)
    EXPECT_EQ(demi(21, {"--enable-preview", "--source", "21", "One.java"}).out, "1");
}

}  // namespace
}  // namespace demi::test
