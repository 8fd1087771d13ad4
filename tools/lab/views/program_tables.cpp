// The tables of the commands that look at a program: vtable, explain and asm.
#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "tools/lab/views/names.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {
namespace {

using std::to_string;

// "Dog", or "int[]" for "[I".
std::string type_name(const std::string& klass) {
  if (!klass.starts_with('[')) return short_class(klass);
  std::string listed = signature("", "(" + klass + ")");
  return listed.substr(1, listed.size() - 2);
}

// "Dog copy()". A bridge and its method may differ in nothing but the result.
std::string with_result(const std::string& name, const std::string& descriptor) {
  std::string result = descriptor.substr(descriptor.find(')') + 1);
  std::string listed = result == "V" ? "(void)" : signature("", "(" + result + ")");
  return listed.substr(1, listed.size() - 2) + " " + signature(name, descriptor);
}

std::string forwards_text(const std::vector<report::MethodName>& forwards) {
  Words methods;
  for (const report::MethodName& method : forwards)
    methods.push_back(with_result(short_method(method.klass, method.name), method.descriptor));
  return fmt::format("{}", fmt::join(methods, ", then "));
}

std::string bridge_note(const std::vector<report::MethodName>& forwards) {
  return forwards.empty() ? "" : ", a bridge to " + forwards_text(forwards);
}

std::string how_bound(const report::Call& call) {
  if (!call.error.empty()) return "never: resolution throws " + call.error;
  if (call.bound_by == "bootstrap") return "by its bootstrap method, when it first runs";
  if (call.bound_by == "resolution")
    return fmt::format("at resolution, to the method in {}{}{}{}", short_class(call.owner), bridge_note(call.forwards),
                       call.why.empty() ? "" : ": ", call.why);
  return fmt::format("by the receiver, through {} slot {}", call.table == "vtable" ? "vtable" : "interface table",
                     call.slot);
}

std::string outcome_of(const report::Lookup& lookup, const report::Call& call) {
  if (!lookup.error.empty()) return "throws " + lookup.error;
  bool is_lambdas_own = !lookup.made_at.empty() && lookup.owner == lookup.klass;
  return "runs " + short_method(lookup.owner, call.named_method) +
         (is_lambdas_own ? ", which calls " + forwards_text(lookup.forwards) : bridge_note(lookup.forwards));
}

// A class that is nested elsewhere than the caller keeps its outer class's name: many are called Itr.
std::string receiver_name(const report::Lookup& lookup, const report::Call& call) {
  if (!lookup.made_at.empty()) return "lambda " + lookup.made_at;
  auto outermost = [](const std::string& klass) { return klass.substr(0, klass.find('$')); };
  bool is_short = lookup.klass.starts_with('[') || outermost(lookup.klass) == outermost(call.klass);
  return is_short ? type_name(lookup.klass) : lookup.klass.substr(lookup.klass.rfind('.') + 1);
}

Words row_of(const report::Lookup& lookup, const report::Call& call) {
  Words path;
  for (const std::string& klass : lookup.path) path.push_back(type_name(klass));
  return {"  on " + receiver_name(lookup, call),
          fmt::format("looks in {}; {}", fmt::join(path, ", "), outcome_of(lookup, call))};
}

Words rivals_of(const report::Call& call) {
  Words rivals;
  for (const std::string& descriptor : call.rivals) rivals.push_back(signature(call.named_method, descriptor));
  return rivals;
}

void add_call(Table& table, const report::Call& call) {
  std::string chosen = signature(call.named_method, call.named_descriptor);
  std::string entry = call.named_class.empty() ? chosen : type_name(call.named_class) + "." + chosen;
  table.rows.push_back({fmt::format("{}{} @{}", call.in_bridge ? "bridge " : "", call.method, call.bci),
                        fmt::format("{} #{} {}", call.instruction, call.pool_index, entry)});
  if (!call.rivals.empty()) {
    table.rows.push_back({"  overload", fmt::format("the declared types chose {} at compile time, over {}", chosen,
                                                    fmt::join(rivals_of(call), ", "))});
  }
  table.rows.push_back({"  bound", how_bound(call)});
  constexpr size_t kMostReceivers = 40;
  for (const report::Lookup& lookup : std::span(call.receivers).first(std::min(call.receivers.size(), kMostReceivers)))
    table.rows.push_back(row_of(lookup, call));
  if (size_t count = call.receivers.size(); count > kMostReceivers) {
    table.rows.push_back({"  on", fmt::format("{} more, which --format csv has", count - kMostReceivers)});
  } else if (count == 0 && call.bound_by == "receiver") {
    table.rows.push_back({"  on", "nothing that the program has or gets is a " + type_name(call.named_class)});
  }
}

// With its result, if another of the methods has the same name and parameters.
template <typename Method>
std::string label_among(const std::vector<Method>& methods, const Method& method) {
  auto parameters = [](const Method& each) { return each.descriptor.substr(0, each.descriptor.find(')')); };
  bool has_twin = std::ranges::any_of(methods, [&](const Method& other) {
    return other.name == method.name && other.descriptor != method.descriptor &&
           parameters(other) == parameters(method);
  });
  return (has_twin ? with_result : signature)(method.name, method.descriptor);
}

}  // namespace

