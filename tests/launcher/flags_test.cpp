// The flags that demi shares with java do what they do there.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// Answers each argument on a line.
const char* const kProbe = R"(
import java.util.*;
public class Main {
  static class Loader extends ClassLoader {
    void define(byte[] file) { defineClass(null, file, 0, file.length); }
  }
  static int traceDepth(int calls) { return calls == 0 ? new Throwable().getStackTrace().length : traceDepth(calls - 1); }
  static Object answer(String question) throws Exception {
    switch (question) {
      case "direct": return java.nio.ByteBuffer.allocateDirect(32 << 20).capacity();
      case "processors": return Runtime.getRuntime().availableProcessors();
      case "heap": return Math.round(Runtime.getRuntime().maxMemory() / 1e7);
      case "fill": return new long[32 << 20].length;
      case "trace": return traceDepth(1500);
      case "boxes": return Integer.valueOf(900) == Integer.valueOf(900);
      case "flags": return java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments();
      case "null": try { return ((String) null).length(); } catch (NullPointerException e) { return e.getMessage(); }
      case "gc":
        var weak = new java.lang.ref.WeakReference<>(new Object());
        System.gc();
        return weak.get() == null;
      case "classes":
        byte[] file = Main.class.getResourceAsStream("Main.class").readAllBytes();
        var loaders = new ArrayList<Loader>();
        try {
          while (loaders.size() < 5000) {
            loaders.add(new Loader());
            loaders.get(loaders.size() - 1).define(file);
          }
          return loaders.size();
        } catch (OutOfMemoryError e) {
          loaders.clear();
          return e.getMessage();
        }
      case "term":
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        new ProcessBuilder("sh", "-c", "kill $PPID").start();
        Thread.sleep(60_000);
        return "alive";
      case "files":
        var open = new ArrayList<Object>();
        try {
          while (open.size() < 500) open.add(new java.io.FileInputStream("/dev/null"));
        } catch (java.io.IOException e) {
          return "too many";
        }
        return open.size();
      default:
        if (question.startsWith("?")) return "<" + System.getProperty(question.substring(1)) + ">";
        Class<?> found = Class.forName(question);
        return found.getField("NAME").get(null) + " " + found.getModule().getName() + " " +
            (found.getClassLoader() == null) + " " + found.getPackage();
    }
  }
  public static void main(String[] args) throws Exception {
    for (String question : args) {
      try {
        System.out.println(answer(question));
      } catch (OutOfMemoryError e) {
        System.out.println("caught");
      }
    }
  }
})";

class Flags : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::copy(compile_java(kProbe), folder.path()); }

  // `prefix` goes before the launcher.
  Outcome launch(const std::string& launcher, const Words& arguments, const Words& prefix = {}) {
    Words unset{"CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};
    return run({prefix + Words{launcher} + arguments, "", unset, folder.path()});
  }
  Outcome demi(const Words& arguments, const Words& prefix = {}) { return launch(built("demi"), arguments, prefix); }
  void expect_both(const Words& arguments, const std::string& out, int status = 0, const Words& prefix = {}) {
    for (const std::string& launcher : {jdk_tool("java"), built("demi")}) {
      Outcome outcome = launch(launcher, arguments, prefix);
      EXPECT_EQ(outcome.out, out) << launcher << " " << testing::PrintToString(arguments) << outcome.err;
      EXPECT_EQ(outcome.status, status) << launcher << " " << testing::PrintToString(arguments);
    }
  }
  void write(const std::string& name, std::string_view text) {
    host::make_folders(std::filesystem::path(folder / name).parent_path());
    host::write_file(folder / name, text);
  }
  void tool(const std::string& name, const Words& arguments) {
    Outcome outcome = launch(jdk_tool(name), Words{"-J-XX:TieredStopAtLevel=1"} + arguments);
    ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  }

  host::TemporaryFolder folder;
};

TEST_F(Flags, TheLaterOneWins) {
  expect_both({"-Xint", "-Xmixed", "-Xshare:off", "Main", "?java.vm.info"}, "<mixed mode>\n");
  expect_both({"-XX:+DisableExplicitGC", "-XX:-DisableExplicitGC", "Main", "gc"}, "true\n");
  expect_both({"-XX:+HeapDumpAfterFullGC", "-XX:-HeapDumpAfterFullGC", "Main"}, "");
  expect_both({"-Xmx200m", "-XX:MaxHeapSize=40m", "Main", "heap"}, "4\n");

  // The first instruction of `unused` becomes one that pops an empty stack.
  std::string classes =
      compile_java("class Main { public static void main(String[] a) {} int unused() { return 0x1234; } }");
  std::string file = host::read_file(classes + "/Main.class");
  file.replace(file.find("\x11\x12\x34"), 3, "\x57\x57\x03");
  write("bad/Main.class", file);
  expect_both({"-Xverify:all", "-Xverify:none", "-cp", "bad", "Main"}, "");
  expect_both({"-Xverify:none", "-Xverify:all", "-cp", "bad", "Main"}, "", 1);
}

