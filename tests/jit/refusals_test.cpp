// The compiler takes what any language's compiler writes. A compile of a method that has never run would stop at its
// first unresolved instruction, so this asks the parts that look at whole methods: the obstacles, and the flow map.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <sstream>

#include "jit/frontend/compilation.h"
#include "jit/frontend/flow_map.h"
#include "tests/support/vm.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/bytecode/instruction.h"
#include "vm/bytecode/subroutines.h"
#include "vm/classfile/parser.h"
#include "vm/profile/profile.h"

namespace demi::jit::test {
namespace {

// HotSpot's HugeMethodLimit.
constexpr size_t kMostBytesForHotSpot = 8000;

// Writes each class file of a jar, or of the JDK, after its length.
constexpr const char* kLister = R"(
import java.io.*;
import java.nio.file.*;
public class Main {
    public static void main(String[] args) throws Exception {
        Path root = args[0].isEmpty() ? Path.of(java.net.URI.create("jrt:/")) : FileSystems.newFileSystem(Path.of(args[0])).getPath("/");
        try (var out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16))) {
            for (Path file : Files.walk(root).toList()) {
                if (!file.toString().endsWith(".class") || file.endsWith("module-info.class")) continue;
                byte[] bytes = Files.readAllBytes(file);
                out.writeInt(bytes.length);
                out.write(bytes);
            }
        }
    }
})";

// Whether every edge that goes back leads to a block through which every path to that edge has come.
bool is_reducible(const FlowMap& map) {
  std::vector<int> dominators(map.blocks().size(), -1);
  for (int from = 0; from < std::ssize(dominators); ++from) {
    for (int to : map.blocks()[from].successors) {
      int common = from;
      for (int other = to <= from || dominators[to] < 0 ? std::min(to, from) : dominators[to]; common != other;) {
        int& later = common > other ? common : other;
        later = dominators[later];
      }
      if (to <= from && common != to) return false;
      if (to > from) dominators[to] = common;
    }
  }
  return true;
}

class Census {
 public:
  explicit Census(const std::string& jar) {
    demi::test::booted_vm();
    auto listed = demi::test::run({{demi::test::jdk_tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp",
                                    demi::test::compile_java(kLister), "Main", jar}});
    EXPECT_EQ(listed.err, "");
    const auto* next = reinterpret_cast<const uint8_t*>(listed.out.data());
    for (const uint8_t* end = next + listed.out.size(); next < end; next += 4 + read_u4(next)) visit_class(next + 4);
  }

  size_t methods = 0;
  size_t with_side_entries = 0;
  std::vector<std::string> refusals;

 private:
  void visit_class(const uint8_t* bytes) {
    ClassFile file = parse_class_file(bytes, false, Arena::permanent());
    Class& klass = *Arena::permanent().make<Class>();
    klass.name = file.name();
    klass.pool = file.pool;
    for (Method& method : file.methods) {
      method.holder = &klass;
      if (method.bytecode.empty() || method.bytecode.size() > kMostBytesForHotSpot) continue;
      ++methods;
      if (file.major_version < kFirstVersionWithoutSubroutines) inline_subroutines(method);
      if (std::string obstacle = obstacle_to_compiling(method); !obstacle.empty()) {
        refusals.push_back(method.java_name() + ": " + obstacle);
      } else {
        visit_loops(method);
      }
      delete method.analysis.exchange(nullptr);
    }
  }

  // From each place that code is entered at, before anything has thrown and after everything has.
  void visit_loops(Method& method) {
    const FrameAnalysis& analysis = FrameAnalysis::of(method);
    std::set<int> entries;
    for (const Instruction& instruction : Instructions(method.bytecode)) {
      for_each_target(method.bytecode, instruction, [&](int target) {
        if (target <= instruction.bci && analysis.is_reachable(instruction.bci)) entries.insert(target);
      });
    }
    if (entries.empty() && method.handler_count() == 0) return;
    entries.insert(0);
    for (int entry : entries) check(method, entry);
    if (method.handler_count() == 0) return;
    for (int bci : analysis.block_starts()) MethodProfile::of(method).mark(bci, MethodProfile::kThrew);
    for (int entry : entries) check(method, entry);
  }

  void check(Method& method, int entry) {
    FlowMap map(method, entry);
    if (!is_reducible(map)) refusals.push_back(method.java_name() + ": a loop has two entries");
    std::set<int> starts;
    auto is_copy = [&](const FlowMap::Block& block) { return !starts.insert(block.start).second; };
    if (entry == 0 && std::ranges::any_of(map.blocks(), is_copy)) ++with_side_entries;
  }
};

void expect_no_refusals(const Census& census, size_t least_methods) {
  EXPECT_GE(census.methods, least_methods);
  EXPECT_THAT(census.refusals, testing::IsEmpty());
}

