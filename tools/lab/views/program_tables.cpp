// The tables of the commands that look at a program: vtable, explain, sites and asm.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using std::to_string;

// "java.lang.Object" and "park.Zoo$Dog" are "Object" and "Dog". An anonymous class keeps its outer class's name.
std::string short_name(std::string name) {
  name.erase(0, name.find_last_of("./") + 1);
  size_t dollar = name.rfind('$');
  bool is_member = dollar != std::string::npos && dollar + 1 < name.size() &&
                   std::isdigit(static_cast<unsigned char>(name[dollar + 1])) == 0;
  return is_member ? name.substr(dollar + 1) : name;
}

// A hidden class's name ends in a slash and a number.
std::string short_class(const std::string& name) { return short_name(name.substr(0, name.find('/'))); }

std::string short_classes(Words names, const char* separator) {
  std::ranges::transform(names, names.begin(), short_class);
  return fmt::format("{}", fmt::join(names, separator));
}

// "greet(Human, int[])".
std::string signature(const std::string& name, const std::string& descriptor) {
  constexpr std::string_view kLetters = "ZBCSIJFD";
  constexpr const char* kKeywords[] = {"boolean", "byte", "char", "short", "int", "long", "float", "double"};
  Words parameters;
  std::string brackets;
  for (size_t i = 1; i < descriptor.size() && descriptor[i] != ')'; ++i) {
    if (descriptor[i] == '[') {
      brackets += "[]";
    } else if (size_t letter = kLetters.find(descriptor[i]); letter != std::string::npos) {
      parameters.push_back(kKeywords[letter] + std::exchange(brackets, ""));
    } else {
      size_t start = std::exchange(i, std::min(descriptor.find(';', i), descriptor.size())) + 1;
      parameters.push_back(short_name(descriptor.substr(start, i - start)) + std::exchange(brackets, ""));
    }
  }
  return fmt::format("{}({})", name, fmt::join(parameters, ", "));
}

std::string where(const std::string& file, int line) { return line < 0 ? file : fmt::format("{}:{}", file, line); }

std::string where(const report::Place& place) {
  return where(place.file.empty() ? place.klass : place.file, place.line);
}

// "Zoo.java:21  int legs = animal.legs();"
std::string source_line(const std::vector<Source>& sources, const std::string& file, int line) {
  auto source = std::ranges::find(sources, file, &Source::file);
  if (source == sources.end() || line < 1 || static_cast<size_t>(line) > source->lines.size()) return where(file, line);
  const std::string& text = source->lines[line - 1];
  return where(file, line) + "  " + text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string how_bound(const report::Call& call) {
  if (!call.error.empty()) return "never: resolution throws " + call.error;
  if (call.bound_by == "bootstrap") return "by its bootstrap method, when it first runs";
  if (call.bound_by == "resolution")
    return fmt::format("at resolution, to the method in {}{}{}", short_class(call.owner), call.why.empty() ? "" : ": ",
                       call.why);
  return fmt::format("by the receiver, through {} slot {}", call.table == "vtable" ? "vtable" : "interface table",
                     call.slot);
}

std::string outcome_of(const report::Lookup& lookup, const report::Call& call) {
  return lookup.error.empty() ? "runs " + short_class(lookup.owner) + "." + call.named_method
                              : "throws " + lookup.error;
}

Words rivals_of(const report::Call& call) {
  Words rivals;
  for (const std::string& descriptor : call.rivals) rivals.push_back(signature(call.named_method, descriptor));
  return rivals;
}

void add_call(Table& table, const report::Call& call) {
  std::string chosen = signature(call.named_method, call.named_descriptor);
  std::string entry = call.named_class.empty() ? chosen : short_class(call.named_class) + "." + chosen;
  table.rows.push_back({fmt::format("{} @{}", call.method, call.bci),
                        fmt::format("{} #{} {}", call.instruction, call.pool_index, entry)});
  if (!call.rivals.empty()) {
    table.rows.push_back({"  overload", fmt::format("the declared types chose {} at compile time, over {}", chosen,
                                                    fmt::join(rivals_of(call), ", "))});
  }
  table.rows.push_back({"  bound", how_bound(call)});
  for (const report::Lookup& lookup : call.receivers) {
    table.rows.push_back({"  on " + short_class(lookup.klass),
                          fmt::format("looks in {}; {}", short_classes(lookup.path, ", "), outcome_of(lookup, call))});
  }
}

std::string milliseconds(int64_t ns) { return fmt::format("{:.1f}", static_cast<double>(ns) / 1e6); }

std::string calls_to(const report::Site& site) {
  size_t dot = site.callee.rfind('.');
  return dot == std::string::npos ? site.callee : short_class(site.callee.substr(0, dot)) + site.callee.substr(dot);
}

// A row for each event, except that what a compilation inlined joins its choice of dispatch, each method once.
std::vector<Words> decisions_at(const report::Site& site) {
  std::vector<Words> rows;
  const report::Decision* last = nullptr;
  std::set<std::pair<uint32_t, std::string>> inlined;
  for (const report::Decision& event : site.history) {
    if (event.kind == "inlined" && !inlined.emplace(event.compilation, event.reason).second) continue;
    bool continues = last != nullptr && last->compilation == event.compilation && event.kind == "inlined";
    if (continues) {
      rows.back()[2] += (last->kind == "inlined" ? ", " : "; inlined ") + event.reason;
    } else {
      rows.push_back({milliseconds(event.time_ns), to_string(event.compilation), describe(event)});
    }
    last = &event;
  }
  return rows;
}

// Repeats of a decision share a row.
Table history_of(const report::Site& site, const std::vector<Source>& sources) {
  constexpr size_t kMostRows = 24;
  Table table{fmt::format("{} at {}", calls_to(site), source_line(sources, site.file, site.line)),
              {"ms", "compilations", "decision"}};
  for (const Words& row : decisions_at(site)) {
    if (table.rows.empty() || table.rows.back()[2] != row[2]) {
      table.rows.push_back(row);
    } else if (table.rows.back()[1] != row[1]) {
      table.rows.back()[1] = table.rows.back()[1].substr(0, table.rows.back()[1].find('-')) + "-" + row[1];
    }
  }
  if (table.rows.size() > kMostRows) {
    size_t left_out = table.rows.size() - kMostRows;
    auto gap = table.rows.erase(table.rows.begin() + kMostRows / 2, table.rows.end() - kMostRows / 2);
    table.rows.insert(gap, {fmt::format("... {} more, which --format json has", left_out)});
  }
  return table;
}

}  // namespace

