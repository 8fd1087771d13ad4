// Places, events, call sites and machine code, as the report has them.
#include "tools/report/records.h"

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <tuple>

#include "jit/jit.h"
#include "runtime/heap/immovables.h"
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
  const ConstantPool& pool = *counts.method->holder->pool;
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
  static auto* instance = new Tally;
  return *instance;
}

// Calls `visit(Method&, const Instruction&)` for each instruction of the class that `where` names.
template <typename Visit>
void for_each_instruction_at(const std::string& where, const Class& klass, Visit visit) {
  bool is_in_file = where.starts_with(to_utf8(klass.source_file) + ":");
  for (Method& method : klass.methods) {
    if (!is_in_file && !where.ends_with(to_utf8(method.name))) continue;
    for (const Instruction& instruction : Instructions(method.bytecode)) {
      if (names_place(where, place_of(method, instruction.bci))) visit(method, instruction);
    }
  }
}

template <typename Visit>
void for_each_instruction_at(const std::string& where, Visit visit) {
  for (const Class* klass : loaded_classes()) for_each_instruction_at(where, *klass, visit);
}

// Those of the methods there that have run, compiled now if they never got hot.
std::set<const Method*> compile_methods_at(Thread& thread, const std::string& where) {
  std::set<Method*> methods;
  for_each_instruction_at(where, [&](Method& method, const Instruction&) { methods.insert(&method); });
  if (methods.empty()) throw std::runtime_error("no class that was loaded has code at " + where);
  std::erase_if(methods, [](Method* method) { return method->profile == nullptr && method->compiled == nullptr; });
  if (methods.empty()) throw std::runtime_error(where + " never ran, so there is no profile to compile it from");

  for (const Method* method : methods) keep_loaded(*method->holder, Arena::permanent());
  std::vector<jit::CodeListing> listings = jit::inspect_code();
  for (Method* method : methods) {
    if (std::ranges::count(listings, method, &jit::CodeListing::method) == 0 && !jit::compile_now(thread, *method)) {
      throw std::runtime_error("the compiler refuses " + method->java_name() + "; --log=jit says why");
    }
  }
  return {methods.begin(), methods.end()};
}

Code code_of(const jit::CodeListing& listing) {
  Code code;
  if (listing.method != nullptr) static_cast<Place&>(code) = place_of(*listing.method, -1);
  code.title = listing.title;
  code.tier = listing.tier;
  code.compilation = listing.compilation;
  code.loop_bci = listing.loop_bci;
  code.address = listing.address;
  code.bytes = listing.bytes;
  for (const auto& [offset, method, bci, callers] : listing.positions) {
    code.positions.push_back({method != nullptr ? place_of(*method, bci) : Place(), offset});
  }
  for (const auto& [address, text] : listing.names) code.names.push_back({address, text});
  return code;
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
  for (const auto& [method, bci] : event.callers)
    decision.callers.push_back({method->holder->java_name(), to_utf8(method->name), method->line_at(bci), bci});
  return decision;
}

void keep_sites_of_unloaded_classes() {
  before_site_is_lost = [](const SiteCounts& counts) { tally().add(counts); };
}

void keep_classes_at(std::vector<std::string> places) {
  static auto& wanted = *new std::vector(std::move(places));
  if (wanted.empty()) return;
  subscribe(EventKind::kClassLoaded, [](const Event& event) {
    const Class& klass = *event.classes.front();
    if (!klass.is_collectable) return;
    std::erase_if(wanted, [&](const std::string& where) {
      bool is_there = false;
      for_each_instruction_at(where, klass, [&](Method&, const Instruction&) { is_there = true; });
      if (is_there) keep_loaded(klass, Arena::permanent());
      return is_there;
    });
  });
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

void require_virtual_call_at(const std::string& where) {
  bool found = false;
  for_each_instruction_at(where, [&](Method&, const Instruction& instruction) {
    found |= instruction.opcode == Opcode::kInvokevirtual || instruction.opcode == Opcode::kInvokeinterface;
  });
  if (!found)
    throw std::runtime_error("--dispatch-at: no class that was loaded has a virtual or interface call at " + where);
}

std::vector<Code> code_at(Thread& thread, const std::vector<std::string>& places) {
  if (places.empty()) return {};
  std::set<const Method*> methods;
  for (const std::string& where : places) methods.merge(compile_methods_at(thread, where));

  std::vector<jit::CodeListing> listings = jit::inspect_code();
  std::vector<Code> chosen;
  std::map<uint64_t, const jit::CodeListing*> stubs;
  for (const jit::CodeListing& listing : listings) {
    auto is_wanted = [&](const jit::CodeListing::Position& position) { return methods.contains(position.method); };
    if (listing.method == nullptr) {
      stubs[listing.address] = &listing;
    } else if (methods.contains(listing.method) || std::ranges::any_of(listing.positions, is_wanted)) {
      chosen.push_back(code_of(listing));
    }
  }
  // Then the stubs that those name, and the stubs that the stubs name.
  for (size_t i = 0; i < chosen.size(); ++i) {
    for (const CodeName& name : std::vector(chosen[i].names)) {
      if (auto stub = stubs.extract(name.address)) chosen.push_back(code_of(*stub.mapped()));
    }
  }
  return chosen;
}

}  // namespace demi::report
