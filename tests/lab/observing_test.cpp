// Observing a run changes none of the compiler's decisions, and none of its code.
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "runtime/code/code_memory.h"
#include "tests/support/java.h"
#include "tools/lab/views/decoder.h"
#include "tools/report/journal_schema.h"

namespace demi::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// It does what observing could disturb. In the end it saves the machine code of its own process, which so needs no
// flag to be seen.
constexpr const char* kSource = R"(
  public class Main {
    public static class Shape { public int area(int side) { return side * side; } }
    static class Dot extends Shape { public int area(int side) { return 0; } }
    static class Late extends Shape { public int area(int side) { return -side; } }
    public static class Plugin extends Shape {
      public int area(int side) { return side + 1; }  // plugin
    }
    static class Loader extends ClassLoader {
      Shape load(byte[] bytes) throws Exception {
        return (Shape) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
      }
    }

    // Only its first calls, which no profile sees, meet a dot or take the branch.
    static int measure(Shape shape, int side) { return side < 0 ? 1 : shape.area(side); }
    static int once(int value) { return value * 77; }
    static int often(int value) { return value + 2; }

    // The intrinsics and the chain guess, and late in the run they are wrong.
    static int text(int value, String name) {
      String text = new StringBuilder().append(name).append(value).toString();  // chain
      try {
        return Math.addExact(value, text.length());  // intrinsic
      } catch (ArithmeticException overflow) {
        return 0;
      }
    }

    // Whether the deepest of these are inlined depends on how large the graph has become.
    static int leaf(Shape[] list, int i) { return list[i % 2].area(i) + list[0].area(i + 1) + list[1].area(i % 7); }
    static int twig(Shape[] list, int i) { return leaf(list, i) + leaf(list, i + 1) + leaf(list, i + 2); }
    static int bough(Shape[] list, int i) { return twig(list, i) + twig(list, i + 1) + twig(list, i + 2); }
    static int tree(Shape[] list, int i) { return bough(list, i) + bough(list, i + 1) + bough(list, i + 2); }

    static int sum(int[] values, int[] more) {
      int sum = 0;
      for (int i = 0; i < values.length; i++) sum += values[i] * more[0];
      return sum;
    }

    static int plug(byte[] bytes) throws Exception {
      Shape plugin = new Loader().load(bytes);
      int total = 0;
      for (int i = 0; i < 300; i++) total += plugin.area(i);
      return total;
    }

    public static void main(String[] args) throws Exception {
      int total = once(3) + measure(new Dot(), 1) + measure(new Dot(), -1);
      Shape[] list = {new Shape(), new Dot()};
      for (int i = 0; i < 600; i++) {
        total += measure(i < 400 ? new Shape() : new Late(), i) + tree(list, i) + sum(new int[40], new int[1]);
        total += text(i < 500 ? i : Integer.MAX_VALUE, i < 550 ? "plain" : "\u0416");
        total += often(i);
      }
      total += plug(Main.class.getResourceAsStream("Main$Plugin.class").readAllBytes());
      System.gc();
      System.out.println(total);

      var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      var unsafe = (sun.misc.Unsafe) field.get(null);
      byte[] code = new byte[1 << 20];
      unsafe.copyMemory(null, Long.getLong("code"), code, sun.misc.Unsafe.ARRAY_BYTE_BASE_OFFSET, code.length);
      try (var file = new java.io.FileOutputStream("code")) { file.write(code); }
    }
  })";

const Words kFlags{"--jit-sync", "--jit-threshold=200", "--no-cache", "-Dcode=" + std::to_string(kMethodCode.begin)};
const std::string kLog = "--log=jit,dispatch,deopt,class";

// One run. The library's other threads race with it, so addresses, numbers and the library's own code may differ.
class Trace {
 public:
  explicit Trace(const Words& flags) {
    outcome = run({.words = Words{"sh", "-c", "echo $$ >pid; exec \"$@\"", "sh", built("demi"), "--perf-map"} + kFlags +
                            flags + Words{"-cp", compile_java(kSource), "Main"},
                   .directory = folder_.path()});
    std::string map = "/tmp/perf-" + host::split(file("pid"), '\n').at(0) + ".map";
    if (host::exists(map)) symbols_ = host::read_file(map);
    std::filesystem::remove(map);
  }

  std::string file(const std::string& name) const { return host::read_file(folder_ / name); }

  // The instructions of Main's compilations.
  Words code() const {
    std::string memory = file("code");
    Words lines;
    for (const std::string& symbol : host::split(symbols_, '\n')) {
      Words words = host::split(symbol, ' ');
      size_t address = std::stoul(words.at(0), nullptr, 16), size = std::stoul(words.at(1), nullptr, 16);
      // That of a cold method comes after the program has saved its memory.
      if (!words.at(2).starts_with("Main.") || words[2] == "Main.once") continue;
      lines.push_back(symbol.substr(symbol.find(' ')));
      std::vector<uint8_t> bytes(&memory.at(address - kMethodCode.begin),
                                 &memory.at(address - kMethodCode.begin + size));
      auto name_of = [&](uint64_t number) {
        return number - address < size ? std::to_string(number - address) : number > 0xffff ? "address" : "";
      };
      for (const lab::DecodedInstruction& instruction : lab::decode(bytes, address, name_of)) {
        if (instruction.text == "int3") break;
        lines.push_back(instruction.text);
      }
    }
    return lines;
  }

