// The classes that are saved for a program change nothing but the time, whatever happens between its runs.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <random>

#include "tests/support/java.h"

namespace demi::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

// Each argument makes it use another part of the library.
const char* const kProgram = R"(
import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.stream.*;

public class Main {
  static { System.out.println("initialized " + Part.name()); }

  public static void main(String[] args) throws Exception {
    System.out.println(System.getProperty("word") + " " + System.getenv("WORD") + " " + Locale.getDefault());
    for (String arg : args) System.out.println(use(arg));
  }

  static Object use(String arg) throws Exception {
    switch (arg) {
      case "streams":
        return IntStream.range(0, 3000).boxed().collect(Collectors.groupingBy(i -> i % 3, Collectors.counting()));
      case "format": return String.format("%,.2f %s", 1234.5, java.time.LocalDate.of(2020, 2, 28).plusDays(1));
      case "collect":
        var weak = new java.lang.ref.WeakReference<>(new Object());
        System.gc();
        return weak.get() + " " + (Boolean.toString(true) == "true");
      case "fail":
        try { return Integer.parseInt("x"); } catch (NumberFormatException e) { return e + " " + e.getStackTrace()[0]; }
      case "packages":
        boolean before = hasPackage("java.util.concurrent.atomic") && !hasPackage("java.time.zone");
        Class.forName("java.time.zone.ZoneRulesException", false, null);
        return before + " " + hasPackage("java.time.zone");
      case "substitute":
        byte[] file = Object.class.getResourceAsStream("/java/util/OptionalLong.class").readAllBytes();
        String changed = new String(file, "ISO-8859-1").replace("OptionalLong.empty", "new Optional.other");
        MethodHandles.privateLookupIn(List.class, MethodHandles.lookup()).defineClass(changed.getBytes("ISO-8859-1"));
        return LongStream.empty().max();
      default: return arg;
    }
  }

  static boolean hasPackage(String name) {
    return Arrays.stream(Package.getPackages()).anyMatch(one -> one.getName().equals(name));
  }
}
class Part { static String name() { return "variant-0"; } })";

// Writes in place, and puts the time back.
void overwrite(const std::string& file, size_t offset, std::string_view bytes) {
  fs::file_time_type time = fs::last_write_time(file);
  std::fstream(file, std::ios::in | std::ios::out).seekp(static_cast<std::streamoff>(offset)) << bytes;
  fs::last_write_time(file, time);
}

class SavedClasses : public testing::Test {
 protected:
  // A list is far smaller, and so is the entry of the modules.
  static constexpr size_t kLeastRecords = 1 << 20;

