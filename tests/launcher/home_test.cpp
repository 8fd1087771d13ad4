// The Java home: what is started from it runs on demi, and on its JDK.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "tests/support/java.h"

namespace demi::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

// Says what it runs on, and so does a child for each argument.
const char* const kFamily = R"(
import java.util.*;
public class Main {
  public static void main(String[] args) throws Exception {
    System.out.println(System.getProperty("java.vm.vendor") + " " + Runtime.version().feature());
    if (args.length == 0) return;
    var child = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp", System.getProperty("java.class.path"), "Main");
    child.environment().remove("JAVA_HOME");
    System.exit(child.inheritIO().start().waitFor());
  }
})";

class Home : public testing::Test {
 protected:
  Outcome start(const Words& words, const Words& environment = {}, const std::string& input = "") {
    Words defaults{"XDG_DATA_HOME=" + folder / "data", "CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"};
    return run({words, input, defaults + environment, folder.path()});
  }
  std::string output(const Words& words, const Words& environment = {}, const std::string& input = "") {
    Outcome outcome = start(words, environment, input);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.out;
  }
  std::string make_home(int release = 17) {
    std::string home = folder / "a home";
    output({built("demi"), "--jdk", jdk_home(release), "--make-home", home});
    return home;
  }
  std::string printed_home(int release, const Words& environment = {}) {
    return host::split(output({built("demi"), "--jdk", jdk_home(release), "--print-home"}, environment), '\n').at(0);
  }

  host::TemporaryFolder folder;
  Words family{"-cp", compile_java(kFamily), "Main", "child"};
};

TEST_F(Home, AChildIsDemiHoweverItsParentWasStarted) {
  EXPECT_EQ(output(Words{built("demi")} + family), "Demitasse 17\nDemitasse 17\n");
  EXPECT_EQ(output(Words{built("demi"), "--no-cache", "--jdk", jdk_home(21)} + family), "Demitasse 21\nDemitasse 21\n");

  // As update-alternatives links it. The home's JDK wins over JAVA_HOME.
  std::string home = make_home(25);
  fs::create_symlink(home + "/bin/java", folder / "alternative");
  fs::create_symlink("alternative", folder / "java");
  EXPECT_EQ(output(Words{"env", "PATH=" + folder.path(), "java"} + family), "Demitasse 25\nDemitasse 25\n");
  EXPECT_EQ(output({folder / "java", "--print-home"}), fs::canonical(home).string() + "\n");
  EXPECT_EQ(output(Words{folder / "java", "--jdk", jdk_home(21)} + family), "Demitasse 21\nDemitasse 21\n");
  EXPECT_THAT(output({built("demi"), "--version"}, {"JAVA_HOME=" + home}),
              HasSubstr("Class library: " + fs::canonical(jdk_home(25)).string() + "\n"));
}

TEST_F(Home, IsMadeAgainButNeverOverOtherFiles) {
  make_home(25);
  std::string home = make_home(17);
  EXPECT_EQ(host::read_file(home + "/release"), host::read_file(jdk_home(17) + "/release"));
  EXPECT_FALSE(fs::is_symlink(home + "/bin/jwebserver"));
  EXPECT_TRUE(fs::equivalent(home + "/bin/jdb", jdk_tool("jdb")));

  Outcome refused = start({built("demi"), "--make-home", folder.path()});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("name a new or an empty folder"));
  EXPECT_FALSE(fs::exists(folder / "bin"));
}

TEST_F(Home, OfAUserIsKeptWhereOnlyTheyCanWrite) {
  // The build's own home is of one JDK at most.
  int release = fs::equivalent(built("home/demi-jdk"), jdk_home(21)) ? 25 : 21;
  std::string base = fs::canonical(folder.path());
  EXPECT_THAT(printed_home(release), StartsWith(base + "/data/demi/"));
  chmod((folder / "data/demi").c_str(), S_IRWXU | S_IRWXO);
  EXPECT_THAT(printed_home(release, {"HOME=" + folder.path()}), StartsWith(base + "/.local/share/demi/"));
}

TEST_F(Home, PrintsTheVersionAsJavaDoes) {
  for (int release : {17, 21, 25}) {
    std::string home = make_home(release);
    for (const char* flag : {"-version", "--version", "-fullversion", "--full-version"}) {
      Outcome ours = start({home + "/bin/java", flag});
      Outcome right = start({jdk_home(release) + "/bin/java", flag});
      EXPECT_EQ(ours.out.empty(), right.out.empty());
      Words lines = host::split(ours.out + ours.err, '\n');
      Words right_lines = host::split(right.out + right.err, '\n');
      ASSERT_EQ(lines.size(), right_lines.size());
      for (size_t i = 0; i < lines.size(); ++i) {
        EXPECT_THAT(lines[i], StartsWith(i == 2 ? "Demitasse 64-Bit Server VM" : right_lines[i]));
      }
    }
  }
}

