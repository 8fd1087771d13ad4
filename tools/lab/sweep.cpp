// From --vary and --java to cells.
#include "tools/lab/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "tools/lab/origin.h"
#include "tools/lab/results/axes.h"

namespace demi::lab {
namespace {

constexpr size_t kMaxVariants = 256;
// A range with no step counts by ones if it has at most this many, and else doubles.
constexpr double kMostCounted = 16;

std::runtime_error too_many() {
  return std::runtime_error(fmt::format("--vary allows at most {} combinations", kMaxVariants));
}

std::string size_text(double bytes) {
  std::string suffix;
  for (bytes = std::round(bytes); suffix != "g" && bytes > 0 && std::fmod(bytes, 1024) == 0; bytes /= 1024)
    suffix = suffix.empty() ? "k" : suffix == "k" ? "m" : "g";
  return fmt::format("{:.0f}{}", bytes, suffix);
}

// Text that does not start with a number and two dots is one value.
Words range_of(const std::string& text) {
  size_t dots = text.find("..");
  std::optional<double> first = dots == std::string::npos ? std::nullopt : number_in(text.substr(0, dots));
  if (!first) return {text};
  size_t sign = std::min(text.find_first_of("+x", dots), text.size());
  std::optional<double> last = number_in(text.substr(dots + 2, sign - dots - 2));
  bool has_step = sign < text.size();
  bool multiplies = has_step ? text[sign] == 'x' : last >= *first + kMostCounted;
  std::optional<double> step = has_step ? number_in(text.substr(sign + 1)) : multiplies ? 2 : 1;
  if (!(last >= first) || !(step > (multiplies ? 1 : 0)) || (multiplies && first < 0))
    throw std::runtime_error("--vary: a range rises, as 1..8, 10..50+10 and 16m..1gx4 do, unlike " + text);

  bool is_size = text.find_first_of("kmgKMG") != std::string::npos,
       is_whole = multiplies && std::trunc(*first) == *first && std::trunc(*last) == *last;
  Words values;
  auto add = [&](double value) {
    std::string word = is_size    ? size_text(value)
                       : is_whole ? fmt::format("{:.0f}", value)
                                  : fmt::format("{:.15g}", value);
    if (values.empty() || word != values.back()) values.push_back(word);
  };
  size_t steps = 0;
  for (double value = *first; value < *last;
       value = multiplies ? (value == 0 ? 1 : value * *step) : *first + *step * static_cast<double>(steps)) {
    if (++steps > kMaxVariants) throw too_many();
    add(value);
  }
  add(*last);
  return values;
}

// dispatch=mono is --dispatch=mono, Xmx=1g is -Xmx1g, and Dkey=value is -Dkey=value, as is XX:Name=value with its dash.
// A value that starts with a dash and is no number is a whole flag, and "default" is none.
Words flag_for(const std::string& name, const std::string& value) {
  if (value == "default") return {};
  if (value.starts_with('-') && !number_in(value)) return {value};
  if (name.starts_with('D') || name.starts_with("XX:")) return {"-" + name + "=" + value};
  return {name.starts_with('X') ? "-" + name + value : "--" + name + "=" + value};
}

struct Axis {
  std::string name;
  Words values;
};

Axis axis_of(const std::string& text) {
  size_t start = text.find_first_not_of('-'), equals = text.find('=');
  Words values = equals == std::string::npos ? Words() : values_of(text.substr(equals + 1));
  if (values.empty() || equals == start) throw std::runtime_error("--vary takes FLAG=VALUE,VALUE, not " + text);
  return {text.substr(start, equals - start), values};
}

// A java has one cell for all the values that it does not take.
std::vector<Variant> crossed(const std::vector<Variant>& cells, const Axis& axis) {
  std::vector<Variant> product;
  for (const Variant& cell : cells) {
    bool has_plain = false;
    for (const std::string& value : axis.values) {
      Words flags = cell.vm.empty() ? flag_for(axis.name, value) : flags_for_java(flag_for(axis.name, value));
      bool is_plain = !cell.vm.empty() && flags.empty();
      if (is_plain && std::exchange(has_plain, true)) continue;
      product.push_back(cell);
      product.back().values.push_back(is_plain ? "" : value);
      product.back().flags = cell.flags + flags;
    }
  }
  if (std::ranges::count(product, "", &Variant::vm) > static_cast<ptrdiff_t>(kMaxVariants)) throw too_many();
  return product;
}

struct Vm {
  std::string name;
  std::string path;
};

std::vector<Vm> vms_of(const CompareOptions& options) {
  std::vector<Vm> vms{{kDemi, ""}};
  if (options.with_java) vms.push_back({"java", jdk_tool("java")});
  for (const std::string& peer : options.peers) {
    std::string path = std::filesystem::is_directory(peer) ? peer + "/bin/java" : peer, version = java_version({path});
    if (version.empty()) throw std::runtime_error("--peer: " + path + " is no java, or cannot be run");
    std::string name = std::filesystem::path(path).filename().string() + "-" + version;
    vms.push_back({std::ranges::count(vms, name, &Vm::name) > 0 ? path : name, path});
  }
  return vms;
}

template <typename KeyOf>
void add_groups(std::vector<Group>& groups, const std::vector<Variant>& cells, KeyOf key_of) {
  std::map<Words, Group> by_key;
  for (size_t i = 0; i < cells.size(); ++i) by_key[key_of(cells[i])].cells.push_back(i);
  for (size_t i = 0; i < cells.size(); ++i) {
    const Group& group = by_key[key_of(cells[i])];
    if (group.cells.size() > 1 && group.cells[0] == i && std::ranges::count(groups, group.cells, &Group::cells) == 0)
      groups.push_back(group);
  }
}

bool chooses_work(const std::string& axis) { return axis == kBenchmarkAxis || axis.starts_with('D'); }

}  // namespace

Words values_of(const std::string& list) {
  Words values;
  for (const std::string& item : host::split(list, ',')) values = values + range_of(item);
  return values;
}

void lay_out(Comparison& comparison, const Program& program, const CompareOptions& options, const Words& benchmarks) {
  std::vector<Vm> vms = vms_of(options);
  if (!benchmarks.empty()) comparison.axes.emplace_back(kBenchmarkAxis);
  if (vms.size() > 1) comparison.axes.emplace_back(kVmAxis);
  for (const std::string& benchmark : benchmarks.empty() ? Words{""} : benchmarks) {
    for (const Vm& vm : vms) {
      Variant& cell = comparison.cells.emplace_back();
      if (!benchmarks.empty()) cell.values.push_back(benchmark);
      if (vms.size() > 1) cell.values.push_back(vm.name);
      cell.vm = vm.path;
    }
  }
  for (const std::string& text : options.varied) {
    Axis axis = axis_of(text);
    comparison.axes.push_back(axis.name);
    comparison.cells = crossed(comparison.cells, axis);
  }
  for (Variant& cell : comparison.cells) {
    cell.name = name_of(comparison.axes, cell.values);
    if (cell.vm.empty()) cell.saved_code = read_launch(program.flags() + cell.flags).saved_code;
  }
}

Words workload_of(const Comparison& comparison, const Variant& cell) {
  Words workload;
  for (size_t axis = 0; axis < comparison.axes.size(); ++axis) {
    if (chooses_work(comparison.axes[axis]))
      workload.push_back(cell.values[axis] == "default" ? "" : cell.values[axis]);
  }
  return workload;
}

std::vector<Group> groups_of(const Comparison& comparison) {
  std::vector<Group> groups;
  add_groups(groups, comparison.cells, [&](const Variant& cell) { return workload_of(comparison, cell); });
  for (size_t axis = 0; axis < comparison.axes.size(); ++axis) {
    if (!chooses_work(comparison.axes[axis])) continue;
    add_groups(groups, comparison.cells, [&](const Variant& cell) {
      Words others = cell.values;
      others[axis].clear();
      return others;
    });
  }
  return groups;
}

Words vm_command(const Program& program, const Variant& cell) {
  if (!cell.vm.empty()) return Words{cell.vm} + flags_for_java(program.flags()) + cell.flags;
  return Words{demi_path()} + program.flags() + cell.flags + Words{"--saved-code=" + cell.saved_code};
}

void add_findings(Comparison& comparison) {
  for (const Contrast& contrast : comparison.contrasts)
    comparison.findings.push_back(
        finding(contrast, comparison.cells[contrast.cell].name, comparison.cells[contrast.against].name));
}

Agreement::Agreement(const std::string& ignored) {
  if (regcomp(&ignored_, ignored.c_str(), REG_EXTENDED) != 0)
    throw std::runtime_error("--ignore: not a regular expression: " + ignored);
}

bool Agreement::check(Variant& cell, const host::Outcome& outcome, const Words& key) {
  if (!check_outcome(cell, outcome)) return false;
  Words lines = host::split(outcome.out, '\n');
  for (std::string& line : lines) line = without_ignored(line);
  lines.emplace_back("(the end)");
  const FirstRun& first = first_runs_.try_emplace(key, FirstRun{cell.name, lines}).first->second;
  if (lines == first.lines) return true;
  auto [got, wanted] = std::mismatch(lines.begin(), lines.end() - 1, first.lines.begin(), first.lines.end() - 1);
  mark_failed(cell, "differs",
              fmt::format("line {} of the output is \"{}\", but was \"{}\" with {}; --ignore hides text that may vary",
                          got - lines.begin() + 1, *got, *wanted, first.name));
  return false;
}

std::string Agreement::without_ignored(const std::string& line) const {
  std::string kept;
  const char* rest = line.c_str();
  for (regmatch_t match;
       regexec(&ignored_, rest, 1, &match, rest == line.c_str() ? 0 : REG_NOTBOL) == 0 && match.rm_eo > 0;
       rest += match.rm_eo) {
    kept.append(rest, match.rm_so);
  }
  return kept + line.substr(rest - line.c_str());
}

}  // namespace demi::lab
