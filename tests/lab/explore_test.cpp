// demi-lab explore: what it records, what it leaves out, and its page in a browser.
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "tests/support/browser.h"
#include "tests/support/java.h"
#include "tools/lab/explorer/budget.h"
#include "tools/lab/explorer/explorer_page.h"

namespace demi::lab {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

// `sum` is compiled for squares, meets a circle, and is compiled again. A flag keeps it out of the code of `main`.
constexpr const char* kShapes = R"(public class Main {
  interface Shape { int area(); }
  record Square(int side) implements Shape {
    public int area() {
      return side * side;  // square
    }
  }
  record Circle(int radius) implements Shape {
    public int area() { return 3 * radius; }
  }
  static int sum(Shape shape, int seed) {
    int mixed = seed ^ 0x5555;  // mix
    return mixed + shape.area();  // call
  }
  static int sum(int unrelated) { return unrelated; }
  static String hostile() {
    // </script><script>document.title = 'broken'</script><img src=x onerror="document.title = 'broken'"> <!--
    return "</script><img src=x>\n\"&amp;";
  }
  public static void main(String[] args) throws Exception {
    System.gc();
    for (int i = 0; i < 300; i++) sum(new Square(i), i);
    hostile();
    for (int i = 0; i < 300; i++) sum(i % 2 == 0 ? new Square(i) : new Circle(i), sum(i));
  }
})";

std::string line_of(const char* marker) { return std::to_string(test::line_of(kShapes, marker)); }

class Explore : public testing::Test {
 protected:
  host::Outcome explore(const Words& options) {
    host::write_file(folder_ / "Main.java", kShapes);
    return test::run({.words = Words{test::built("demi-lab"), "explore", "--source-path", folder_.path()} + options +
                               Words{"--", "--jit-sync", "--jit-threshold=200", "--inline-quick-bytes=0", "-cp",
                                     test::compile_java(kShapes), "Main", "<b>argument</script>"},
                      .directory = folder_.path()});
  }

