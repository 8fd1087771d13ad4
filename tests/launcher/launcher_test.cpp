// The launcher as a user meets it: flags, messages, class paths, source files and the cache.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <filesystem>
#include <future>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

// Prints each argument, or for "?key" that property.
const char* const kEcho = R"(
public class Main {
  public static void main(String[] args) {
    for (String arg : args) System.out.println(arg.startsWith("?") ? System.getProperty(arg.substring(1)) : arg);
  }
}
class NoMain {}
class InstanceMain { public void main(String[] args) {} }
class Asserting {
  public static void main(String[] args) { System.out.println(Asserting.class.desiredAssertionStatus()); }
}
class Modules {
  public static void main(String[] args) throws Exception {
    System.out.println(ModuleLayer.boot().modules().size());
    System.out.println(java.sql.Date.class.getModule() + " " + java.sql.Date.class.getClassLoader().getName());
    System.out.println(java.util.spi.ToolProvider.findFirst("jar").isPresent());
    System.out.println(Object.class.getModule().isOpen("java.lang", Modules.class.getModule()));
    System.out.println(String.format(java.util.Locale.GERMANY, "%,.1f", 1234.5));
  }
})";

class Launcher : public testing::Test {
 protected:
  Outcome demi(const Words& arguments, const Words& environment = {}) {
    Words defaults{"XDG_CACHE_HOME=" + folder / "cache", "CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"};
    return run({Words{built("demi")} + arguments, "", defaults + environment, folder.path()});
  }
  Outcome echo(const Words& flags, const Words& arguments) {
    return demi(flags + Words{"-cp", compile_java(kEcho), "Main"} + arguments);
  }
  void write(const std::string& name, std::string_view text) {
    host::make_folders(std::filesystem::path(folder / name).parent_path());
    host::write_file(folder / name, text);
  }
  void tool(const Words& words) {
    Outcome outcome =
        run({Words{jdk_tool(words[0]), "-J-XX:TieredStopAtLevel=1"} + Words(words.begin() + 1, words.end()),
             "",
             {},
             folder.path()});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }
  void expect_refusal(const Words& arguments, const std::string& cause, const std::string& cure) {
    Outcome outcome = demi(arguments);
    EXPECT_EQ(outcome.status, 1) << cause;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(cause), HasSubstr(cure)));
    EXPECT_THAT(outcome.out, IsEmpty());
  }
  Words cache_files() {
    Words paths;
    for (const std::string& name : host::files_under(folder / "cache")) paths.push_back(folder / "cache/" + name);
    return paths;
  }

  host::TemporaryFolder folder;
};

TEST_F(Launcher, PassesArgumentsAndPropertiesInAnyScript) {
  Outcome outcome = echo({"-Da=1", "-Da=zwölf=十二", "-Dempty"}, {"?a", "?empty", "a b", "-Xmx1", "@file", "😀"});
  EXPECT_EQ(outcome.out, "zwölf=十二\n\na b\n-Xmx1\n@file\n😀\n");
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.status, 0);
}

TEST_F(Launcher, PrintsHelpAndVersion) {
  EXPECT_THAT(demi({"--help"}).out, HasSubstr("--dispatch=STRATEGY"));
  EXPECT_THAT(demi({"--version"}).out, HasSubstr("version \"" + std::to_string(jdk_release())));
  EXPECT_THAT(demi({"-version"}).err, HasSubstr("openjdk version \"" + std::to_string(jdk_release())));
  expect_refusal({}, "Usage:", "-jar");
}

TEST_F(Launcher, ListsLoadedClasses) {
  EXPECT_THAT(echo({"-verbose:class"}, {}).out,
              HasSubstr("[info][class,load] java.lang.Object source: jrt:/java.base\n"));
}

TEST_F(Launcher, RefusesBadFlagsByName) {
  expect_refusal({"--dispach=mono", "Main"}, "--dispach=mono", "--help");
  expect_refusal({"--dispatch=fast", "Main"}, "--dispatch=fast", "vtable");
  expect_refusal({"--pic-size=9", "Main"}, "--pic-size=9", "1 to 8");
  expect_refusal({"--dispatch-at=Zoo.java=mono", "Main"}, "--dispatch-at", "Zoo.java:21=vtable");
  expect_refusal({"-Xmx12q", "Main"}, "-Xmx12q", "64m");
  expect_refusal({"-Xmx99999999999t", "Main"}, "-Xmx9", "size");
  expect_refusal({"-Xms2g", "-Xmx1g", "Main"}, "-Xms", "-Xmx");
  expect_refusal({"-cp"}, "-cp", "PATH");
  expect_refusal({"-agentlib:jdwp=server=y", "Main"}, "JVMTI", "not supported");
  expect_refusal({"-XX:StartFlightRecording=duration=1s", "Main"}, "JFR", "not supported");
}

