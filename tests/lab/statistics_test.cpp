// What experiments conclude, from simulated and recorded samples. No process is run, and no clock is read.
#include "tools/lab/statistics.h"

#include <gmock/gmock.h>

#include <cmath>
#include <iterator>
#include <map>
#include <random>
#include <sstream>

#include "tests/lab/measured.h"
#include "tests/support/java.h"
#include "tools/lab/experiment.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Median, HasTheIntervalOfTheSignTest) {
  Measurement few = measured({3, 1, 9, 2});
  EXPECT_THAT((std::array{few.low, few.median, few.high}), ElementsAre(1, 2.5, 9));
  Measurement many = measured({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20});
  EXPECT_THAT((std::array{many.low, many.median, many.high}), ElementsAre(6, 10.5, 15));
}

// The greatest count of pairs out of order that still shows a difference at 5%.
int critical_count(size_t n) {
  // The ratios are exp(k / 10000), for each k below n * n.
  std::vector<double> first, second;
  for (size_t i = 0; i < n; ++i) {
    first.push_back(std::exp(static_cast<double>(i * n) / 1e4));
    second.push_back(std::exp(-static_cast<double>(i) / 1e4));
  }
  Contrast contrast;
  RankTest(n, 0.05).judge(first, second, contrast);
  return contrast.low ? static_cast<int>(std::lround(std::log(*contrast.low) * 1e4)) : -1;
}

TEST(RankTest, HasTheCriticalValuesOfMannAndWhitney) {
  EXPECT_THAT(
      (std::array{critical_count(3), critical_count(4), critical_count(6), critical_count(10), critical_count(20)}),
      ElementsAre(-1, 0, 5, 23, 127));
  // On both sides of the change from counting to the normal curve: n * n / 2 - 1.96 deviations.
  EXPECT_NEAR(critical_count(64), 1636, 2);
  EXPECT_NEAR(critical_count(65), 1691, 2);
}

// Gives the times of one process after another, whatever their cell.
using Machine = std::function<double()>;
using Random = std::mt19937_64;

double normal(Random& random) { return std::normal_distribution<>()(random); }
bool chance(Random& random, double share) { return std::bernoulli_distribution(share)(random); }

Machine recorded(const std::string& name, Random& random) {
  std::istringstream text(host::read_file(test::source_path("tests/lab/recorded/" + name + ".txt")));
  std::vector<double> times(std::istream_iterator<double>{text}, {});
  return [times, next = random()]() mutable { return times[next++ % times.size()]; };
}

// A machine goes on from one experiment to the next.
Machine machine_named(const std::string& name, Random& random) {
  if (name == "calm") return [&] { return std::exp(0.02 * normal(random)); };
  if (name == "skewed") return [&] { return 1 + 0.05 * std::exp(normal(random)); };
  if (name == "heavy") return [&] { return 1 + 0.02 * std::abs(std::cauchy_distribution()(random)); };
  if (name == "bimodal") return [&] { return (chance(random, 0.5) ? 1 : 1.3) + 0.001 * normal(random); };
  if (name == "drifting") {
    return [&, level = 0.0]() mutable {
      return std::exp((level = 0.995 * level + 0.01 * normal(random)) + 0.01 * normal(random));
    };
  }
  if (name == "bursts") {
    return [&, is_busy = false]() mutable {
      is_busy ^= chance(random, is_busy ? 0.15 : 0.03);
      return is_busy ? 2 * std::exp(0.2 * normal(random)) : std::exp(0.02 * normal(random));
    };
  }
  return recorded(name, random);
}

// Each cell takes the machine's time, times its factor. The budget is for `rounds`.
Comparison simulate(const Machine& machine, const std::vector<double>& factors, ExperimentOptions options,
                    int rounds = 32) {
  Comparison result;
  for (double factor : factors) result.cells.emplace_back().floor_ns = factor;
  double now = 0, step = kDefaultBudgetSeconds / (rounds + 0.5) / static_cast<double>(factors.size() + 1);
  options.clock = [&] { return now; };
  run_experiment(result, options, {all_of(factors.size())}, [&](Variant& cell, int round) {
    if (round == 0) return;
    cell.samples.push_back(*cell.floor_ns * machine());
    now += step;
  });
  return result;
}

bool reports_a_difference(const Comparison& result) {
  return std::ranges::any_of(result.contrasts, &Contrast::differs);
}

class OnEachMachine : public testing::TestWithParam<std::string> {
 protected:
  int percent_reporting(const std::vector<double>& factors, int runs, int processes = 0) {
    int reporting = 0;
    for (int run = 0; run < runs; ++run)
      reporting +=
          reports_a_difference(simulate(machine_, factors, {.seed = random_(), .processes = processes})) ? 1 : 0;
    return (100 * reporting + runs - 1) / runs;
  }

  Random random_{1};
  Machine machine_ = machine_named(GetParam(), random_);
};

INSTANTIATE_TEST_SUITE_P(Experiments, OnEachMachine,
                         testing::Values("calm", "skewed", "heavy", "bimodal", "drifting", "bursts", "runs-idle",
                                         "runs-busy", "calls-idle"));

TEST_P(OnEachMachine, AtMostOneRunInTwentyTellsIdenticalCellsApart) {
  struct Case {
    size_t cells;
    int runs, processes;
  };
  for (auto [cells, runs, processes] : {Case{2, 200, 0}, {5, 60, 0}, {30, 20, 0}, {2, 200, 6}, {5, 100, 10}}) {
    int percent = percent_reporting(std::vector<double>(cells, 1), runs, processes);
    RecordProperty("false_" + std::to_string(cells) + "_" + std::to_string(processes), percent);
    EXPECT_LE(percent, 5) << cells << " cells, -n " << processes;
  }
}

