// The compare command: the user's program, from start to exit, under each combination of flags.
#include <fmt/format.h>
#include <regex.h>

#include <algorithm>
#include <map>

#include "tools/lab/experiment.h"

namespace demi::lab {
namespace {

constexpr const char* kJava = "java";
constexpr size_t kMaxVariants = 256;

// dispatch=mono is --dispatch=mono, Xmx=1g is -Xmx1g, and Dkey=value is -Dkey=value. A value that starts with a dash is
// a whole flag, and "default" is none.
Words flag_for(const std::string& name, const std::string& value) {
  if (value == "default") return {};
  if (value.starts_with('-')) return {value};
  return {name.starts_with('X') ? "-" + name + value : (name.starts_with('D') ? "-" : "--") + name + "=" + value};
}

std::vector<Variant> variants_of(const Words& varied) {
  std::vector<Variant> variants(1);
  for (const std::string& axis : varied) {
    size_t equals = axis.find('=');
    Words values = equals == std::string::npos ? Words() : host::split(axis.substr(equals + 1), ',');
    if (values.empty() || equals == 0) throw std::runtime_error("--vary takes FLAG=VALUE,VALUE, not " + axis);
    if (variants.size() * values.size() > kMaxVariants)
      throw std::runtime_error(fmt::format("--vary allows at most {} combinations", kMaxVariants));
    std::string name = axis.substr(0, equals);
    name.erase(0, name.find_first_not_of('-'));
    std::vector<Variant> crossed;
    for (const Variant& variant : variants) {
      for (const std::string& value : values) {
        crossed.push_back(variant);
        crossed.back().name += (variant.name.empty() ? "" : " ") + name + "=" + value;
        crossed.back().flags = variant.flags + flag_for(name, value);
      }
    }
    variants = crossed;
  }
  if (varied.empty()) variants[0].name = "demi";
  return variants;
}

// Holds each run's output and status against the first run's.
class Agreement {
 public:
  explicit Agreement(const std::string& ignored) {
    if (regcomp(&ignored_, ignored.c_str(), REG_EXTENDED) != 0)
      throw std::runtime_error("--ignore: not a regular expression: " + ignored);
  }
  Agreement(const Agreement&) = delete;
  ~Agreement() { regfree(&ignored_); }

  bool check(Variant& variant, const host::Outcome& outcome) {
    if (!check_outcome(variant, outcome)) return false;
    Words lines = host::split(outcome.out, '\n');
    for (std::string& line : lines) line = without_ignored(line);
    lines.emplace_back("(the end)");
    if (expected_.empty()) std::tie(first_name_, expected_) = std::tie(variant.name, lines);
    if (lines == expected_) return true;
    auto [got, wanted] = std::mismatch(lines.begin(), lines.end() - 1, expected_.begin(), expected_.end() - 1);
    mark_failed(
        variant, "differs",
        fmt::format("line {} of the output is \"{}\", but was \"{}\" with {}; --ignore hides text that may vary",
                    got - lines.begin() + 1, *got, *wanted, first_name_));
    return false;
  }

 private:
  std::string without_ignored(const std::string& line) const {
    std::string kept;
    const char* rest = line.c_str();
    for (regmatch_t match;
         regexec(&ignored_, rest, 1, &match, rest == line.c_str() ? 0 : REG_NOTBOL) == 0 && match.rm_eo > 0;
         rest += match.rm_eo) {
      kept.append(rest, match.rm_so);
    }
    return kept + line.substr(rest - line.c_str());
  }

  regex_t ignored_;
  std::string first_name_;
  Words expected_;
};

// "2 direct, 1 vtable": the last choice at each compiled site of the user's code.
std::string forms_used(const report::Report& report) {
  std::map<std::tuple<std::string, std::string, std::string, int>, std::string> sites;
  for (const report::Decision& event : report.events) {
    if (event.kind == "dispatched" && !event.library)
      sites[{event.klass, event.method, event.descriptor, event.bci}] = event.choice;
  }
  std::map<std::string, int> counts;
  for (const auto& [site, form] : sites) ++counts[form];
  Words parts;
  for (const auto& [form, count] : counts) parts.push_back(fmt::format("{} {}", count, form));
  return parts.empty() ? "no call was compiled" : fmt::format("{}", fmt::join(parts, ", "));
}

// Leaves out the flags that only demi has.
Words flags_for_java(Words flags) {
  std::erase_if(flags, [](const std::string& flag) {
    return flag.starts_with("--") && !flag.starts_with("--add-") && !flag.starts_with("--module");
  });
  return flags;
}

}  // namespace

Comparison compare(const Program& program, const CompareOptions& comparison, const ExperimentOptions& options) {
  Comparison result;
  result.cells = variants_of(comparison.varied);
  std::vector<Words> configurations;
  for (const Variant& variant : result.cells) configurations.push_back(program.flags() + variant.flags);
  require_valid_flags(configurations);
  if (comparison.with_java) result.cells.push_back({{}, kJava});

  Agreement agreement(comparison.ignored);
  Words launch = program.launch();
  run_experiment(result, options, {all_of(result.cells.size())}, [&](Variant& variant, int round) {
    bool is_java = variant.name == kJava;
    Words arguments = (is_java ? flags_for_java(program.flags()) : program.flags() + variant.flags) + launch;
    if (round == 0 && !is_java) {
      Observation run = observe(arguments, options.timeout_seconds);
      if (agreement.check(variant, run.outcome)) variant.used = forms_used(run.require_report());
      return;
    }
    host::Outcome outcome = host::run({.words = Words{is_java ? jdk_tool(kJava) : demi_path()} + arguments,
                                       .timeout_seconds = options.timeout_seconds,
                                       .unless_interrupted = true});
    if (agreement.check(variant, outcome) && round > 0)
      variant.samples.push_back(static_cast<double>(outcome.elapsed_ns) / 1e6);
  });
  for (const Contrast& contrast : result.contrasts)
    result.findings.push_back(finding(contrast, result.cells[contrast.cell].name, result.cells[contrast.against].name));
  return result;
}

}  // namespace demi::lab