  // What the log says of Main's compilations, and of unloading, without times, numbers and sizes.
  Words decisions() const {
    Words lines = host::split(outcome.err, '\n'), kept;
    auto number_in = [](const std::string& line) {
      size_t mark = line.find(" #");
      return mark == std::string::npos ? "" : line.substr(mark, line.find_first_not_of("0123456789", mark + 2) - mark);
    };
    std::set<std::string> numbers;
    for (const std::string& line : lines) {
      if (line.find("] compiled Main") != std::string::npos && line.find("asked for") == std::string::npos)
        numbers.insert(number_in(line));
    }
    for (std::string line : lines) {
      std::string number = number_in(line);
      if (!numbers.contains(number) && line.find("class-unloaded [Main") == std::string::npos) continue;
      line.erase(line.find(number), number.size());
      if (line.ends_with(" ms")) line.erase(line.rfind(';'));
      kept.push_back(line.substr(line.find(' ')));
    }
    // Code that is invalidated together comes in no order.
    std::ranges::sort(kept);
    return kept;
  }

  Outcome outcome;

 private:
  host::TemporaryFolder folder_;
  std::string symbols_;
};

std::string at(const char* marker) { return "Main.java:" + std::to_string(line_of(kSource, marker)); }

const Words kAllObservers{"--report=report",         "--report-code=Main.measure",
                          "--report-code=Main.once", "--report-code=" + at("// plugin"),
                          "--print-ir=Main.sum",     "--sample",
                          "--journal=journal"};

TEST(Observing, ChangesNoCodeAndNoDecision) {
  Trace plain({}), logged({kLog}), observed(Words{kLog} + kAllObservers);
  ASSERT_EQ(observed.outcome.status, 0) << observed.outcome.err;
  EXPECT_THAT(plain.code(), Contains(HasSubstr("Main.tree (full)")));
  EXPECT_EQ(logged.code(), plain.code());
  EXPECT_EQ(observed.code(), plain.code());
  for (const char* word : {"deoptimized", "invalidated", "class-unloaded", "intrinsic", "the graph is full"})
    EXPECT_THAT(logged.decisions(), Contains(HasSubstr(word)));
  EXPECT_EQ(observed.decisions(), logged.decisions());

  // What is listed is the code that ran, even that of a class that has gone; and what did not run says so.
  std::map<std::string, bool> compiled_at_exit;
  for (const report::Code& code : report::parse_report(observed.file("report")).code)
    compiled_at_exit[code.klass + "." + code.method] = code.compiled_at_exit;
  EXPECT_THAT(compiled_at_exit,
              testing::IsSupersetOf({testing::Pair("Main.measure", false), testing::Pair("Main.once", true),
                                     testing::Pair("Main$Plugin.area", false)}));
  report::Journal journal = report::parse_journal(observed.file("journal"));
  EXPECT_THAT(journal.methods, Contains(AllOf(Field(&report::Place::klass, "Main$Plugin"),
                                              Field(&report::JournalMethod::bytecode, HasSubstr("iadd")))));
}

TEST(Observing, CountingChangesNoDecisionAndIsExact) {
  Trace logged({kLog}), counted({kLog, "--count-sites", "--report=report"});
  EXPECT_EQ(counted.decisions(), logged.decisions());
  std::map<std::string, std::vector<uint64_t>> calls;
  for (const report::Site& site : report::parse_report(counted.file("report")).sites)
    calls[site.file + ":" + std::to_string(site.line)].push_back(site.calls);
  for (const char* marker : {"// chain", "// intrinsic"})
    EXPECT_THAT(calls[at(marker)], AllOf(Not(IsEmpty()), Each(600))) << marker;
}

TEST(Journal, KeepsWithinItsLimitButForWhatIsNamed) {
  Trace limited({"--report=report", "--journal=journal", "--journal-limit=100k", "--journal-keep=Main.often"});
  std::map<uint32_t, report::Decision> compiled;
  for (const report::Decision& event : report::parse_report(limited.file("report")).events) {
    if (event.kind == "compiled") compiled[event.compilation] = event;
  }
  size_t bytes = 0, kept = 0, without_graphs = 0;
  for (const auto& [number, graphs, code] : report::parse_journal(limited.file("journal")).compilations) {
    if (compiled[number].klass == "Main" && compiled[number].method == "often") {
      kept += !graphs.passes.empty() && !code.bytes.empty() ? 1 : 0;
      continue;
    }
    without_graphs += graphs.passes.empty() ? 1 : 0;
    bytes += code.bytes.size();
    for (const report::JournalPass& pass : graphs.passes) bytes += pass.changes.size();
  }
  EXPECT_GE(kept, 2);
  EXPECT_GT(without_graphs, 0);
  EXPECT_THAT(bytes, AllOf(testing::Gt(0), testing::Le(100 << 10)));
}

TEST(PrintIr, SaysWhyThereIsNoGraph) {
  const std::string source = R"(
    public class Main {
      static class Inner { static int hot(int value) { return value + 1; } }
      static void cold() {}
      public static void main(String[] args) { cold(); for (int i = 0; i < 100; i++) Inner.hot(i); }
    })";
  auto print = [&](const std::string& name, const Words& flags = {}) {
    return run_main(source, Words{"--jit-sync", "--jit-threshold=50", "--print-ir=" + name} + flags);
  };
  EXPECT_THAT(print("Inner.hot").err,
              AllOf(HasSubstr("== Main$Inner.hot (quick) after parsing"), Not(HasSubstr("no graph"))));
  EXPECT_THAT(print("Main.cold").err, HasSubstr("--print-ir: Main.cold has no graph: it was not compiled"));
  EXPECT_THAT(print("Inner.hot", {"-Xint"}).err, HasSubstr("the compiler is off"));
  Outcome misspelt = print("Main.clod");
  EXPECT_EQ(misspelt.status, 1);
  EXPECT_THAT(misspelt.err, HasSubstr("--print-ir: no class that was loaded has code at Main.clod"));
}

}  // namespace
}  // namespace demi::test