TEST_F(Flags, ComeFromEachSourceInOrder) {
  write("options", "-Dc=file '-Dd=file'\n");
  write("settings", "# comment\nActiveProcessorCount=5\n+DisableExplicitGC\n");
  expect_both({"-Db=line", "-Dc=line", "-XX:VMOptionsFile=options", "-De=line", "-XX:-DisableExplicitGC",
               "-XX:Flags=settings", "Main", "?a", "?b", "?c", "?d", "?e", "processors", "gc"},
              "<jdk>\n<line>\n<file>\n<file>\n<last>\n5\ntrue\n", 0,
              {"env", "JAVA_TOOL_OPTIONS=-Da=tool", "JDK_JAVA_OPTIONS=-Da=jdk -Db=jdk", "_JAVA_OPTIONS=-De=last"});
  write("loop", "-XX:VMOptionsFile=loop");
  EXPECT_THAT(demi({"-XX:VMOptionsFile=loop", "Main"}).err, HasSubstr("cannot name another"));
}

TEST_F(Flags, SizeTheHeapAsJavaDoes) {
  expect_both({"-XX:MaxRAM=800m", "-XX:MaxRAMPercentage=50", "-XX:MaxRAMFraction=8", "Main", "heap"}, "42\n");
  expect_both({"-XX:MaxRAM=800m", "-XX:MaxRAMFraction=2", "Main", "heap"}, "42\n");
  expect_both({"-XX:MaxRAM=128m", "Main", "heap"}, "7\n");
  expect_both({"-XX:MaxRAM=400m", "Main", "heap"}, "13\n");
  expect_both({"-XX:MaxRAM=160m", "-XX:MinRAMPercentage=25", "Main", "heap"}, "4\n");
}

TEST_F(Flags, ChangeWhatAProgramSees) {
  expect_both({"-XX:MaxDirectMemorySize=8m", "-XX:ActiveProcessorCount=7", "-XX:AutoBoxCacheMax=1000",
               "-XX:MaxJavaStackTraceDepth=0", "-XX:-ShowCodeDetailsInExceptionMessages", "Main", "direct",
               "processors", "boxes", "trace", "null"},
              "caught\n7\ntrue\n1503\nnull\n");
  expect_both({"-XX:+DisableExplicitGC", "-XX:MaxJavaStackTraceDepth=5", "Main", "gc", "trace"}, "false\n5\n");
  expect_both({"-XX:-StackTraceInThrowable", "Main", "trace"}, "0\n");
  expect_both({"-XX:MaxMetaspaceSize=10m", "Main", "classes"}, "Metaspace\n");
  expect_both({"-XX:+IgnoreUnrecognizedVMOptions", "-Xunheard", "Main"}, "");
  expect_both({"Main", "term"}, "hook\n", 128 + SIGTERM);
  expect_both({"-Xrs", "Main", "term"}, "", 128 + SIGTERM);
}

TEST_F(Flags, ActWhenMemoryRunsOut) {
  expect_both({"-Xmx32m", "-XX:+ExitOnOutOfMemoryError", "Main", "direct", "direct", "fill"},
              "33554432\n33554432\nTerminating due to java.lang.OutOfMemoryError: Java heap space\n", 3);
  expect_both({"-Xmx32m", "-XX:OnOutOfMemoryError=echo a; echo b", "Main", "fill", "fill"},
              "#\n# java.lang.OutOfMemoryError: Java heap space\n# -XX:OnOutOfMemoryError=\"echo a; echo b\"\n"
              "#   Executing /bin/sh -c \"echo a\"...\na\n#   Executing /bin/sh -c \"echo b\"...\nb\ncaught\ncaught\n");
  Words no_core{"sh", "-c", "ulimit -c 0 && exec \"$@\"", "-"};
  EXPECT_EQ(demi({"-Xmx32m", "-XX:+CrashOnOutOfMemoryError", "Main", "fill"}, no_core).signal, SIGABRT);
}

TEST_F(Flags, WithAMissingEffectAreRefusedByName) {
  for (const char* flag : {"-XX:+HeapDumpAfterFullGC", "-XX:OnError", "-XX:-RegisterFinalizersAtInit"}) {
    Outcome outcome = demi({flag + std::string(flag[4] == 'O' ? "=true" : ""), "Main"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(flag), HasSubstr("not supported")));
  }
}

TEST_F(Flags, RaiseTheLimitOnOpenFiles) {
  Words few{"sh", "-c", "ulimit -S -n 100 && exec \"$@\"", "-"};
  expect_both({"Main", "files"}, "500\n", 0, few);
  expect_both({"-XX:-MaxFDLimit", "Main", "files"}, "too many\n", 0, few);
}

TEST_F(Flags, GiveJavasClassPath) {
  expect_both({"Main", "?java.class.path"}, "<.>\n");
  expect_both({"Main", "?java.class.path"}, "<>\n", 0, {"env", "CLASSPATH="});
  Words module{"-XshowSettings:properties", "-m", "jdk.jartool", "--version"};
  EXPECT_THAT(demi(module).err, HasSubstr("java.class.path = \n"));
}

