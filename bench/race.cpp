// Runs the Java benchmarks on demi and on java in turn, and prints demi's figures as ratios to java's.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string_view>

#include "tests/support/java.h"

namespace demi::bench {
namespace {

using host::Words;
using host::operator+;  // NOLINT(misc-unused-using-decls)

constexpr const char* kUsage = R"(Usage: scripts/race [OPTION...] [GROUP or BENCHMARK...]
  --demi=FLAG      a flag for demi; it may be repeated. Saved code is off without --demi=--saved-code=on
  --java=FLAG      a flag for java, such as -XX:TieredStopAtLevel=1 or -XX:+UseSerialGC
  --peer=PATH      the java to race against, such as that of a later JDK
  --iterations=N   in one process (default 20)
  --rounds=N       processes for each side (default 3)
The groups "large", "idioms", "virtual" (JDK 21 or 25) and "foreign" (25), and their members, run only if named.
Ratios below 1 are wins for demi. peak is the fastest of the later half of the iterations, first the first iteration,
whole the process from start to exit, and memory its largest resident size. Each is the best of the rounds.
)";

// What the large programs need; scripts/test installs them.
constexpr const char* kJars =
    "/usr/share/java/gson.jar:/usr/share/java/guava.jar:/usr/share/java/h2.jar:/usr/share/java/js.jar";

struct Options {
  std::array<Words, 2> launchers{Words{test::built("demi"), "--saved-code=off"}, Words{test::jdk_tool("java")}};
  int iterations = 20;
  int rounds = 3;
  Words names;
};

// Peak, first, whole, memory.
using Figures = std::array<double, 4>;

Options parse(const Words& arguments) {
  Options options;
  for (const std::string& argument : arguments) {
    size_t equals = argument.find('=');
    std::string name = argument.substr(0, equals), value = argument.substr(equals + 1);
    int number = std::atoi(value.c_str());
    if (name == "--demi" || name == "--java") {
      options.launchers[name == "--java" ? 1 : 0].push_back(value);
    } else if (name == "--peer" && name != argument) {
      options.launchers[1][0] = value;
    } else if ((name == "--iterations" || name == "--rounds") && number > 0) {
      (name == "--rounds" ? options.rounds : options.iterations) = number;
    } else if (name.starts_with('-')) {
      throw std::runtime_error(kUsage);
    } else {
      options.names.push_back(name);
    }
  }
  return options;
}

// Keeps in `best` whichever figures are lower.
void measure(const Words& command, Figures& best, std::set<std::string>& checksums) {
  host::Outcome outcome = test::run({.words = command, .timeout_seconds = 600});
  if (outcome.status != 0) throw std::runtime_error(fmt::format("{} failed\n{}", fmt::join(command, " "), outcome.err));
  std::vector<double> times;
  for (const std::string& line : host::split(outcome.out, '\n')) {
    checksums.insert(line.substr(0, line.find(' ')));
    times.push_back(std::stod(line.substr(line.find(' '))) / 1e6);
  }
  Figures figures{*std::min_element(times.begin() + std::ssize(times) / 2, times.end()), times[0],
                  static_cast<double>(outcome.elapsed_ns), static_cast<double>(outcome.peak_resident_kib)};
  for (size_t i = 0; i < best.size(); ++i) best[i] = best[i] == 0 ? figures[i] : std::min(best[i], figures[i]);
}

Figures race(const Options& options, const std::string& classes, const std::string& title) {
  std::array<Figures, 2> best{};
  std::set<std::string> checksums;
  std::string path = title.starts_with("large/") ? classes + ":" + kJars : classes;
  Words program{"-cp", path, "Harness", title.substr(title.find('/') + 1), std::to_string(options.iterations)};
  for (int turn = 0; turn < 2 * options.rounds; ++turn)
    measure(options.launchers[turn % 2] + program, best[turn % 2], checksums);
  if (checksums.size() != 1) throw std::runtime_error(title + ": the checksums differ\n");
  Figures ratios;
  std::ranges::transform(best[0], best[1], ratios.begin(), std::divides());
  fmt::print("{:32}{:9.2f}{:9.2f}{:8.2f}\n", title, best[0][0], best[1][0], fmt::join(ratios, ""));
  std::fflush(stdout);
  return ratios;
}

void run(const Options& options) {
  std::string folder = test::source_path("bench/java/");
  host::TemporaryFolder classes;
  Words javac{test::jdk_tool("javac"), "-encoding", "UTF-8", "-cp", kJars, "-d", classes.path()};
  javac.insert(javac.end(), {"-sourcepath", test::source_path("bench/large"), folder + "Harness.java"});
  Words titles;
  for (const std::string& file : host::files_under(folder)) {
    Words parts = host::split(file.substr(0, file.rfind('.')), '/');
    if (parts.size() != 2 ||
        (!options.names.empty() && std::ranges::find_first_of(parts, options.names) == parts.end()))
      continue;
    javac.push_back(folder + file);
    titles.push_back(parts[0] + "/" + parts[1]);
  }
  auto add_if_named = [&](const Words& parts) {
    bool is_named = std::ranges::find_first_of(parts, options.names) != parts.end();
    if (is_named) titles.push_back(parts[0] + "/" + parts[1]);
    return is_named;
  };
  for (std::string group : {"large", "virtual", "foreign"}) {
    std::string members = test::source_path("bench/" + group + "/");
    for (const std::string& file : host::files_under(members)) {
      if (add_if_named({group, file.substr(0, file.rfind('.'))})) javac.push_back(members + file);
    }
  }
  std::string idioms = test::source_path("bench/idioms/Idioms.java");
  size_t benchmarks = titles.size();
  for (const std::string& line : host::split(host::read_file(idioms), '\n')) {
    constexpr std::string_view kStart = "    public static long ";
    if (line.starts_with(kStart)) add_if_named({"idioms", line.substr(kStart.size(), line.find('(') - kStart.size())});
  }
  if (titles.size() > benchmarks) javac.push_back(idioms);
  if (titles.empty()) throw std::runtime_error("no such benchmark or group\n");
  if (host::Outcome compiled = test::run({javac}); compiled.status != 0) throw std::runtime_error(compiled.err);

  fmt::print("demi {}\n", fmt::join(Words(options.launchers[0].begin() + 1, options.launchers[0].end()), " "));
  fmt::print("{:32}{:>9}{:>9}{:>8}\n", "benchmark", "demi ms", "java ms",
             fmt::join(Words{"peak", "first", "whole", "memory"}, ""));
  Figures means{1, 1, 1, 1};
  for (const std::string& title : titles) {
    Figures ratios = race(options, classes.path(), title);
    for (size_t i = 0; i < means.size(); ++i) means[i] *= std::pow(ratios[i], 1.0 / static_cast<double>(titles.size()));
  }
  fmt::print("{:50}{:8.2f}\n", "geometric mean", fmt::join(means, ""));
}

}  // namespace
}  // namespace demi::bench

int main(int argc, char** argv) try {
  demi::bench::run(demi::bench::parse({argv + 1, argv + argc}));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