TEST_F(Launcher, IgnoresHotSpotFlagsWithOneWarning) {
  Outcome outcome = echo({"-XX:+UseG1GC", "-XX:TieredStopAtLevel=1"}, {"ran"});
  EXPECT_EQ(outcome.out, "ran\n");
  EXPECT_THAT(host::split(outcome.err, '\n'), testing::ElementsAre(HasSubstr("-XX:+UseG1GC")));
}

TEST_F(Launcher, ExplainsWhyAMainClassDoesNotRun) {
  std::string classes = compile_java(kEcho);
  expect_refusal({"-cp", classes, "Missing"}, "Could not find or load main class Missing", "-cp");
  expect_refusal({"-cp", classes, "Main.class"}, "Main.class", "without .class");
  expect_refusal({"-cp", classes, "NoMain"}, "Main method not found", "public static void main");
  if (jdk_release() < 25) expect_refusal({"-cp", classes, "InstanceMain"}, "is not static", "public static void main");
  expect_refusal({"Absent.java"}, "Absent.java", "no such source file");
  expect_refusal({"-jar", "absent.jar"}, "absent.jar", "jarfile");

  std::string bytes = host::read_file(classes + "/Main.class");
  write("Other.class", bytes);
  expect_refusal({"Other"}, "wrong name", "full name");
  bytes[7] = 70;
  write("Main.class", bytes);
  expect_refusal({"Main"}, "UnsupportedClassVersionError", "--release " + std::to_string(jdk_release()));
  write("Main.class", "just some text");
  expect_refusal({"Main"}, "ClassFormatError", "javac");
}

TEST_F(Launcher, PassesOverAJdkOfAnotherVersion) {
  write("jdk22/release", "JAVA_VERSION=\"22.0.1\"\n");
  write("jdk22/lib/modules", "");
  EXPECT_THAT(demi({"--version"}, {"JAVA_HOME=" + folder / "jdk22", "PATH=" + jdk_tool("")}).out,
              HasSubstr("version \"" + std::to_string(jdk_release())));
  expect_refusal({"--jdk=jdk22", "Main"}, "Java 22.0.1", "JDK 17, 21 or 25");
}

TEST_F(Launcher, AppliesTheNearestAssertionRule) {
  auto status = [&](const Words& flags) { return demi(flags + Words{"-cp", compile_java(kEcho), "Asserting"}).out; };
  EXPECT_EQ(status({}), "false\n");
  EXPECT_EQ(status({"-ea"}), "true\n");
  EXPECT_EQ(status({"-ea:..."}), "true\n");
  EXPECT_EQ(status({"-ea:other..."}), "false\n");
  EXPECT_EQ(status({"-da:Asserting", "-ea:...", "-ea"}), "false\n");
}

TEST_F(Launcher, ReadsArgumentFilesAsJavaDoes) {
  write("args", "# comment\n-cp \"" + compile_java(kEcho) +
                    "\" Main 'a b' \"tab\\there\" C:\\dir \"jo\\\n   ined\" \"\" x#y\n\"open\nlast");
  Outcome java = run({{jdk_tool("java"), "@args", "more"}, "", {}, folder.path()});
  EXPECT_THAT(java.out, HasSubstr("joined\n"));
  EXPECT_EQ(demi({"@args", "more"}).out, java.out);
}

TEST_F(Launcher, ReadsArgumentFilesFromWindows) {
  write("args", "\xEF\xBB\xBF-Da=é\r\n# comment\r\n\"-Db=two \\\r\n  lines\"\r\n");
  EXPECT_EQ(echo({"@args"}, {"?a", "?b"}).out, "é\ntwo lines\n");
  write("wide", std::string("\xFF\xFE-\0e\0a\0", 8));
  expect_refusal({"@wide"}, "UTF-16", "UTF-8");
  expect_refusal({"@absent"}, "absent", "No such file");
  expect_refusal({"@/dev/zero"}, "/dev/zero", "16 MiB");
}

TEST_F(Launcher, ReadsTheEnvironment) {
  Outcome outcome = demi({"-Db=line", "Main", "?a", "?b"},
                         {"CLASSPATH=" + compile_java(kEcho), "JAVA_TOOL_OPTIONS=-Da='x y' -Db=variable"});
  EXPECT_EQ(outcome.out, "x y\nline\n");
  EXPECT_EQ(outcome.err, "Picked up JAVA_TOOL_OPTIONS: -Da='x y' -Db=variable\n");
}

TEST_F(Launcher, RunsJarsAndWildcards) {
  write("my lib/note.txt", "");
  write("manifest", "Main-Class: Main\nClass-Path: my%20lib/écho.jar\n");
  tool({"jar", "cf", "my lib/écho.jar", "-C", compile_java(kEcho), "Main.class"});
  tool({"jar", "cfm", "app.jar", "manifest"});
  EXPECT_EQ(demi({"-jar", "app.jar", "?java.class.path"}).out, "app.jar\n");
  EXPECT_EQ(demi({"-cp", "my lib/*", "Main", "?java.class.path"}).out, "my lib/écho.jar\n");
}