  Outcome demi(const Words& arguments, const Words& environment = {}, const Words& prefix = {}) {
    Words defaults{"XDG_CACHE_HOME=" + cache.path(), "CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "WORD"};
    return run({prefix + Words{built("demi")} + arguments, "", defaults + environment, folder.path()});
  }
  Words command(const Words& arguments = {}) { return Words{"-cp", compile_java(kProgram), "Main"} + arguments; }
  // The runs save the modules, a list, and the classes. Returns the file of the last.
  std::string fill(const Words& arguments, const Words& environment = {}) {
    for (int i = 0; i < 3; ++i) EXPECT_EQ(demi(arguments, environment).status, 0);
    EXPECT_THAT(saved(), SizeIs(1));
    return saved().at(0);
  }
  Words entries() {
    Words paths;
    for (const std::string& name : host::files_under(cache.path())) paths.push_back(cache / name);
    return paths;
  }
  Words saved() {
    Words paths = entries();
    std::erase_if(paths, [](const std::string& path) { return fs::file_size(path) < kLeastRecords; });
    return paths;
  }
  // A hit makes an old entry recent, and leaves it as it is.
  bool is_used(const std::string& file, const Words& arguments, const Words& environment = {}) {
    auto old = fs::file_time_type::clock::now() - std::chrono::hours(1);
    fs::last_write_time(file, old);
    size_t size = fs::file_size(file);
    EXPECT_EQ(demi(arguments, environment).status, 0);
    return fs::file_size(file) == size && fs::last_write_time(file) > old;
  }

  host::TemporaryFolder folder, cache;
};

TEST_F(SavedClasses, AgreeWithNoCacheWhateverChanges) {
  fs::copy(compile_java(kProgram), folder / "classes");
  ASSERT_EQ(run({{jdk_tool("jar"), "-J-XX:TieredStopAtLevel=1", "cf0", "app.jar", "-C", "classes", "Main.class", "-C",
                  "classes", "Part.class"},
                 "",
                 {},
                 folder.path()})
                .status,
            0);
  const Words kFlags{"-Xint",
                     "--jit-threshold=50",
                     "-esa",
                     "--finalization=disabled",
                     "-Duser.language=de",
                     "-Xmx16m",
                     "--dispatch=global",
                     "--add-opens=java.base/java.lang=ALL-UNNAMED",
                     "--limit-modules=java.base"};
  const Words kUses{"streams", "format", "collect", "fail"};
  std::mt19937 random(7);
  auto pick = [&](const Words& words) { return words[random() % words.size()]; };
  for (const auto& [path, holder] :
       {std::pair{"classes", folder / "classes/Part.class"}, {"app.jar", folder / "app.jar"}}) {
    fs::remove_all(cache / "demi");
    fill(Words{"-cp", path, "Main"} + kUses);
    for (int step = 0; step < 8; ++step) {
      std::string digit = std::to_string(random() % 10);
      overwrite(holder, host::read_file(holder).find("variant-"), "variant-" + digit);
      if (step == 6) {
        std::string victim = pick(entries());
        overwrite(victim, random() % fs::file_size(victim), "?!");
      }
      Words arguments{pick(kFlags), "-Dword=" + digit, "-cp", path, "Main", pick(kUses), pick(kUses)};
      SCOPED_TRACE(testing::PrintToString(arguments));
      Outcome expected = demi(Words{"--no-cache"} + arguments, {"WORD=" + digit});
      Outcome outcome = demi(arguments, {"WORD=" + digit});
      EXPECT_THAT(expected.out, HasSubstr(std::string("initialized variant-") + digit[0] + '\n' + digit[0]));
      EXPECT_EQ(outcome.out + outcome.err, expected.out + expected.err);
      EXPECT_EQ(outcome.status, 0);
    }
  }
}

// So they hold no address in the process that made them, and nothing that it was given.
TEST_F(SavedClasses, AreTheSameBytesWhoeverMakesThem) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "this build may copy the padding of records from the stack";
#endif
  demi(command({"streams"}));
  demi(command({"streams"}));
  fs::copy(cache / "demi", folder / "listed");
  demi(Words{"-Dword=one"} + command({"one"}), {"WORD=first"});
  ASSERT_THAT(saved(), SizeIs(1));
  std::string first = host::read_file(saved()[0]);
  fs::remove_all(cache / "demi");
  fs::rename(folder / "listed", cache / "demi");
  demi(Words{"-Dword=another"} + command({"another"}), {"WORD=second", "LC_ALL=C"});
  ASSERT_THAT(saved(), SizeIs(1));
  EXPECT_TRUE(host::read_file(saved()[0]) == first);
}

TEST_F(SavedClasses, DoNotCountAsLoadedUntilTheyAreUsed) {
  fill(command({"packages"}));
  EXPECT_THAT(demi(command({"packages"})).out, HasSubstr("true true\n"));
}

TEST_F(SavedClasses, LeaveRoomForAClassThatTheProgramDefinesInTheirPlace) {
  Words arguments = Words{"--add-opens=java.base/java.util=ALL-UNNAMED"} + command({"substitute"});
  for (int i = 0; i < 3; ++i) EXPECT_THAT(demi(arguments).out, HasSubstr("Optional.other\n"));
}