std::string receiver_shares(const report::Site& site) {
  constexpr size_t kMostShown = 8;
  Words shares;
  for (const report::Receiver& receiver : site.receivers) {
    if (shares.size() == kMostShown)
      return fmt::format("{}, and {} more", fmt::join(shares, ", "), site.receivers.size() - kMostShown);
    shares.push_back(fmt::format("{} {:.1f}%", short_class(receiver.klass),
                                 100.0 * static_cast<double>(receiver.count) / static_cast<double>(site.calls)));
  }
  return fmt::format("{}", fmt::join(shares, ", "));
}

std::string describe(const report::Decision& event) {
  std::string text = event.kind == "dispatched" ? event.choice
                     : event.choice.empty()     ? event.kind
                                                : event.kind + " " + event.choice;
  if (!event.classes.empty()) text += " [" + short_classes(event.classes, ", ") + "]";
  return event.reason.empty() ? text : text + ": " + event.reason;
}

View view_of(const ClassTables& tables) {
  Table slots{"vtable of " + tables.klass,
              {"slot", "offset", "method", "runs in " + short_class(tables.klass), "in " + short_class(tables.parent),
               "origin"}};
  if (tables.parent.empty()) slots.headings[4] = "no parent";
  Table interfaces{"Interface table", {"slot", "method", "runs"}};
  Table others{"Methods with no slot", {"method", "why"}};
  Table records{"", {"index", "offset", "name", "descriptor", "owner", "parent_owner", "origin"}};
  for (const report::Slot& slot : tables.slots) {
    std::string index = to_string(slot.index), offset = to_string(slot.offset);
    slots.rows.push_back({index, offset, signature(slot.name, slot.descriptor),
                          short_class(slot.owner) + (slot.abstract ? " (abstract)" : ""),
                          short_class(slot.parent_owner), slot.origin});
    records.rows.push_back({index, offset, slot.name, slot.descriptor, slot.owner, slot.parent_owner, slot.origin});
  }
  for (const report::InterfaceEntry& entry : tables.interface_table) {
    std::string runs = !entry.error.empty()  ? "throws " + entry.error
                       : entry.owner.empty() ? "(abstract)"
                                             : short_class(entry.owner);
    interfaces.rows.push_back({to_string(entry.home_slot),
                               short_class(entry.interface) + "." + signature(entry.name, entry.descriptor), runs});
  }
  for (const report::Unslotted& method : tables.no_slot)
    others.rows.push_back({signature(method.name, method.descriptor), method.why});
  return {{slots, interfaces, others}, records};
}