TEST_F(Home, ToolsRunOnDemi) {
  std::string bin = make_home() + "/bin/";
  host::make_folders(folder / "lib");
  host::write_file(folder / "Base.java", "public class Base { static int answer() { return 42; } }");
  host::write_file(folder / "App.java",
                   "class App { public static void main(String[] a) { System.out.print(Base.answer()); } }");
  host::write_file(folder / "files", "Base.java");
  // Only java reads JDK_JAVA_OPTIONS, and only javac its own @files.
  Outcome compiled =
      start({bin + "javac", "-d", "base", "-J-XshowSettings:properties", "@files"}, {"JDK_JAVA_OPTIONS=--unheard"});
  EXPECT_THAT(compiled.err, HasSubstr("java.vm.vendor = Demitasse"));
  output({bin + "jar", "cf", "lib/base.jar", "-C", "base", "."});
  fs::remove(folder / "Base.java");
  output({bin + "javac", "App.java"}, {"CLASSPATH=lib/*"});
  EXPECT_EQ(output({bin + "java", "-cp", ".:lib/*", "App"}), "42");
  EXPECT_THAT(output({bin + "javap", "-cp", "lib/*", "Base"}), HasSubstr("static int answer();"));
  EXPECT_EQ(start({bin + "javac", "Absent.java"}).status, 2);
}

// Each takes some seconds under the sanitizers.
#ifndef __SANITIZE_ADDRESS__
TEST_F(Home, JavadocWritesPages) {
  host::write_file(folder / "Cup.java", "/** Holds coffee. */ public class Cup {}");
  output({make_home() + "/bin/javadoc", "-quiet", "-d", "pages", "Cup.java"});
  EXPECT_THAT(host::read_file(folder / "pages/Cup.html"), HasSubstr("Holds coffee."));
}

TEST_F(Home, JshellRunsSnippetsOnDemiInAProcessOfTheirOwn) {
  std::string snippets = R"(
    int twice(int n) { return n; }
    int four() { return twice(2); }
    int twice(int n) { return 2 * n; }
    System.out.println(System.getProperty("java.vm.vendor") + " " + System.getProperty("colour") + " " + four())
/exit 7
  )";
  Outcome outcome =
      start({make_home(25) + "/bin/jshell", "-J-Djava.util.prefs.userRoot=.", "-R-Dcolour=teal", "-"}, {}, snippets);
  EXPECT_EQ(outcome.out, "Demitasse teal 4\n") << outcome.err;
  EXPECT_EQ(outcome.status, 7);
}

TEST_F(Home, JshellStopsASnippetAndOutlivesItsExit) {
  Outcome outcome = run_main(R"(
    import java.io.*;
    import java.util.concurrent.*;
    import jdk.jshell.*;
    public class Main {
      public static void main(String[] args) throws Exception {
        var running = new CountDownLatch(1);
        var ended = new CountDownLatch(1);
        var out = new PrintStream(new OutputStream() { public void write(int b) { running.countDown(); } });
        JShell shell = JShell.builder().out(out).build();
        shell.onShutdown(dead -> ended.countDown());
        shell.eval("var turns = new java.util.concurrent.atomic.AtomicLong();");
        shell.eval("new Thread(() -> { while (turns.get() == 0) Thread.yield(); System.out.println(); }).start();");
        var loop = CompletableFuture.supplyAsync(() -> shell.eval("while (true) turns.incrementAndGet();"));
        running.await();
        shell.stop();
        System.out.println(loop.get().get(0).exception() + " " + shell.eval("turns.get() > 0").get(0).value());
        shell.eval("System.exit(0);");
        ended.await();
      }
    })");
  EXPECT_EQ(outcome.out, "null true\n") << outcome.err;
  EXPECT_EQ(outcome.status, 0);
}
#endif

TEST_F(Home, OnlyJshellMayAskForADebugger) {
  Outcome outcome = start(Words{built("demi"), "-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:0"} + family);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("-agentlib:jdwp"), HasSubstr("debuggers are not supported")));
}

}  // namespace
}  // namespace demi::test