TEST_F(SavedClasses, GrowWithTheProgram) {
  std::string file = fill(command());
  size_t size = fs::file_size(file);
  EXPECT_TRUE(is_used(file, command()));
  for (int i = 0; i < 2; ++i) demi(command({"streams", "format"}));
  EXPECT_GT(fs::file_size(file), size);
  EXPECT_TRUE(is_used(file, command()));
  EXPECT_TRUE(is_used(file, command({"streams", "format"})));
}

TEST_F(SavedClasses, AreReplacedIfDamagedOrOpenToOthers) {
  std::string file = fill(command());
  std::string expected = demi(command()).out;
  std::string whole = host::read_file(file);
  auto expect_replaced = [&] {
    EXPECT_EQ(demi(command()).out, expected);
    EXPECT_THAT(saved(), IsEmpty());
    host::write_file(file, whole);
    fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  };
  for (size_t offset : {size_t{7}, size_t{100}, whole.size() / 2, whole.size() - 1}) {
    overwrite(file, offset, std::string(1, static_cast<char>(whole[offset] ^ 0x80)));
    expect_replaced();
  }
  fs::resize_file(file, whole.size() - 1);
  expect_replaced();
  fs::permissions(file, fs::perms::others_write, fs::perm_options::add);
  expect_replaced();
  if (geteuid() == 0 && chown(file.c_str(), 1, 1) == 0) expect_replaced();
  EXPECT_TRUE(is_used(file, command()));
}

TEST_F(SavedClasses, SurviveRacingWritersAndAFileThatCannotGrow) {
  std::string expected = demi(command()).out;
  demi(command());
  EXPECT_EQ(demi(command(), {}, {"sh", "-c", R"(ulimit -f 100; exec "$0" "$@")"}).out, expected);
  EXPECT_THAT(saved(), IsEmpty());
  std::vector<std::future<Outcome>> racers(20);
  Words arguments = command();
  for (auto& racer : racers) racer = std::async(std::launch::async, [&] { return demi(arguments); });
  for (auto& racer : racers) EXPECT_EQ(racer.get().out, expected);
  EXPECT_THAT(saved(), SizeIs(1));
  EXPECT_THAT(entries(), Each(Not(ContainsRegex("[.][^/]*$")))) << "a draft is left";
}

TEST_F(SavedClasses, ServeACopyOfTheJdkButNotAChangedOne) {
  fs::path home = folder / "jdk";
  fs::create_directories(home / "lib");
  for (const char* part : {"", "lib"}) {
    for (const fs::path& file : fs::directory_iterator(fs::canonical(jdk_home()) / part)) {
      if (fs::path link = home / part / file.filename(); !fs::exists(link)) fs::create_symlink(file, link);
    }
  }
  std::string image = home / "lib/modules";
  Words arguments = Words{"--jdk", home} + command({"fail"});
  std::string file = fill(arguments);
  fs::remove(image);
  fs::copy_file(jdk_home() + "/lib/modules", image);
  fs::permissions(image, fs::perms::owner_write, fs::perm_options::add);
  EXPECT_TRUE(is_used(file, arguments));

  std::string bytes = host::read_file(image);
  const std::string kMessage = "For input string: \"";
  for (size_t at = 0; (at = bytes.find(kMessage, at)) != std::string::npos; ++at) overwrite(image, at, "Bad");
  EXPECT_THAT(demi(arguments).out, HasSubstr("Bad input string: \"x\""));
}

TEST_F(SavedClasses, AreLeftOutOfExperimentsAndCanBeCleared) {
  std::string file = fill(command());
  for (const char* flag : {"--jit-sync", "--report=report.json", "-verbose:class", "--no-cache"}) {
    EXPECT_FALSE(is_used(file, Words{flag} + command())) << flag;
  }
  host::write_file(cache / "demi/notes", "");
  Outcome cleared = demi({"--clear-cache"});
  EXPECT_EQ(cleared.status, 0);
  EXPECT_EQ(cleared.out + cleared.err, "");
  EXPECT_THAT(entries(), testing::ElementsAre(cache / "demi/notes"));
}

}  // namespace
}  // namespace demi::test
