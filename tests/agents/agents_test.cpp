// Agents, with Main.java as both the agent and the program. What it prints here, it prints on java.
#include <gmock/gmock.h>

#include "tests/support/java.h"

namespace demi::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const std::string& classes() {
  static const std::string folder = compile_java(host::read_file(source_path("tests/agents/Main.java")));
  return folder;
}

const std::string& jar() {
  static const host::TemporaryFolder folder;
  static const std::string path = [] {
    host::write_file(folder / "manifest",
                     "Main-Class: Main\nPremain-Class: Main\nAgent-Class: Main\nLauncher-Agent-Class: Main\n"
                     "Can-Redefine-Classes: true\nCan-Retransform-Classes: true\n");
    run({{jdk_tool("jar"), "-J-XX:TieredStopAtLevel=1", "cfm", folder / "agent.jar", folder / "manifest", "-C",
          classes(), "."}});
    return folder / "agent.jar";
  }();
  return path;
}

Words with_agent(const Words& scenarios) { return Words{"-javaagent:" + jar() + "=a=b", "Main"} + scenarios; }

TEST(Agents, EveryTierAndKindOfCallSeesNewCodeWhileFramesFinishTheOld) {
  const std::string old_line = "[270000] old 3 6 6 1 1\n";
  const std::string new_line = "[1410000] new 3 2.5E100 true 100005 100005 20 20\n";
  const std::string expected = "premain a=b\n" + old_line + new_line + old_line + new_line + new_line + old_line +
                               "old frame saw 20 true, old await new 1 2.5E100 true, new frame\n";
  const Words arguments = with_agent({"redefinition", "frames"});
  EXPECT_EQ(run({Words{jdk_tool("java")} + arguments}).out, expected);
  for (const Words& mode : {Words{}, Words{"-Xint"}, Words{"--jit-sync", "--inline=off", "--dispatch=vtable"}}) {
    Outcome outcome = run_demi(mode + arguments);
    EXPECT_EQ(outcome.out, expected) << outcome.err;
  }
  Outcome logged = run_demi(Words{"--jit-sync", "--log=deopt"} + arguments);
  EXPECT_EQ(logged.out, expected);
  EXPECT_THAT(logged.err, testing::ContainsRegex("invalidated Main.total[^\n]*an agent has changed"));
}

TEST(Agents, TransformersAndRefusalsAreAsOnJava) {
  const Words arguments = with_agent({"refusals", "transformers", "library"});
  Outcome outcome = run_demi(arguments);
  EXPECT_EQ(outcome.out, run({Words{jdk_tool("java")} + arguments}).out) << outcome.err;
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("attempted to add a method"), HasSubstr("VerifyError\n"),
                    HasSubstr("<ONCE,bbbb>\n<ONCE,cccc>\n<ONCE,aaaa>\n"), HasSubstr("true\nNULL\nnull\n")));
}

TEST(Agents, StartFromTheProgramsJarOrByAttachingAndFailWithAMessage) {
  EXPECT_THAT(run_demi({"-jar", jar(), "transformers"}).out, testing::StartsWith("agentmain \n<ONCE,bbbb>\n"));

  const Words attaching{
      "-Djdk.attach.allowAttachSelf", "-Djar=" + jar(), "-cp", classes(), "Main", "attach", "transformers"};
  EXPECT_THAT(run_demi(attaching).out,
              testing::StartsWith("Agent JAR not found or no Agent-Class attribute\nagentmain late\n<ONCE,bbbb>\n"));
  EXPECT_THAT(run_demi(Words{"-XX:-EnableDynamicAgentLoading"} + attaching).err, HasSubstr("is not enabled"));

  Outcome absent = run_demi({"-javaagent:absent.jar", "-cp", classes(), "Main"});
  EXPECT_EQ(absent.status, 1);
  EXPECT_THAT(absent.err, AllOf(HasSubstr("absent.jar"), HasSubstr("Premain-Class")));
  Outcome failed = run_demi({"-javaagent:" + jar() + "=fail", "Main"});
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, HasSubstr("IllegalStateException: as asked"));
}

}  // namespace
}  // namespace demi::test