View view_of(const Explanation& explanation) {
  View view{{},
            {"",
             {"file", "line", "method", "bci", "instruction", "pool_index", "named_class", "chosen", "rivals",
              "bound_by", "table", "slot", "receiver", "path", "owner", "error"}}};
  for (const report::Call& call : explanation.calls) {
    std::string title = source_line(explanation.sources, call.file.empty() ? call.klass : call.file, call.line);
    if (view.tables.empty() || view.tables.back().title != title) view.tables.push_back({title});
    add_call(view.tables.back(), call);

    Words record{call.file,
                 to_string(call.line),
                 call.method,
                 to_string(call.bci),
                 call.instruction,
                 to_string(call.pool_index),
                 call.named_class,
                 signature(call.named_method, call.named_descriptor),
                 fmt::format("{}", fmt::join(rivals_of(call), " ")),
                 call.bound_by,
                 call.table,
                 to_string(call.slot)};
    if (call.receivers.empty()) view.records.rows.push_back(record + Words{"", "", call.owner, call.error});
    for (const report::Lookup& lookup : call.receivers) {
      view.records.rows.push_back(
          record + Words{lookup.klass, fmt::format("{}", fmt::join(lookup.path, " ")), lookup.owner, lookup.error});
    }
  }
  return view;
}

View view_of(const Sites& sites) {
  Table summary{"Call sites, hottest first", {"calls", "site", "instruction", "callee", "hits", "misses", "receivers"}};
  View view{{summary},
            {"",
             {"file", "line", "class", "method", "bci", "instruction", "callee", "calls", "hits", "misses", "receivers",
              "last_decision"}}};
  for (const report::Site& site : sites.sites) {
    std::string calls = to_string(site.calls), hits = to_string(site.hits), misses = to_string(site.misses);
    bool is_tested = site.hits + site.misses > 0;
    view.tables[0].rows.push_back({calls, where(site), site.instruction, calls_to(site), is_tested ? hits : "",
                                   is_tested ? misses : "", receiver_shares(site)});
    view.tables.push_back(history_of(site, sites.sources));
    Words receivers;
    for (const report::Receiver& receiver : site.receivers)
      receivers.push_back(fmt::format("{}={}", receiver.klass, receiver.count));
    view.records.rows.push_back({site.file, to_string(site.line), site.klass, site.method, to_string(site.bci),
                                 site.instruction, site.callee, calls, hits, misses,
                                 fmt::format("{}", fmt::join(receivers, " ")),
                                 site.history.empty() ? "" : describe(site.history.back())});
  }
  Table failures{"Discarded code", {"ms", "where", "what happened"}};
  for (const report::Decision& event : sites.events) {
    if (event.kind != "compiled") failures.rows.push_back({milliseconds(event.time_ns), where(event), describe(event)});
  }
  view.tables.push_back(failures);
  if (sites.exit_status != 0)
    view.tables.push_back({"The program failed", {}, {{fmt::format("Its exit status was {}.", sites.exit_status)}}});
  return view;
}

View view_of(const Disassembly& disassembly) {
  View view{{}, {"", {"listing", "tier", "address", "bytes", "text", "file", "line"}}};
  for (const Listing& listing : disassembly.listings) {
    Table table{listing.title};
    std::string shown;
    uint64_t next = 0;
    for (const MachineInstruction& instruction : listing.instructions) {
      std::string source = source_line(disassembly.sources, instruction.file, instruction.line);
      if (std::exchange(shown, source) != source && !source.empty()) {
        table.rows.push_back({"; " + source});
      } else if (next != 0 && next != instruction.address) {
        table.rows.push_back({"..."});
      }
      next = instruction.address + instruction.bytes.size() / 2;
      std::string address = fmt::format("{:#x}", instruction.address);
      table.rows.push_back({address, instruction.text});
      view.records.rows.push_back({listing.title, listing.tier, address, instruction.bytes, instruction.text,
                                   instruction.file, to_string(instruction.line)});
    }
    view.tables.push_back(table);
  }
  return view;
}

}  // namespace demi::lab