// docs/experiments.md gives the figures that this records.
TEST_P(OnEachMachine, RealDifferencesAreFound) {
  std::map<int, int> found;
  for (int percent : {5, 10, 25, 100}) {
    found[percent] = percent_reporting({1, 1 + percent / 100.0}, 50);
    RecordProperty("found_" + std::to_string(percent), found[percent]);
  }
  EXPECT_GE(found[100], 90);
  if (GetParam() != "runs-busy" && GetParam() != "bimodal") {
    EXPECT_GE(found[25], 80);
  }
  if (GetParam() == "calm" || GetParam().ends_with("idle")) {
    EXPECT_GE(found[10], 90);
  }
}

TEST(Experiment, ItsIntervalsHoldTheTrueRatio) {
  Random random(2);
  Machine machine = machine_named("skewed", random);
  int misses = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Comparison result = simulate(machine, {1.5, 1}, {.seed = seed});
    const Contrast& contrast = result.contrasts.at(0);
    EXPECT_EQ(std::pair(contrast.cell, contrast.against), std::pair(0UL, 1UL));
    misses += contrast.low <= 1.5 && contrast.high >= 1.5 ? 0 : 1;
  }
  EXPECT_LE(misses, 5);
}

TEST(Experiment, TheLargestSweepHoldsTooAndFindsItsOneSlowCell) {
  Random random(3);
  std::vector<double> factors(256, 1);
  factors[100] = 1.5;
  Comparison result = simulate(machine_named("calm", random), factors, {});
  std::erase_if(result.contrasts, std::not_fn(&Contrast::differs));
  EXPECT_THAT(result.contrasts, ElementsAre(testing::Field(&Contrast::cell, 100)));
}

TEST(Experiment, StopsAsSoonAsItIsClear) {
  Comparison result = simulate([] { return 10.0; }, {1, 2}, {});
  EXPECT_EQ(result.processes, 6);
  EXPECT_EQ(result.stopped, "clear");
  EXPECT_THAT(result.cautions, IsEmpty());
  EXPECT_EQ(result.control.samples.size(), 6);
  EXPECT_EQ(finding(result.contrasts.at(0), "b", "a"), "b takes 2.00 times as long as a (2.00 to 2.00)");
}

TEST(Experiment, SpendsItsBudgetOnNoiseAndThenSaysSo) {
  Random random(4);
  Machine machine = machine_named("runs-busy", random);
  Comparison result = simulate(machine, {1, 1}, {}, 40);
  EXPECT_EQ(result.processes, 40);
  EXPECT_EQ(result.cells[1].samples.size(), 40);
  EXPECT_EQ(result.stopped, "budget");
  EXPECT_THAT(to_text(view_of(result).tables, false), HasSubstr("too noisy"));
  // The default budget gives way to the first look; the user's does not.
  EXPECT_EQ(simulate(machine, {1, 1}, {}, 2).processes, 6);
  EXPECT_THAT(simulate(machine, {1, 9}, {.budget_seconds = kDefaultBudgetSeconds}, 2).cautions,
              Contains(HasSubstr("2 a cell cannot show a difference")));
}

TEST(Experiment, SaysThatThreeProcessesCannotShowADifference) {
  Comparison result = simulate([] { return 10.0; }, {1, 100}, {.processes = 3});
  EXPECT_FALSE(reports_a_difference(result));
  EXPECT_THAT(result.cautions, ElementsAre(HasSubstr("3 a cell cannot show a difference, however large. It takes 5")));
}

TEST(Experiment, AWildFigureIsNotOkAndNoFailure) {
  Comparison result;
  result.cells.resize(1);
  run_experiment(result, {.processes = 3}, {}, [](Variant& cell, int round) {
    if (round > 0) cell.samples.push_back(std::array{11.87, 43.54, 9.1}[round - 1]);
  });
  EXPECT_EQ(result.cells[0].status, "noisy");
  EXPECT_EQ(result.cells[0].median, 11.87);
  EXPECT_FALSE(result.cells[0].has_failed());
  EXPECT_THAT(to_text(view_of(result).tables, false), testing::ContainsRegex("43.5 +noisy"));
}

TEST(Experiment, ReportsNothingIfTheControlDiffers) {
  Comparison result;
  result.cells.resize(2);
  run_experiment(result, {.processes = 10}, {all_of(2)}, [&](Variant& cell, int round) {
    if (round > 0) cell.samples.push_back(&cell == &result.cells[0] ? 1 : 2);
  });
  EXPECT_TRUE(result.control.differs());
  EXPECT_FALSE(reports_a_difference(result));
  EXPECT_THAT(result.cautions, Contains(HasSubstr("differed from itself")));
}

TEST(Experiment, GoesOnWithoutACellThatFailsLate) {
  Comparison result;
  for (const char* name : {"fast", "slow", "brittle"}) result.cells.emplace_back().name = name;
  run_experiment(result, {}, {all_of(3)}, [](Variant& cell, int round) {
    if (cell.name == "brittle" && round == 4) return mark_failed(cell, "crashed", "");
    if (round > 0) cell.samples.push_back(cell.name == "slow" ? 3 : cell.name == "fast" ? 2 : 1);
  });
  ASSERT_EQ(result.contrasts.size(), 1);
  EXPECT_EQ(result.contrasts[0].ratio, 1.5);
  EXPECT_EQ(result.cells[2].median, std::nullopt);
}

}  // namespace
}  // namespace demi::lab