View view_of(const ClassTables& tables) {
  Table slots{"vtable of " + tables.klass,
              {"slot", "offset", "method", "runs in " + short_class(tables.klass), "in " + short_class(tables.parent),
               "origin"}};
  if (tables.parent.empty()) slots.headings[4] = "no parent";
  Table interfaces{"Interface table", {"slot", "method", "runs"}};
  Table others{"Methods with no slot", {"method", "why"}};
  Table records{"", {"index", "offset", "name", "descriptor", "owner", "parent_owner", "origin", "forwards"}};
  for (const report::Slot& slot : tables.slots) {
    std::string index = to_string(slot.index), offset = to_string(slot.offset);
    slots.rows.push_back({index, offset, label_among(tables.slots, slot),
                          short_class(slot.owner) + (slot.abstract ? " (abstract)" : bridge_note(slot.forwards)),
                          short_class(slot.parent_owner), slot.origin});
    records.rows.push_back({index, offset, slot.name, slot.descriptor, slot.owner, slot.parent_owner, slot.origin,
                            forwards_text(slot.forwards)});
  }
  for (const report::InterfaceEntry& entry : tables.interface_table) {
    std::string runs = !entry.error.empty()  ? "throws " + entry.error
                       : entry.owner.empty() ? "(abstract)"
                                             : short_class(entry.owner) + bridge_note(entry.forwards);
    interfaces.rows.push_back({to_string(entry.home_slot),
                               short_class(entry.interface) + "." + signature(entry.name, entry.descriptor), runs});
  }
  for (const report::Unslotted& method : tables.no_slot)
    others.rows.push_back({label_among(tables.no_slot, method) + bridge_note(method.forwards), method.why});
  return {{slots, interfaces, others}, records};
}

View view_of(const Explanation& explanation) {
  View view{{},
            {"",
             {"file", "line", "method", "bci", "instruction", "pool_index", "named_class", "chosen", "rivals",
              "bound_by", "table", "slot", "receiver", "path", "owner", "error", "forwards", "made_at"}}};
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
    if (call.receivers.empty())
      view.records.rows.push_back(record + Words{"", "", call.owner, call.error, forwards_text(call.forwards), ""});
    for (const report::Lookup& lookup : call.receivers) {
      view.records.rows.push_back(record + Words{lookup.klass, fmt::format("{}", fmt::join(lookup.path, " ")),
                                                 lookup.owner, lookup.error, forwards_text(lookup.forwards),
                                                 lookup.made_at});
    }
  }
  return view;
}

View view_of(const Disassembly& disassembly) {
  View view{{}, {"", {"listing", "tier", "address", "bytes", "text", "file", "line", "compiled_at_exit"}}};
  for (const Listing& listing : disassembly.listings) {
    Table table{listing.title};
    if (listing.compiled_at_exit) {
      table.title += ": this code did not run";
      table.rows.push_back(
          {"The method had no code of its own, so it was compiled at exit, with little or no profile."});
    }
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
                                   instruction.file, to_string(instruction.line),
                                   listing.compiled_at_exit ? "true" : "false"});
    }
    view.tables.push_back(table);
  }
  return view;
}

}  // namespace demi::lab