TEST_F(Launcher, RunsModules) {
  write("src/module-info.java", "module app {}");
  write("src/p/App.java", R"(package p;
    public class App {
      public static void main(String[] args) {
        System.out.println(App.class.getModule() + " " + Object.class.getModule().isOpen("java.lang", App.class.getModule()));
      }
    })");
  tool({"javac", "-d", "mods/app", "src/module-info.java", "src/p/App.java"});
  EXPECT_EQ(demi({"-p", "mods", "-m", "app/p.App"}).out, "module app false\n");
  EXPECT_EQ(demi({"-p", "mods", "--add-opens", "java.base/java.lang=app", "--module=app/p.App"}).out,
            "module app true\n");
  expect_refusal({"-p", "mods", "-m", "absent/p.App"}, "Module absent not found", "boot layer");
}

TEST_F(Launcher, CachesASourceFileUntilWhatItUsesChanges) {
  write("Show.java", R"(class Show {
    public static void main(String[] args) {
      java.util.List raw = new java.util.ArrayList();
      raw.add(Limits.MOST + args[0]);
      System.out.println(raw);
    }
  })");
  auto set_limit = [&](const std::string& most) {
    write("lib/Limits.class",
          host::read_file(compile_java("class Limits { static final int MOST = " + most + "; }") + "/Limits.class"));
  };
  Words command{"--log=class", "-cp", "lib", "Show.java", "!"};
  auto compiles = HasSubstr("com.sun.tools.javac.parser");
  set_limit("1");
  Outcome first = demi(command);
  Outcome second = demi(command);
  EXPECT_EQ(first.out + second.out, "[1!]\n[1!]\n");
  EXPECT_THAT(first.err, AllOf(compiles, HasSubstr("unchecked")));
  EXPECT_THAT(second.err, AllOf(Not(compiles), HasSubstr("unchecked")));
  set_limit("2");
  EXPECT_EQ(demi(command).out, "[2!]\n");

  write("Show.java", "class Show { int x = \"text\"; }");
  expect_refusal({"Show.java"}, "Show.java:1: error: incompatible types", "compilation failed");
}

TEST_F(Launcher, TheCacheChangesNothingButTheTime) {
  Words command{"-cp", compile_java(kEcho), "Modules"};
  std::string expected = run({Words{jdk_tool("java")} + command}).out;
  EXPECT_EQ(demi(Words{"--no-cache"} + command).out, expected);
  EXPECT_FALSE(host::exists(folder / "cache"));

  std::vector<std::future<Outcome>> racers(10);
  // With --jit-sync the modules are all that is saved.
  for (auto& racer : racers) racer = std::async([&] { return demi(Words{"--jit-sync"} + command); });
  for (auto& racer : racers) EXPECT_EQ(racer.get().out, expected);
  ASSERT_THAT(cache_files(), SizeIs(1));
  std::string file = cache_files()[0];
  EXPECT_EQ(std::filesystem::status(folder / "cache/demi").permissions(), std::filesystem::perms::owner_all);

  auto builds_graph = HasSubstr("jdk.internal.module.SystemModules$default");
  Outcome warm = demi(Words{"--log=class"} + command);
  EXPECT_EQ(warm.out, expected);
  EXPECT_THAT(warm.err, Not(builds_graph));
  EXPECT_THAT(demi(Words{"--add-opens=java.base/java.lang=ALL-UNNAMED"} + command).out, HasSubstr("true\ntrue\n"));
  EXPECT_EQ(echo({"-Da=new"}, {"?a", "?user.dir"}).out, "new\n" + folder.path() + "\n");

  std::string whole = host::read_file(file);
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  for (const std::string& damaged : {flipped, whole.substr(0, whole.size() / 2), std::string()}) {
    host::write_file(file, damaged);
    Outcome outcome = demi(Words{"--log=class"} + command);
    EXPECT_EQ(outcome.out, expected);
    EXPECT_THAT(outcome.err, builds_graph);
  }

  write("plain file", "");
  Outcome unwritable = demi(command, {"XDG_CACHE_HOME=" + folder / "plain file"});
  EXPECT_EQ(unwritable.out + unwritable.err, expected);
}

TEST_F(Launcher, TheCacheIsBounded) {
  write("cache/demi/entry-v3-old", "");
  chmod((folder / "cache/demi").c_str(), S_IRWXU);
  std::filesystem::resize_file(folder / "cache/demi/entry-v3-old", 1 << 30);
  std::filesystem::last_write_time(folder / "cache/demi/entry-v3-old",
                                   std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
  EXPECT_EQ(echo({}, {"ran"}).out, "ran\n");
  EXPECT_THAT(cache_files(), testing::AllOf(Not(testing::IsEmpty()), testing::Each(Not(HasSubstr("entry-v3-old")))));
}

}  // namespace
}  // namespace demi::test