  Exploration result_of(const Words& options) {
    host::Outcome outcome = explore(Words{"--format=json"} + options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return std::get<Exploration>(parse_result(outcome.out).body);
  }

  host::TemporaryFolder folder_;
};

// The text of each row of a view that the selector picks.
Words rows(test::Browser& page, const std::string& view, const std::string& selector = "") {
  return host::split(page.evaluate("Array.from(document.querySelectorAll('#" + view + " .row" + selector +
                                   "'), row => Array.from(row.childNodes, piece => piece.className == 'share' ? '' : "
                                   "piece.className == 'number' ? piece.textContent + ' ' : piece.textContent)"
                                   ".join('')).join('\\n')"),
                     '\n');
}
Words marked(test::Browser& page, const std::string& view) { return rows(page, view, ".marked"); }
std::string text_of(test::Browser& page, const std::string& selector) {
  return page.evaluate("document.querySelector('" + selector + "').textContent");
}

void click_row(test::Browser& page, const std::string& view, const std::string& text) {
  std::string row = "Array.from(document.querySelectorAll('#" + view +
                    " .row')).find(row => row.textContent.includes('" + text + "'))";
  page.evaluate(row + ".scrollIntoView({block: 'nearest'})");
  page.click("(box => [box.x + 60, box.y + 8])(" + row + ".getBoundingClientRect())");
}

void open_method(test::Browser& page, const std::string& words) {
  page.press("/");
  page.type(words);
  page.press("Enter");
}

void expect_search(test::Browser& page) {
  open_method(page, "MAIN.sum");
  EXPECT_THAT(rows(page, "methods"), testing::UnorderedElementsAre("Main.sum(Main$Shape, int)", "Main.sum(int)"));
  open_method(page, "no such thing");
  EXPECT_EQ(text_of(page, "#methods p"), "No method that ran has such a name.");
  open_method(page, "shape sum");
  EXPECT_EQ(text_of(page, "#name"), "Main.sum(Main$Shape, int)");
  EXPECT_THAT(rows(page, "bytecode"), Contains(testing::EndsWith(" invokeinterface Main$Shape.area()I")));
}

// It opens the code that the circle deoptimized, which has since been replaced.
void expect_timeline(test::Browser& page) {
  open_method(page, "Main.main");
  page.press("t");
  for (const char* key : {"ArrowDown", "ArrowDown", "ArrowDown"}) page.press(key);
  EXPECT_THAT(text_of(page, "#timeline p"), testing::ContainsRegex("collected .* — for .*KiB -> "));
  page.press("ArrowUp");
  page.press("End");
  std::string caption = text_of(page, "#timeline p"), before;
  for (; caption.find("deoptimized Main.sum") == std::string::npos && caption != before;
       caption = text_of(page, "#timeline p")) {
    before = caption;
    page.press("ArrowLeft");
  }
  EXPECT_THAT(caption, AllOf(HasSubstr("at Main.sum:" + line_of("// call")), HasSubstr("Circle")));
  page.press("Enter");
  EXPECT_EQ(text_of(page, "#name"), "Main.sum(Main$Shape, int)");
  EXPECT_THAT(text_of(page, "#story"), AllOf(HasSubstr("Deoptimized"), HasSubstr("Replaced by")));
  EXPECT_THAT(marked(page, "source"), ElementsAre(HasSubstr("// call")));
  EXPECT_THAT(marked(page, "tree"), Contains(HasSubstr("deoptimized: class [Main$Circle]")));
}

void expect_marks(test::Browser& page) {
  click_row(page, "source", "// mix");
  EXPECT_THAT(marked(page, "bytecode"), ElementsAre("0 iload_1", "1 sipush 21845", "4 ixor", "5 istore_2"));
  EXPECT_THAT(marked(page, "tree"), IsEmpty());
  EXPECT_THAT(marked(page, "ir"), AllOf(Contains(HasSubstr("Xor.I")), Not(Contains(HasSubstr("Mul.I")))));
  EXPECT_THAT(marked(page, "assembly"), AllOf(Contains(HasSubstr("0x5555")), Not(Contains(HasSubstr("imul")))));

  // The next line has the code of the method that is inlined there.
  page.press("ArrowDown");
  EXPECT_THAT(marked(page, "tree"), Contains(HasSubstr("✓ Main$Square.area  trivial")));
  EXPECT_THAT(marked(page, "ir"), AllOf(Contains(HasSubstr("Mul.I")), Not(Contains(HasSubstr("Xor.I")))));
  EXPECT_THAT(marked(page, "assembly"), Contains(HasSubstr("imul")));

  // An instruction leads back to its line in the inlined method, and to the call.
  click_row(page, "assembly", "imul");
  EXPECT_EQ(text_of(page, "#path"), "Main.sum:" + line_of("// call") + "›Main$Square.area:" + line_of("// square"));
  EXPECT_THAT(marked(page, "source"), ElementsAre(HasSubstr("// call")));
  EXPECT_THAT(marked(page, "inlined-source"), ElementsAre(HasSubstr("// square")));
  EXPECT_THAT(rows(page, "inlined-bytecode", ".exact"), ElementsAre(HasSubstr("imul")));
  EXPECT_THAT(marked(page, "tree"), ElementsAre(HasSubstr("Main$Square.area")));
  EXPECT_THAT(rows(page, "ir", ".exact"), ElementsAre(HasSubstr("Mul.I")));
  page.press("Escape");
  EXPECT_EQ(page.evaluate("document.querySelectorAll('main .marked').length"), "0");
}

// Each pass's difference, applied to the text before it, gives the text after it.
void expect_passes(test::Browser& page) {
  auto without_signs = [](Words lines) {
    for (std::string& line : lines) line.erase(0, line.find_first_of("b "));
    return std::multiset(lines.begin(), lines.end());
  };
  auto pass = [&] { return text_of(page, "#passes :checked"); };
  page.press("4");
  page.press("z");
  EXPECT_EQ(pass(), "parsing");
  Words passes{pass()};
  while (page.evaluate("document.getElementById('later-pass').disabled") == "false") {
    auto before = without_signs(rows(page, "ir", ":not(.removed)"));
    page.press("]");
    passes.push_back(pass());
    EXPECT_THAT(rows(page, "ir", ":is(.added, .removed, .moved)"), Not(IsEmpty())) << pass();
    EXPECT_EQ(without_signs(rows(page, "ir", ":not(.added)")), before) << pass();
  }
  EXPECT_THAT(passes, Contains("lower"));
  page.press("[");
  EXPECT_EQ(pass(), passes.at(passes.size() - 2));
  page.press("z");
}

void expect_text_stays_text(test::Browser& page) {
  open_method(page, "hostile");
  EXPECT_THAT(rows(page, "source"), Contains(HasSubstr("// </script><script>document.title = 'broken'</script><img")));
  EXPECT_THAT(rows(page, "bytecode"), Contains(R"(0 ldc "</script><img src=x>\n\"&amp;")"));
  EXPECT_THAT(text_of(page, "#command"), HasSubstr("<b>argument</script>"));
  EXPECT_EQ(page.evaluate("document.querySelectorAll('img, b').length + ' ' + document.scripts.length"), "0 2");
  EXPECT_THAT(page.evaluate("document.title"), StartsWith("Main.hostile"));
  EXPECT_EQ(text_of(page, "#assembly p"), "It was never compiled.");
}

// One browser serves all, since it takes seconds to start.
TEST_F(Explore, ThePageWorksInABrowser) {
  host::Outcome outcome = explore({"-o", "run.html"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  test::Browser page(folder_ / "run.html");
  expect_search(page);
  expect_timeline(page);
  expect_marks(page);
  expect_passes(page);
  expect_text_stays_text(page);
  EXPECT_EQ(page.evaluate("performance.getEntriesByType('resource').length"), "0");
  EXPECT_EQ(text_of(page, "#failure"), "");
}

TEST_F(Explore, ASavedResultGivesTheSamePage) {
  ASSERT_EQ(explore({"-o", "run.json", "--html", "first.html"}).status, 0);
  ASSERT_EQ(test::run({{test::built("demi-lab"), "report", folder_ / "run.json", "-o", folder_ / "again.html"}}).status,
            0);
  EXPECT_TRUE(host::read_file(folder_ / "first.html") == host::read_file(folder_ / "again.html"));
}

TEST_F(Explore, KeepsWhatIsNamedAndSaysWhatIsLeftOut) {
  Exploration run = result_of({"--size=0", "--keep=Main.sum"});
  int kept = 0;
  for (const ExploredCompilation& compilation : run.compilations) {
    const ExploredMethod& method = run.methods.at(compilation.method);
    bool is_named = method.klass == "Main" && method.method == "sum";
    kept += is_named ? 1 : 0;
    EXPECT_EQ(compilation.code != kLeftOut, is_named);
    EXPECT_EQ(compilation.graphs != kLeftOut, is_named);
  }
  EXPECT_GE(kept, 3);
  EXPECT_THAT(run.notes, AllOf(Contains(HasSubstr("lack their IR")), Contains(HasSubstr("--keep"))));
}

TEST_F(Explore, ANameWithoutAGraphIsNotMetWithSilence) {
  host::Outcome outcome = explore({"--keep=Main.hostile"});
  EXPECT_THAT(outcome.err, HasSubstr("Main.hostile has no graph"));
  EXPECT_THAT(outcome.err, HasSubstr("Open explore.html"));
  EXPECT_TRUE(host::exists(folder_ / "explore.html"));
  EXPECT_THAT(explore({"--keep=Main.absent"}).err, HasSubstr("no class that was loaded has code at Main.absent"));
}

// A run of two methods, of which the library's has samples in the second of its two instructions.
RunIndex recorded_run() {
  report::Report report;
  report::Journal journal;
  for (uint32_t number : {1, 2}) {
    report::Place place{number == 1 ? "Own" : "Hot", "run", "()V", "", 7, -1, number == 2};
    journal.methods.push_back({place, "0 7 return\n"});
    auto method = static_cast<int>(number - 1);
    journal.compilations.push_back({number,
                                    {{}, {{"parsing", "+-1 b0 x1:\n"}}},
                                    {0x1000, {0x31, 0xc0, 0xeb, 0xfc}, {-1, method, 0, 7}, {0, 0}, {}}});
    report::Decision& event = report.events.emplace_back();
    static_cast<report::Place&>(event) = place;
    event.kind = "compiled";
    event.choice = "full";
    event.compilation = number;
  }
  report.samples.frames.push_back({{"Hot", "run", "()V", "", 7, 0, true}, "full", false, 2, ""});
  report.samples.stacks.push_back({"main", "full", {0}, 40});
  report.samples.instructions.push_back({2, 3, 40});
  return index_run(report, journal);
}

TEST(ExploreBudget, HotCodeComesFirst) {
  Exploration whole = fill_page(recorded_run(), {}, SIZE_MAX, {});
  EXPECT_THAT(whole.notes, IsEmpty());
  const ExploredCompilation& hot = whole.compilations.at(1);
  size_t bytes = 0;
  for (int part : {hot.code, hot.graphs, whole.methods.at(hot.method).bytecode}) bytes += whole.parts.at(part).size();

  Exploration tight = fill_page(recorded_run(), {}, bytes, {});
  EXPECT_EQ(tight.compilations[0].code, kLeftOut);
  EXPECT_NE(tight.compilations[1].graphs, kLeftOut);
  EXPECT_THAT(tight.notes,
              Contains("Of 2 compilations, 1 lack their IR and 1 their assembly. They have 0 of the 40 samples."));
}

TEST_F(Explore, ThePageOpensAtTheHottestInstructionAndNamesWhatItLacks) {
  host::write_file(folder_ / "run.html", explorer_page({fill_page(recorded_run(), {}, 0, {"Hot.run"})}));
  test::Browser page(folder_ / "run.html");
  EXPECT_THAT(rows(page, "methods"), ElementsAre("Hot.run()", "Own.run()"));
  EXPECT_EQ(text_of(page, "#assembly-rows-0 .share"), "");
  EXPECT_EQ(text_of(page, "#assembly-rows-1"), "100%2jmp <+0>");
  EXPECT_EQ(text_of(page, "#bytecode-rows-0 .share"), "100%");
  click_row(page, "methods", "Own.run");
  EXPECT_THAT(text_of(page, "#ir p"), HasSubstr("--keep 'Own.run'"));
}

}  // namespace
}  // namespace demi::lab
