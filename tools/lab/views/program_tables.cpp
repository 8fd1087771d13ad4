// The tables of the commands that look at a program: vtable, explain and asm.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tools/lab/views/names.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using std::to_string;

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

}  // namespace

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
    std::string title = source_line(explanation.sources, call);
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
