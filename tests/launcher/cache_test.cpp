// Whatever happens to the cache costs only time. These tests treat every file in its folder alike.
#include <gtest/gtest.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <future>
#include <map>
#include <random>
#include <utility>

#include "tests/support/java.h"
#include "vm/startup/checksum.h"

namespace demi::test {
namespace {

namespace fs = std::filesystem;
using std::chrono::hours;

const char* const kProgram = R"(
import java.util.function.IntUnaryOperator;

public class Main {
  static final int SCALE = Integer.getInteger("scale");
  interface Shape { int area(int side); }
  static class Square implements Shape { public int area(int side) { return side * side * SCALE; } }

  public static void main(String[] args) {
    Shape[] shapes = {new Square(), side -> side + SCALE};
    IntUnaryOperator step = i -> shapes[i & 1].area(i);
    int sum = 0;
    for (int i = 0; i < 100_000; i++) sum = sum * 31 + step.applyAsInt(i);
    System.out.println("sum " + sum + " of " + shapes.length);
  }
})";

// With the second, code is compiled and saved however busy the machine is.
const Words kWays[] = {{"--jit-threshold=500"}, {"--jit-threshold=500", "--jit-sync", "--saved-code=on"}};
// Enough for every kind of entry to be written.
constexpr int kRunsToFill = 4;

class Cache : public testing::Test {
 protected:
  // By path.
  using Files = std::map<std::string, std::string>;

  void SetUp() override { fs::copy(compile_java(kProgram), folder / "classes"); }

  Outcome demi(const Words& flags, const Words& environment = {}, const Words& prefix = {}) const {
    Words defaults{"XDG_CACHE_HOME=" + home, "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"};
    return run({prefix + Words{built("demi"), "-Dscale=3", "-cp", "classes"} + flags + Words{"Main"}, "",
                defaults + environment, folder.path()});
  }
  static void expect_right(const Outcome& outcome) {
    EXPECT_EQ(outcome.out + outcome.err, "sum 123154000 of 2\n");
    EXPECT_EQ(outcome.status, 0);
  }
  void run_each_way(const Words& environment = {}, const Words& flags = {}) const {
    for (const Words& way : kWays) expect_right(demi(way + flags, environment));
  }
  Files fill() const {
    for (int i = 0; i < kRunsToFill; ++i) run_each_way();
    EXPECT_GE(paths().size(), 2U);
    return files();
  }
  static Words bad_disk(const std::string& setting) { return {setting, "LD_PRELOAD=" + built("tests/libbad_disk.so")}; }

  Words paths() const {
    Words found = host::exists(home) ? host::files_under(home) : Words();
    for (std::string& name : found) name.insert(0, home + "/");
    return found;
  }
  Files files() const {
    Files found;
    for (const std::string& path : paths()) found[path] = host::read_file(path);
    return found;
  }
  static void put(const std::string& path, const std::string& bytes) {
    host::write_file(path, bytes);
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  }
  static void set_age(const std::string& path, hours age) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - age);
  }
  // A hit makes an old entry recent. So would a write, which the environment must prevent.
  Words paths_made_recent(const Words& environment) const {
    for (const std::string& path : paths()) set_age(path, hours(9));
    run_each_way(environment);
    Words recent = paths();
    std::erase_if(recent, [](const std::string& path) {
      return fs::last_write_time(path) < fs::file_time_type::clock::now() - hours(1);
    });
    return recent;
  }
  Words paths_in_use() const { return paths_made_recent(bad_disk("DISK_FULL_AFTER=0")); }

  host::TemporaryFolder folder;
  std::string home = fs::canonical(folder.path()) / "cache";
  std::mt19937 random{1};
};

TEST_F(Cache, AnyEntryMayBeMissingCutShortOrDamaged) {
  Files whole = fill();
  for (const auto& [path, bytes] : whole) {
    SCOPED_TRACE(path);
    std::string flipped = bytes, scribbled = bytes;
    flipped[random() % bytes.size()] ^= static_cast<char>(1 << random() % 8);
    // What is used in spite of this cannot work.
    for (size_t at = bytes.size() / 8; at < bytes.size(); at += 1 + random() % 64) scribbled[at] ^= 0x55;
    const std::string& another = (path == whole.begin()->first ? *whole.rbegin() : *whole.begin()).second;
    for (const std::string& damaged : {bytes.substr(0, random() % bytes.size()), flipped, scribbled, another}) {
      for (const auto& [other_path, other_bytes] : whole) put(other_path, other_path == path ? damaged : other_bytes);
      run_each_way();
    }
    // What is made in its place must go with the entries that stayed.
    fs::remove(path);
    for (int i = 1; i < kRunsToFill; ++i) run_each_way();
  }
}

