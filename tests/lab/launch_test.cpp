// What follows "--" means to the lab what it means to demi.
#include "tools/lab/launch.h"

#include <gmock/gmock.h>

#include "tests/support/java.h"
#include "tools/lab/outline.h"
#include "tools/lab/results/results.h"

namespace demi::lab {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;
using testing::HasSubstr;

// `sites` passes on what the program writes to standard error.
const char* const kEcho = R"(
package echo;
class Main {
  public static void main(String[] args) {
    System.err.println(System.getProperty("mark") + " " + java.util.List.of(args) + " " + System.getProperty("java.class.path"));
  }
})";

void expect_same_as_demi(const Words& launch, const std::string& expected, const Words& environment = {}) {
  Words env = Words{"env"} + environment;
  std::string by_demi = test::run({env + Words{test::built("demi")} + launch}).err;
  EXPECT_THAT(by_demi, HasSubstr(expected));
  host::Outcome outcome = test::run({env + Words{test::built("demi-lab"), "sites", "--"} + launch});
  EXPECT_EQ(outcome.err, by_demi);
  EXPECT_EQ(outcome.status, 0);
}

TEST(LabLaunch, TakesEveryFormThatDemiDoes) {
  host::TemporaryFolder folder;
  std::string classes = test::compile_java(kEcho), jar = folder / "echo.jar";
  test::run({{test::jdk_tool("jar"), "cfe", jar, "echo.Main", "-C", classes, "."}});
  host::write_file(folder / "arguments", "-Dmark='a b' --class-path " + classes + " echo.Main first");

  expect_same_as_demi({"--dispatch", "poly", "--warm-heat", "3", "-cp", folder / "*", "echo.Main", "-x", "@y", ""},
                      "null [-x, @y, ] " + jar);
  expect_same_as_demi({"@" + folder / "arguments", "second"}, "a b [first, second] " + classes);
  expect_same_as_demi({"-jar", "-Dmark=late", jar, "1"}, "late [1] " + jar);
  expect_same_as_demi({"--class-path=/none", "-Djava.class.path=" + classes, "echo.Main"}, "[] " + classes);
  expect_same_as_demi({"echo.Main"}, "[] " + jar, {"CLASSPATH=" + folder / "*"});
  expect_same_as_demi({"--module-path", jar, "--module=echo/echo.Main", "1"}, "null [1] \n");
}

TEST(LabLaunch, TakesASourceFileAsDemiDoes) {
  host::TemporaryFolder folder;
  host::write_file(folder / "script", R"(#!/usr/bin/env demi
    public class Zebra {
      public static void main(String[] args) { System.err.println(switch ((Object) 1) { case Integer i -> "first"; default -> ""; }); }
    }
    class Aardvark { public static void main(String[] args) {} })");
  EXPECT_EQ(
      test::run({{test::built("demi-lab"), "sites", "--", "--source", "17", "--enable-preview", folder / "script"}})
          .err,
      "first\n");
}

TEST(LabLaunch, RefusesInDemisWords) {
  auto complaint = [](const Words& words) { return test::run({Words{test::built("demi-lab")} + words}).err; };
  EXPECT_EQ(complaint({"sites", "--", "--dispatch"}), "demi-lab: --dispatch must be followed by STRATEGY\n");
  EXPECT_THAT(complaint({"sites", "--", "-version"}), HasSubstr("no program would run"));
  EXPECT_THAT(complaint({"dispatch", "--", "Main"}), HasSubstr("only demi's flags may follow"));
}

// It fails unless the last word that demi got about saved code is the one in the property.
const char* const kWantsSavedCode = R"(
class Main {
  public static void main(String[] args) {
    String last = "";
    for (String flag : java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments()) {
      if (flag.startsWith("--report=")) return;
      if (flag.startsWith("--saved-code=")) last = flag;
    }
    if (!last.equals("--saved-code=" + System.getProperty("wanted"))) throw new Error(last);
  }
})";

TEST(LabLaunch, LeavesSavedCodeOutUnlessAskedAndSaysWhich) {
  Words program{"-cp", test::compile_java(kWantsSavedCode), "Main"};
  auto output_of = [&](const Words& words) {
    host::Outcome outcome = test::run({Words{test::built("demi-lab")} + words + program});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.out;
  };
  auto saved_code_of = [&](const Words& command, const Words& flags) {
    return parse_result(output_of(command + Words{"--format=json", "--"} + flags)).saved_code;
  };
  Words compare{"compare", "-n", "1"};
  EXPECT_THAT(output_of(compare + Words{"--", "-Dwanted=off"}), HasSubstr("saved code off"));
  EXPECT_EQ(saved_code_of(compare, {"-Dwanted=on", "--saved-code=on"}), "on");
  EXPECT_EQ(saved_code_of(compare, {"-Dwanted=off", "--saved-code=on", "-Xint"}), "off");
  EXPECT_EQ(saved_code_of({"sites"}, {}), "off");
  EXPECT_EQ(saved_code_of({"sites"}, {"--saved-code=on"}), "on");

  Result varied = parse_result(test::run({{test::built("demi-lab"), "compare", "-n", "1", "--vary", "saved-code=off,on",
                                           "--format=json", "-cp", test::compile_java(kEcho), "echo.Main"}})
                                   .out);
  EXPECT_EQ(varied.saved_code, "varied");
  EXPECT_THAT(std::get<Comparison>(varied.body).cells,
              ElementsAre(Field(&Variant::saved_code, "off"), Field(&Variant::saved_code, "on")));
}

TEST(LabLaunch, KnowsWhichFlagsJavaTakes) {
  Words shared{"-Xmx9m",
               "-Da=b",
               "--enable-preview",
               "--patch-module=java.base=/none",
               "--limit-modules=java.base",
               "--add-opens=java.base/java.lang=ALL-UNNAMED",
               "--module-path=/none",
               "-Xbatch"};
  EXPECT_EQ(flags_for_java(Words{"--dispatch=poly", "--address=1"} + shared + Words{"--warm-heat=3", "--jit-sync"}),
            shared);
  EXPECT_EQ(test::run({Words{test::jdk_tool("java")} + shared + Words{"-Xmx64m", "-version"}}).status, 0);
  Words of_later_releases{"--finalization=disabled", "--illegal-native-access=deny",
                          "--sun-misc-unsafe-memory-access=allow"};
  EXPECT_EQ(flags_for_java(of_later_releases), of_later_releases);
}

TEST(Outline, SeesOnlyTopLevelTypes) {
  EXPECT_THAT(
      top_level_types(R"(
    package a.record; import b.record.C;
    // class Comment {
    /* public class Other { */
    @Uses(String.class) interface First { char c = '{'; String s = "\"{", t = """
      " { class Text \""" """; class Inner { void main() {} } }
    public final class Second { public static void main(String[] a) {} }
    record Third(int main) {})"),
      ElementsAre(FieldsAre("First", false, false), FieldsAre("Second", true, true), FieldsAre("Third", false, false)));
}

}  // namespace
}  // namespace demi::lab