TEST_F(Flags, MayFollowJarOrStandInAScript) {
  tool("jar", {"cfe", "app.jar", "Main", "Main.class"});
  expect_both({"-jar", "-Dx=1", "-Xrs", "app.jar", "?x", "flags"}, "<1>\n[-Dx=1, -Xrs]\n");
  expect_both({"--dry-run", "-jar", "app.jar", "?x"}, "");
  expect_both({"--dry-run", "Missing"}, "", 1);
  expect_both({"--disable-@files", "@absent"}, "", 1);
  write("script", "#!" + built("demi") + " --source 17 -Dx=2\n" + R"(
    class Script { public static void main(String[] a) { System.out.println(System.getProperty("x") + a[0]); } })");
  chmod((folder / "script").c_str(), S_IRWXU);
  EXPECT_EQ(launch(folder / "script", {"!"}).out, "2!\n");
}

TEST_F(Flags, TellAboutModulesAndSettings) {
  for (const Words& query : {Words{"--list-modules", "--limit-modules", "java.sql"}, Words{"-d", "java.transaction.xa"},
                             Words{"--describe-module=absent"}, Words{"--validate-modules"}}) {
    Outcome java = launch(jdk_tool("java"), query);
    Outcome ours = demi(query);
    EXPECT_THAT(host::split(ours.out, '\n'), testing::UnorderedElementsAreArray(host::split(java.out, '\n')));
    EXPECT_EQ(ours.status, java.status);
  }
  EXPECT_THAT(demi({"--show-module-resolution", "Main"}).out, HasSubstr("root java.sql jrt:/java.sql"));
  EXPECT_THAT(demi({"-Xmx64m", "-XshowSettings:vm", "-version"}).err,
              AllOf(HasSubstr("Max. Heap Size: 64.00M"), HasSubstr("version \"" + std::to_string(jdk_release()))));
  EXPECT_THAT(demi({"-Xdiag", "Missing"}).err, HasSubstr("at java.base/sun.launcher.LauncherHelper"));
}

TEST_F(Flags, LogByTags) {
  EXPECT_THAT(demi({"-verbose:gc", "Main", "gc"}).out,
              ContainsRegex(R"(^\[[0-9.]+s\]\[info\]\[gc\] GC\(0\) Pause Full)"));
  EXPECT_THAT(demi({"-Xlog:class*:stderr:tags", "Main"}).err, StartsWith("[class,load] java.lang.Object source: jrt:"));
  EXPECT_EQ(demi({"-Xlog:gc", "-Xlog:disable", "Main", "gc"}).out, "true\n");
  EXPECT_EQ(demi({"-Xlog:all,class*=off,jit*=off:file=gc.log:none", "Main", "gc"}).out, "true\n");
  EXPECT_THAT(host::read_file(folder / "gc.log"), AllOf(StartsWith("GC(0) Pause"), Not(HasSubstr("source:"))));
  EXPECT_THAT(demi({"-Xlog:safepoint", "Main"}).err, HasSubstr("ignoring HotSpot's -Xlog:safepoint"));
  EXPECT_THAT(demi({"-Xloggc:absent/gc.log", "Main"}).err, HasSubstr("cannot write absent/gc.log"));
}

TEST_F(Flags, AddClassesToTheBootLoader) {
  write("src/java/util/Stack.java", "package java.util; public class Stack { public static String NAME = \"new\"; }");
  write("src/extra/Added.java", "package extra; public class Added { public static String NAME = \"added\"; }");
  tool("javac", {"--patch-module", "java.base=src", "-d", "patch", "src/java/util/Stack.java", "src/extra/Added.java"});
  tool("jar", {"cf", "patch.jar", "-C", "patch", "."});
  for (std::string path : {"absent:patch", "patch.jar"}) {
    expect_both({"--patch-module", "java.base=" + path, "--add-exports=java.base/extra=ALL-UNNAMED", "Main",
                 "java.util.Stack", "extra.Added"},
                "new java.base true package java.util\nadded java.base true package extra\n");
    expect_both({"-Xbootclasspath/a:" + path, "Main", "extra.Added"}, "added null true package extra\n");
  }
  write("patch/java/util/Stack.class", "text");
  EXPECT_THAT(demi({"--patch-module=java.base=patch", "Main", "java.util.Stack"}).err,
              HasSubstr("--patch-module: in patch"));
}

class LinkedImage : public Flags, public testing::WithParamInterface<const char*> {};

TEST_P(LinkedImage, RunsWithItsOwnFlags) {
  tool("jlink", {"--add-modules=java.base", GetParam(), "--add-options=-Da=built -Db=built", "--output=image"});
  EXPECT_EQ(demi({"--jdk=image", "-Db=line", "Main", "?a", "?b", "gc"}).out, "<built>\n<line>\ntrue\n");
}

INSTANTIATE_TEST_SUITE_P(Compressed, LinkedImage,
                         testing::Values("--compress=1:filter=/java.base/java/lang/*", "--compress=2"));

}  // namespace
}  // namespace demi::test