// These are about files and not memory, and the sanitizer would have to be the first library that is loaded.
#ifndef __SANITIZE_ADDRESS__
TEST_F(Cache, AFullDiskLeavesNoPartOfAnEntry) {
  run_each_way(bad_disk("DISK_FULL_AFTER=0"));
  run_each_way(bad_disk("DISK_FULL_AFTER=20"));
  EXPECT_EQ(paths(), Words());
  // The disk fills at each stage in turn.
  for (int i = 0; i < kRunsToFill; ++i) {
    run_each_way(bad_disk("DISK_FULL_AFTER=" + std::to_string(random() % 100'000)));
    run_each_way();
  }
  EXPECT_FALSE(paths_in_use().empty());
}

TEST_F(Cache, AKillAtAnyMomentLeavesItUsable) {
  EXPECT_EQ(demi({}, bad_disk("DISK_KILLS_AFTER=20")).signal, SIGKILL);
  for (int i = 0; i < kRunsToFill; ++i) {
    for (const Words& way : kWays) {
      // In the middle of a write, and then wherever it has got to.
      demi(way, bad_disk("DISK_KILLS_AFTER=" + std::to_string(random() % (64 << random() % 16))));
      demi(way, {}, {"timeout", "--signal=KILL", std::to_string(0.001 * static_cast<double>(1 + random() % 60))});
      expect_right(demi(way));
    }
  }
  EXPECT_FALSE(paths_in_use().empty());
  EXPECT_EQ(demi({"--clear-cache"}).status, 0);
  EXPECT_EQ(paths(), Words());
}

TEST_F(Cache, TwentyProcessesMayFillItAtOnce) {
  std::vector<std::future<void>> racers(20);
  for (size_t number = 0; number < racers.size(); ++number) {
    racers[number] = std::async(std::launch::async, [this, number] {
      for (int i = 0; i < 2; ++i) expect_right(demi(kWays[number % 2]));
    });
  }
  for (auto& racer : racers) racer.get();
  fill();
  EXPECT_FALSE(paths_in_use().empty());
}

// A run that began in between would find nothing, and go on to write its list over the saved classes.
TEST_F(Cache, AnEntryIsNeverAbsentWhileItIsReplaced) {
  // The modules, and then a list.
  for (int i = 0; i < 2; ++i) run_each_way();
  int watcher = inotify_init1(IN_NONBLOCK);
  ASSERT_GE(inotify_add_watch(watcher, (home + "/demi").c_str(), IN_DELETE), 0);
  Files before = files();
  Files after = fill();
  std::string deletions(1 << 16, '\0');
  deletions.resize(std::max<ssize_t>(read(watcher, deletions.data(), deletions.size()), 0));
  close(watcher);
  EXPECT_TRUE(std::ranges::any_of(before, [&](const auto& file) { return after.at(file.first) != file.second; }));
  for (const auto& [path, bytes] : before)
    EXPECT_EQ(deletions.find(fs::path(path).filename().string() + '\0'), std::string::npos) << path;
}

TEST_F(Cache, WhatAnotherUserCouldHaveWrittenIsNotUsed) {
  fill();
  ASSERT_FALSE(paths_in_use().empty());
  for (const Words& opened : {paths(), Words{home + "/demi"}}) {
    for (fs::perms permission : {fs::perms::group_write, fs::perms::others_write}) {
      for (const std::string& path : opened) fs::permissions(path, permission, fs::perm_options::add);
      EXPECT_EQ(paths_in_use(), Words()) << opened[0];
      for (const std::string& path : opened) fs::permissions(path, permission, fs::perm_options::remove);
    }
    // Only root can give a file away.
    if (geteuid() != 0 || chown(opened[0].c_str(), 1, 1) != 0) continue;
    for (const std::string& path : opened) ASSERT_EQ(chown(path.c_str(), 1, 1), 0);
    EXPECT_EQ(paths_in_use(), Words()) << opened[0];
    for (const std::string& path : opened) ASSERT_EQ(chown(path.c_str(), 0, 0), 0);
  }
}

TEST_F(Cache, ACopyServesElsewhereThoughItIsReadOnly) {
  fill();
  size_t used = paths_in_use().size();
  std::string copy = home + "-shipped";
  fs::copy(home, copy, fs::copy_options::recursive);
  fs::remove_all(std::exchange(home, copy));
  for (const std::string& path : paths() + Words{home + "/demi"})
    fs::permissions(path, fs::perms::owner_write, fs::perm_options::remove);
  Files shipped = files();
  Words read_only = bad_disk("DISK_HEEDS_MODES=1");
  EXPECT_EQ(paths_made_recent(read_only).size(), used);
  // The class path makes it another program, which has something to save.
  for (int i = 0; i < 2; ++i) run_each_way(read_only, {"-cp", "classes:more"});
  EXPECT_TRUE(files() == shipped);
  fs::permissions(home + "/demi", fs::perms::owner_all);
}

TEST_F(Cache, WhatWasUsedLongestAgoMakesRoom) {
  fill();
  // The oldest files of all, until they are used.
  Words used = paths_in_use();
  ASSERT_FALSE(used.empty());
  std::string older = used[0] + "-older", newer = used[0] + "-newer";
  for (const auto& [path, age] : {std::pair{older, hours(3)}, {newer, hours(2)}}) {
    put(path, "");
    fs::resize_file(path, 600 << 20);
    set_age(path, age);
  }
  for (int i = 0; i < kRunsToFill && host::exists(older); ++i) run_each_way({}, {"-cp", "classes:more"});
  EXPECT_FALSE(host::exists(older));
  for (const std::string& path : used + Words{newer}) EXPECT_TRUE(host::exists(path)) << path;
}

TEST_F(Cache, ItsLimitsCanBeChosen) {
  for (int i = 0; i < kRunsToFill; ++i) {
    run_each_way({}, {"--most-cache-entries=1", "--small-cache-entry=0"});
    EXPECT_EQ(paths().size(), 1U);
  }
  fs::remove_all(home);
  for (int i = 0; i < kRunsToFill; ++i) {
    run_each_way({}, {"--most-cache-bytes=1m", "--small-cache-entry=0"});
    size_t bytes = 0;
    for (const std::string& path : paths()) bytes += fs::file_size(path);
    EXPECT_LE(bytes, 1U << 20);
  }
}
#endif

TEST(SavedCode, IsOffInAWatchedRunUnlessAskedFor) {
  const char* source = "class Main { public static void main(String[] args) {} }";
  EXPECT_EQ(observe_main(source).report.saved_code, "off");
  EXPECT_EQ(observe_main(source, {"--saved-code=on", "--jit-sync"}).report.saved_code, "on");
  EXPECT_EQ(observe_main(source, {"--saved-code=on", "-Xint"}).report.saved_code, "off");
}

TEST(SavedCode, SomeFlagsRuleItOut) {
  auto is_on = [](const std::string& flag) {
    Outcome outcome = run_demi({"--print-launch", "--saved-code=on", flag});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return std::ranges::count(host::split(outcome.out, '\0'), "saved-code=on") > 0;
  };
  EXPECT_TRUE(is_on("-Xmixed"));
  for (const char* flag :
       {"--saved-code=off", "--no-cache", "-Xint", "-javaagent:a.jar", "--patch-module=java.sql=a", "--deopt-stress"})
    EXPECT_FALSE(is_on(flag)) << flag;
}

// It also tells a class file from the one that it replaces, and edits are small.
TEST(Checksum, NoTwoFlippedBitsCancel) {
  std::string bytes(136, 'x');
  auto flip = [&](size_t bit) { bytes[bit / 8] ^= static_cast<char>(1 << bit % 8); };
  uint64_t original = checksum(bytes);
  int unnoticed = 0;
  for (size_t first = 0; first < 8 * bytes.size(); first += 7) {
    flip(first);
    unnoticed += checksum(bytes) == original ? 1 : 0;
    for (size_t second = first + 1; second < 8 * bytes.size(); ++second) {
      flip(second);
      unnoticed += checksum(bytes) == original ? 1 : 0;
      flip(second);
    }
    flip(first);
  }
  EXPECT_EQ(unnoticed, 0);
}

}  // namespace
}  // namespace demi::test
