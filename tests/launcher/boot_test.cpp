// What is saved of the boot holds nothing of the run that saved it.
#include <gtest/gtest.h>

#include <set>

#include "tests/support/java.h"

namespace demi::test {
namespace {

const char* const kProgram = R"(
import java.io.File;
import java.nio.charset.Charset;
import java.util.*;

public class Main {
  public static void main(String[] args) {
    int hash = new Object().hashCode();
    switch (args[0]) {
      case "hash" -> System.out.print(hash);
      case "order" -> System.out.print(Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16));
      default -> {
        Object[] facts = {System.getProperty("word"), System.getenv("WORD"), Locale.getDefault(),
            Charset.defaultCharset(), "\u00e9", new File("").getAbsoluteFile().getName(),
            Runtime.getRuntime().availableProcessors(), Integer.valueOf(500) == Integer.valueOf(500)};
        System.out.print(Arrays.toString(facts));
      }
    }
  }
})";

class Boot : public testing::TestWithParam<int> {
 protected:
  std::string demi(const Words& flags, const std::string& task, const Words& environment = {},
                   const std::string& place = "here") {
    host::make_folders(folder / place);
    Words defaults{"XDG_CACHE_HOME=" + cache.path(), "JAVA_HOME=" + jdk_home(GetParam()), "JAVA_TOOL_OPTIONS", "WORD"};
    Words words = Words{built("demi")} + flags + Words{"-cp", compile_java(kProgram), "Main", task};
    Outcome outcome = run({words, "", defaults + environment, folder / place});
    return outcome.out + outcome.err;
  }

  static constexpr int kRunsToFill = 4;
  host::TemporaryFolder folder, cache;
};

TEST_P(Boot, TakesItsFactsFromEachRunAndStoresNone) {
  Words flags{"-Dword=secret-property", "-Duser.language=de", "-Duser.country=AT", "-XX:ActiveProcessorCount=3",
              "-Djava.lang.Integer.IntegerCache.high=1000"};
  for (int i = 0; i < kRunsToFill; ++i) {
    EXPECT_EQ(demi(flags, "facts", {"WORD=secret-variable"}, "secret-folder"),
              "[secret-property, secret-variable, de_AT, UTF-8, é, secret-folder, 3, true]");
  }
  EXPECT_EQ(demi({"-Duser.language=fr", "-Duser.country=CA", "-XX:ActiveProcessorCount=5", "-Dfile.encoding=US-ASCII"},
                 "facts", {"LC_ALL=C"}),
            "[null, null, fr_CA, US-ASCII, ?, here, 5, false]");
  std::string stored;
  for (const std::string& name : host::files_under(cache.path())) stored += host::read_file(cache / name);
  EXPECT_NE(stored.find("java.logging"), std::string::npos);
  EXPECT_EQ(stored.find("secret-"), std::string::npos);
}

// There are 32 orders, so ten runs hardly ever agree by chance.
TEST_P(Boot, LeavesTheOrderOfSetsToEachRun) {
  for (int i = 0; i < kRunsToFill; ++i) demi({}, "order");
  std::set<std::string> orders;
  for (int i = 0; i < 10 && orders.size() < 2; ++i) orders.insert(demi({}, "order"));
  EXPECT_EQ(orders.size(), 2) << *orders.begin();
}

TEST_P(Boot, GivesTheSameIdentityHashesWithAndWithoutTheCache) {
  std::string expected = demi({"--no-cache"}, "hash");
  for (int i = 0; i < kRunsToFill; ++i) EXPECT_EQ(demi({}, "hash"), expected);
}

INSTANTIATE_TEST_SUITE_P(Releases, Boot, testing::Values(17, 21, 25));

}  // namespace
}  // namespace demi::test
