// Places, events and call sites, as the report has them.
#include "tools/report/records.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "runtime/records/constant_pool.h"
#include "runtime/records/names.h"
#include "runtime/records/unicode.h"
#include "vm/bytecode/instruction.h"
#include "vm/loader/module.h"
#include "vm/profile/site_counts.h"

namespace demi::report {
namespace {

bool is_library(const Class& klass) {
  return klass.loader->is_boot() || klass.is_hidden || (klass.module != nullptr && klass.module->is_in_image);
}

Site site_of(const SiteCounts& counts) {
  Instruction instruction = decode(counts.method->bytecode, counts.bci);
  const ConstantPool& pool = counts.method->pool();
  Site site;
  static_cast<Place&>(site) = place_of(*counts.method, counts.bci);
  site.instruction = info(instruction.opcode).name;
  if (instruction.opcode != Opcode::kInvokedynamic)
    site.callee = dotted(pool.member_class_name(instruction.operand)) + ".";
  site.callee = to_utf8(site.callee.append(pool.member(instruction.operand).name));
  site.calls = counts.calls;
  site.hits = counts.hits;
  site.misses = counts.misses;
  for (const auto& [klass, name, count] : counts.receivers) site.receivers.push_back({name, count});
  return site;
}

auto key(const Place& place) { return std::tie(place.klass, place.method, place.descriptor, place.bci); }

// A report names classes, so the sites and the receivers of namesakes count together.
struct Tally {
  void add(const SiteCounts& counts) {
    if (counts.calls == 0) return;
    Site more = site_of(counts);
    auto [place, is_new] = sites.try_emplace(key(more), more);
    Site& site = place->second;
    std::map<std::string, uint64_t> receivers;
    for (const Receiver& each : more.receivers) receivers[each.klass] += each.count;
    if (!is_new) {
      site.calls += more.calls;
      site.hits += more.hits;
      site.misses += more.misses;
      for (const Receiver& each : site.receivers) receivers[each.klass] += each.count;
    }
    site.receivers.clear();
    for (const auto& [name, count] : receivers) site.receivers.push_back({name, count});
    std::ranges::stable_sort(site.receivers, std::greater(), &Receiver::count);
  }

  std::map<std::tuple<std::string, std::string, std::string, int>, Site> sites;
};

Tally& tally() {
  static Tally instance;
  return instance;
}

}  // namespace

Place place_of(const Method& method, int bci) {
  return {.klass = method.holder->java_name(),
          .method = to_utf8(method.name),
          .descriptor = to_utf8(method.descriptor),
          .file = to_utf8(method.holder->source_file),
          .line = method.bytecode.empty() ? -1 : method.line_at(std::max(bci, 0)),
          .bci = bci,
          .library = is_library(*method.holder)};
}

std::vector<Caller> callers_of(const std::vector<Event::Caller>& calls) {
  std::vector<Caller> callers;
  for (const auto& [method, bci] : calls) {
    callers.push_back(
        {method->holder->java_name(), to_utf8(method->name), method->line_at(bci), bci, to_utf8(method->descriptor)});
  }
  return callers;
}

Decision decision_of(const Event& event) {
  Decision decision;
  if (event.method != nullptr) static_cast<Place&>(decision) = place_of(*event.method, event.bci);
  decision.kind = event_name(event.kind);
  decision.time_ns = event.time_ns;
  decision.duration_ns = event.duration_ns;
  decision.compilation = event.compilation;
  decision.choice = event.choice;
  for (const Class* klass : event.classes) decision.classes.push_back(klass->java_name());
  decision.reason = event.reason;
  decision.callers = callers_of(event.callers);
  if (event.callee == nullptr) return decision;
  // The compiler leaves the naming to this, since few of its events may ever be shown.
  std::string callee = event.callee->java_name();
  decision.callee = callee + to_utf8(event.callee->descriptor);
  decision.reason = event.reason.empty() ? callee : callee + ": " + event.reason;
  return decision;
}

void keep_sites_of_unloaded_classes() {
  before_site_is_lost = [](const SiteCounts& counts) { tally().add(counts); };
}

std::vector<Site> counted_sites(const std::vector<Decision>& events) {
  std::vector<Site> sites;
  for (const SiteCounts& counts : all_site_counts()) tally().add(counts);
  for (const auto& [place, site] : tally().sites) sites.push_back(site);
  std::ranges::sort(
      sites, [&](const Site& a, const Site& b) { return a.calls != b.calls ? a.calls > b.calls : key(a) < key(b); });

  std::map<decltype(key(Place())), Site*> site_at;
  for (Site& site : sites) site_at[key(site)] = &site;
  // Discarding a compilation is news for each site that it held.
  std::map<uint32_t, std::set<Site*>> sites_in;
  for (const Decision& event : events) {
    if (event.kind == event_name(EventKind::kInvalidated)) {
      for (Site* site : sites_in[event.compilation]) site->history.push_back(event);
    } else if (auto found = site_at.find(key(event));
               found != site_at.end() && event.kind != event_name(EventKind::kClassLoaded)) {
      found->second->history.push_back(event);
      if (event.kind == event_name(EventKind::kDispatched)) sites_in[event.compilation].insert(found->second);
    }
  }
  return sites;
}

}  // namespace demi::report