// The sanitizers would make it take minutes.
#ifndef __SANITIZE_ADDRESS__
TEST(Refusals, NoneInTheJdk) { expect_no_refusals(Census(""), 100000); }
#endif

TEST(Refusals, NoneInScala) { expect_no_refusals(Census("/usr/share/java/scala-library.jar"), 20000); }
TEST(Refusals, NoneInClojure) { expect_no_refusals(Census("/usr/share/java/clojure.jar"), 10000); }
TEST(Refusals, NoneInGroovy) { expect_no_refusals(Census("/usr/share/java/groovy-all.jar"), 20000); }

TEST(Refusals, NoneInKotlin) {
  Census census("/usr/share/java/kotlin-stdlib.jar");
  // A pattern for the inliner, which calls outside its handler with the monitor held. HotSpot finds a mismatch too.
  std::erase_if(census.refusals, [](const std::string& each) {
    return each.starts_with("kotlin.StandardKt__SynchronizedKt.synchronized:");
  });
  expect_no_refusals(census, 5000);
  EXPECT_GT(census.with_side_entries, 0U);
  expect_no_refusals(Census("/usr/share/java/kotlin-frontend.jar"), 10000);
}

// The library's windowed() yields from inside its loops.
TEST(Refusals, AKotlinCoroutineReachesTheFullTier) {
  const char* source = R"(
import java.util.*;
import java.util.stream.*;
public class Main {
    public static void main(String[] args) throws Exception {
        Iterator<?> windows = (Iterator<?>) Class.forName("kotlin.collections.SlidingWindowKt")
            .getMethod("windowedIterator", Iterator.class, int.class, int.class, boolean.class, boolean.class)
            .invoke(null, IntStream.range(0, 30000).iterator(), 3, 2, true, false);
        long sum = 0;
        while (windows.hasNext()) for (Object each : (List<?>) windows.next()) sum += (Integer) each;
        System.out.println(sum);
    }
})";
  auto outcome =
      demi::test::run_demi({"--jit-sync", "--log=jit", "-cp",
                            demi::test::compile_java(source) + ":/usr/share/java/kotlin-stdlib.jar", "Main"});
  // All the numbers, and the even ones again.
  EXPECT_EQ(outcome.out, std::to_string(30000 * 29999 / 2 + 15000 * 14999) + "\n");
  EXPECT_THAT(outcome.err, testing::ContainsRegex("compiled[^\n]*windowedIterator\\$1.invokeSuspend[^\n]*full"));
  EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("refused")));
}

// The sizes of the full tier's codes for a method of Main, once the program has printed what it does when interpreted.
std::vector<int> full_sizes(const std::string& source, const std::string& method) {
  auto outcome = demi::test::run_main(source, {"--jit-sync", "--jit-threshold=400", "--log=jit"});
  EXPECT_EQ(outcome.out, demi::test::run_main(source, {"-Xint"}).out);
  std::vector<int> sizes;
  std::istringstream log(outcome.err);
  for (std::string line; std::getline(log, line);) {
    if (line.find("compiled Main." + method + " ") != std::string::npos && line.find(": full:") != std::string::npos)
      sizes.push_back(std::stoi(line.substr(line.rfind(';') + 1)));
  }
  return sizes;
}

TEST(Refusals, ALoopBehindAHandlerThatHasNoProfileIsCompiled) {
  const char* source = R"(
public class Main {
    public static void main(String[] args) {
        try {
            throw new Error(args[0]);
        } catch (RuntimeException e) {
            long sum = 0;
            for (int i = 0; i < 100; i++) for (int j = 0; j < 1000; j++) sum += i ^ j;
            System.out.println(sum);
        }
    }
})";
  EXPECT_THAT(full_sizes(source, "main"), testing::Not(testing::IsEmpty()));
}

TEST(Refusals, TheCodeOfASwitchDoesNotGrowWithItsVariables) {
  constexpr int kCases = 300;
  constexpr int kVariables = 120;
  auto variable = [](int number) { return "v" + std::to_string(number % kVariables); };
  std::string declarations;
  std::string cases;
  std::string sum = "0";
  for (int i = 0; i < kVariables; ++i) {
    declarations += "int " + variable(i) + " = seed++;";
    sum += " ^ " + variable(i);
  }
  for (int i = 0; i < kCases; ++i)
    cases +=
        "case " + std::to_string(i) + " -> " + variable(i) + (i % 9 == 0 ? " = " : " += ") + variable(7 * i + 1) + ";";
  std::string source = "public class Main { static int run(int seed) {" + declarations +
                       "for (int i = 0; i < 30000; i++) switch (i * 7 % " + std::to_string(kCases) + ") {" + cases +
                       "} return " + sum +
                       "; } public static void main(String[] args) { System.out.println(run(1) + run(2)); } }";
  EXPECT_THAT(full_sizes(source, "run"),
              testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(testing::Lt(200 * kCases))));
}

}  // namespace
}  // namespace demi::jit::test
