// What the report and the compiler's analyses say once classes have been unloaded.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/support/java.h"

namespace demi::test {
namespace {

constexpr const char* kPlugins = R"(
  public class Main {
    public static class Base { public int step(int value) { return value + 1; } }

    public static class Plugin extends Base {
      final Base inner = new Base();
      @Override public int step(int value) { return inner.step(value) + 1; }  // inside
    }

    static class Loader extends ClassLoader {
      Base load(byte[] bytes) throws Exception {
        return (Base) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
      }
    }

    static int drive(Base base) {
      int value = 0;
      for (int i = 0; i < 100; i++) value = base.step(value);  // shared
      return value;
    }

    static int driveAfterwards(Base base) { return base.step(0); }  // afterwards

    public static void main(String[] args) throws Exception {
      byte[] bytes = Main.class.getResourceAsStream("Main$Plugin.class").readAllBytes();
      int total = 0;
      for (int round = 0; round < 5; round++) {
        total += drive(new Loader().load(bytes));
        System.gc();
      }
      for (int i = 0; i < 100; i++) total += driveAfterwards(new Base());
      System.out.println(total + drive(new Loader().load(bytes)) + driveAfterwards(new Loader().load(bytes)));
    }
  })";

Observed observe(const Words& flags) {
  Observed observed = observe_main(kPlugins, Words{"--jit-sync", "--jit-threshold=20"} + flags);
  EXPECT_EQ(observed.out, "1302\n") << observed.err;
  return observed;
}

auto unloaded(const Observed& observed) {
  return std::ranges::count_if(observed.report.events, [](const report::Decision& event) {
    return event.kind == "class-unloaded" && event.classes == Words{"Main$Plugin"};
  });
}

TEST(Unloading, KeepsTheCountsOfSitesAndReceivers) {
  Observed observed = observe({"--count-sites"});
  EXPECT_EQ(unloaded(observed), 5);
  for (auto [marker, receiver, calls] :
       {std::tuple{"// shared", "Main$Plugin", 600U}, {"// inside", "Main$Base", 601U}}) {
    auto site = std::ranges::find_if(observed.report.sites, [line = line_of(kPlugins, marker)](const auto& each) {
      return each.file == "Main.java" && each.line == line;
    });
    ASSERT_NE(site, observed.report.sites.end());
    EXPECT_EQ(site->calls, calls);
    ASSERT_EQ(site->receivers.size(), 1U);
    EXPECT_EQ(site->receivers[0].klass, receiver);
    EXPECT_EQ(site->receivers[0].count, calls);
  }
}

TEST(Unloading, GoesOnForAClassWhoseCodeIsAskedFor) {
  Observed observed = observe({"--report-code=Main.java:" + std::to_string(line_of(kPlugins, "// inside"))});
  EXPECT_EQ(unloaded(observed), 5);
  EXPECT_FALSE(observed.report.code.empty());
}

TEST(Unloading, LetsHierarchyAnalysisBindACallAgain) {
  Observed observed = observe({"--dispatch=vtable", "--devirtualize=cha"});
  EXPECT_TRUE(std::ranges::any_of(observed.report.events, [](const report::Decision& event) {
    return event.kind == "dispatched" && event.line == line_of(kPlugins, "// afterwards") && event.choice == "direct";
  }));
}

TEST(Unloading, CanBeTurnedOff) { EXPECT_EQ(unloaded(observe({"-Xnoclassgc"})), 0); }

}  // namespace
}  // namespace demi::test
