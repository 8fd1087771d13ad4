#include "tools/lab/launched_module.h"

#include <set>

#include "tools/lab/views/names.h"

namespace demi::lab {
namespace {

// As a class-loaded event gives it.
std::string origin_of_program(const report::Report& report, const host::Words& launch) {
  if (launch[0] == "-m") return "jrt:/" + launch[1].substr(0, launch[1].find('/'));
  for (const report::Decision& event : report.events) {
    if (event.kind == "class-loaded" && event.classes[0] == launch[0]) return event.reason;
  }
  return "";
}

}  // namespace

void adopt_launched_module(report::Report& report, const host::Words& launch) {
  std::string origin = origin_of_program(report, launch);
  if (!origin.starts_with("jrt:/")) return;
  std::set<std::string> classes;
  for (const report::Decision& event : report.events) {
    bool is_of_module = event.kind == "class-loaded" && event.reason == origin;
    if (is_of_module && !is_hidden_class(event.classes[0])) classes.insert(event.classes[0]);
  }
  auto adopt = [&](auto& places) {
    for (report::Place& place : places) place.library = place.library && !classes.contains(place.klass);
  };
  adopt(report.events);
  adopt(report.samples.frames);
  adopt(report.sites);
  for (report::Site& site : report.sites) adopt(site.history);
}

}  // namespace demi::lab
