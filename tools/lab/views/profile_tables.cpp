// The tables of profile.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tools/lab/views/names.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using std::to_string;

// So that a row fits a wide terminal.
constexpr size_t kMostName = 48, kMostSourceText = 72;

std::string percent(uint64_t part, uint64_t whole) { return fmt::format("{:.1f}%", 100 * fraction(part, whole)); }

// "full 80%, quick 20%", or "full" for all of it.
std::string mixture(const std::vector<Share>& shares, size_t most) {
  if (shares.size() == 1) return shares[0].name;
  uint64_t whole = 0;
  for (const Share& share : shares) whole += share.count;
  Words words;
  for (const Share& share : shares) {
    double part = 100 * fraction(share.count, whole);
    if (part >= 99.5) return share.name;
    if (part > 0.5) words.push_back(fmt::format("{} {:.0f}%", share.name, part));
  }
  return first_few(words, most);
}

Table summary_of(const Profile& profile) {
  double seconds = static_cast<double>(profile.total) * static_cast<double>(profile.samples.interval_ns) / 1e9;
  Table table{fmt::format("Where the time went: {:.2f} s on processors", seconds)};
  // The VM's own report does not say how long the run was.
  if (profile.elapsed_ns != 0)
    table.title += fmt::format(", in a run of {:.2f} s", static_cast<double>(profile.elapsed_ns) / 1e9);
  Words parts;
  for (const auto& [activity, count] : profile.activities) {
    bool is_code = activity == "full" || activity == "quick" || activity == "native";
    parts.push_back(fmt::format("{}{} {}", activity == "vm" ? "VM" : activity, is_code ? " code" : "",
                                percent(count, profile.total)));
  }
  if (!parts.empty()) table.rows.push_back({fmt::format("{}", fmt::join(parts, ", "))});

  // The 95% interval of a share of one half, which is the widest.
  double looks = static_cast<double>(profile.samples.taken) * fraction(profile.in_program, profile.total);
  table.rows.push_back(
      {looks < kLeastLooks
           ? fmt::format("Too few samples to trust: {:.0f} fell in the program. Give it more work.", looks)
           : fmt::format("Shares below are of the program's own {}: {:.0f} samples, good to ±{:.1f} points.",
                         percent(profile.in_program, profile.total), looks, 98 / std::sqrt(looks))});
  return table;
}

std::string title_of(const char* name, size_t count, size_t all) {
  return count == all ? name : fmt::format("{} ({} of {}; see --top and --flame)", name, count, all);
}

// The hottest; and where those are mostly the library's, the program's own hottest too.
std::vector<HotMethod> shown_methods(const Profile& profile) {
  std::vector<HotMethod> methods;
  size_t own = 0, hottest = shown(profile, profile.methods).size();
  for (const HotMethod& method : profile.methods) {
    if (methods.size() >= hottest && (method.library || method.self == 0 || own >= hottest / 2)) continue;
    methods.push_back(method);
    own += method.library ? 0 : 1;
  }
  return methods;
}

Table methods_of(const Profile& profile) {
  std::vector<HotMethod> methods = shown_methods(profile);
  Table table{title_of("Hottest methods", methods.size(), profile.methods.size()),
              {"self", "total", "method", "ran as"}};
  for (const HotMethod& method : methods) {
    table.rows.push_back({percent(method.self, profile.in_program), percent(method.total, profile.in_program),
                          clipped(short_method(method.klass, signature(method.method, method.descriptor)), kMostName),
                          mixture(method.tiers, 3)});
  }
  return table;
}

Table lines_of(const Profile& profile) {
  Table table{title_of("Hottest lines", shown(profile, profile.lines).size(), profile.lines.size()),
              {"time", "in JDK", "line", "source"}};
  for (const HotLine& line : shown(profile, profile.lines)) {
    std::string text = text_at(profile.sources, line);
    table.rows.push_back(
        {percent(line.cost(), profile.in_program),
         line.in_library == 0 ? "" : percent(line.in_library, profile.in_program), where(line),
         clipped(text.empty() ? "in " + short_method(line.klass, line.method) : text, kMostSourceText)});
  }
  return table;
}

std::string callees_of(const HotCall& call) {
  if (call.targets.empty()) return "";
  std::string first = clipped(short_method(call.targets[0].name), kMostName);
  return call.targets.size() == 1 ? first : fmt::format("{} +{}", first, call.targets.size() - 1);
}

std::string dispatch_of(const HotCall& call) {
  Words classes = call.classes;
  std::ranges::transform(classes, classes.begin(), short_class);
  std::string text = call.dispatch == "interpreted" ? "from the interpreter" : call.dispatch;
  size_t most = classes.size();
  while (most > 1 && first_few(classes, most).size() > kMostName) --most;
  if (!classes.empty()) text += " [" + first_few(classes, most) + "]";
  if (call.inlined) return call.dispatch == "direct" ? "inlined" : text + ", inlined";
  return call.reason.empty() ? text : text + ", not inlined: " + call.reason;
}

Table calls_of(const Profile& profile) {
  Table table{title_of("Costliest calls", shown(profile, profile.calls).size(), profile.calls.size()),
              {"cost", "total", "site", "calls", "dispatch"}};
  for (const HotCall& call : shown(profile, profile.calls)) {
    table.rows.push_back({percent(call.self, profile.in_program), percent(call.total, profile.in_program), where(call),
                          callees_of(call), dispatch_of(call)});
  }
  return table;
}

Table findings_of(const Profile& profile) {
  Table table{"Findings"};
  for (const Finding& finding : profile.findings) {
    table.rows.push_back({finding.problem});
    if (!finding.klass.empty())
      table.rows.push_back({"  " + clipped(source_line(profile.sources, finding), kMostName + kMostSourceText)});
    table.rows.push_back({"  Try: " + finding.advice});
  }
  return table;
}

Table records_of(const Profile& profile) {
  Table table{"", {"class", "method", "descriptor", "file", "self", "total", "self_percent", "total_percent", "tiers"}};
  auto number = [&](uint64_t count) { return fmt::format("{:.2f}", 100 * fraction(count, profile.in_program)); };
  for (const HotMethod& method : profile.methods) {
    Words tiers;
    for (const auto& [tier, count] : method.tiers) tiers.push_back(fmt::format("{}={}", tier, count));
    table.rows.push_back({method.klass, method.method, method.descriptor, method.file, to_string(method.self),
                          to_string(method.total), number(method.self), number(method.total),
                          fmt::format("{}", fmt::join(tiers, " "))});
  }
  return table;
}

}  // namespace

View view_of(const Profile& profile) {
  return {{summary_of(profile), methods_of(profile), lines_of(profile), calls_of(profile), findings_of(profile),
           failure_of(profile.exit_status)},
          records_of(profile)};
}

}  // namespace demi::lab
