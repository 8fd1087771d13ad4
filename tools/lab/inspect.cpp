// The commands that ask the VM about classes and call sites: vtable, explain and sites.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/lab/commands.h"

namespace demi::lab {
namespace {

// Says where the class that failed a guess came from.
class LoadPlaces {
 public:
  explicit LoadPlaces(const std::vector<report::Decision>& events) {
    for (const report::Decision& event : events) {
      if (event.kind != "class-loaded" || event.library || event.line < 0 || event.classes.empty()) continue;
      places_[event.classes[0]] = fmt::format("{}:{}", event.file, event.line);
    }
  }

  void add_to(report::Decision& event) const {
    if ((event.kind != "deoptimized" && event.kind != "invalidated") || event.classes.empty()) return;
    auto place = places_.find(event.classes[0]);
    if (place != places_.end())
      event.reason +=
          fmt::format("{}{} was loaded at {}", event.reason.empty() ? "" : "; ", place->first, place->second);
  }

 private:
  std::map<std::string, std::string> places_;
};

}  // namespace

ClassTables show_vtable(const Program& program) {
  std::string klass = program.find_class(program.subject()).value_or(program.subject());
  return observe(program.flags() + Words{"--inspect=tables", klass}).require_report().tables;
}

Explanation explain(const Program& program) {
  std::string klass = program.subject(), method;
  size_t dot = klass.rfind('.');
  // A class of the JDK is not on the class path; its name is told from a method's by its capital.
  if (dot != std::string::npos && !program.find_class(klass) &&
      (program.find_class(klass.substr(0, dot)) || !std::isupper(klass[dot + 1]))) {
    method = klass.substr(dot + 1);
    klass.resize(dot);
  }
  klass = program.find_class(klass).value_or(klass);

  host::TemporaryFolder folder;
  host::write_file(folder / "receivers", fmt::format("{}", fmt::join(program.classes(), "\n")));
  Words request{"--inspect=calls", "--inspect-receivers=" + folder / "receivers", klass};
  std::vector<report::Call> calls = observe(program.flags() + request).require_report().calls;
  if (!method.empty()) {
    std::erase_if(calls, [&](const report::Call& call) { return call.method != method; });
    if (calls.empty()) throw std::runtime_error(klass + " has no method " + method + " that makes a call");
  }
  std::ranges::stable_sort(calls, {}, &report::Call::line);
  return {calls, program.sources_of(calls)};
}

Sites count_sites(const Program& program, bool with_library) {
  Observation run = observe(Words{"--count-sites", "--jit-sync"} + program.flags() + program.launch());
  const report::Report& report = run.require_report();
  std::fputs(run.outcome.err.c_str(), stderr);
  LoadPlaces load_places(report.events);

  Sites result;
  result.exit_status = run.outcome.status;
  for (report::Site site : report.sites) {
    if (site.library && !with_library) continue;
    for (report::Decision& event : site.history) load_places.add_to(event);
    result.sites.push_back(std::move(site));
  }
  if (result.sites.empty() && result.exit_status != 0)
    throw std::runtime_error(fmt::format("the program ended with status {} before it made a call", result.exit_status));
  for (report::Decision event : report.events) {
    bool is_shown = event.kind == "compiled" || event.kind == "deoptimized" || event.kind == "invalidated";
    if (!is_shown || (event.library && !with_library)) continue;
    load_places.add_to(event);
    result.events.push_back(std::move(event));
  }
  result.sources = program.sources_of(result.sites);
  return result;
}

}  // namespace demi::lab
