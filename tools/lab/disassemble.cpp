// The asm command: machine code as text, with names in place of addresses.
#include "tools/lab/disassemble.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tools/lab/commands.h"
#include "tools/lab/views/decoder.h"

namespace demi::lab {
namespace {

// A line's code is its own, and that of the methods that were inlined there.
class LineFilter {
 public:
  LineFilter(std::string where, const std::vector<report::Decision>& events) : where_(std::move(where)) {
    for (const report::Decision& event : events) files_[event.klass] = event.file;
  }

  bool holds(const report::CodePosition& position) {
    return report::names_place(where_, position) ||
           std::ranges::any_of(position.callers, [&](const report::Caller& call) {
             return report::names_place(where_, {call.klass, call.method, {}, files_[call.klass], call.line});
           });
  }

 private:
  std::string where_;
  // By class, since a caller names no file.
  std::map<std::string, std::string> files_;
};

// Without a filter it has every instruction.
Listing list(const report::Code& code, LineFilter* filter) {
  std::map<uint64_t, std::string> names;
  for (const report::CodeName& name : code.names) names[name.address] = name.text;
  Listing listing{code.title, code.tier, {}, code.compiled_at_exit};
  auto next_position = code.positions.begin();
  report::CodePosition position;
  for (const auto& [offset, length, text] :
       decode(code.bytes, code.address, [&](uint64_t address) { return names[address]; })) {
    for (; next_position != code.positions.end() && next_position->offset <= offset; ++next_position)
      position = *next_position;
    if (filter != nullptr && !filter->holds(position)) continue;
    const uint8_t* bytes = &code.bytes[offset];
    listing.instructions.push_back({code.address + offset, fmt::format("{:02x}", fmt::join(bytes, bytes + length, "")),
                                    text, position.file, position.line});
  }
  return listing;
}

}  // namespace

Listing listing_of(const report::Code& code) { return list(code, nullptr); }

Disassembly disassemble(const Program& program, const std::string& where) {
  Observation run = observe(Words{"--jit-sync", "--report-code=" + where} + program.flags() + program.launch());
  bool is_one_line = where.find(':') != std::string::npos;
  LineFilter line(where, run.require_report().events);
  Disassembly result;
  std::vector<report::Place> places;
  // What the instructions that are shown mention. A stub comes after the code that names it.
  std::string mentioned;
  for (const report::Code& code : run.report->code) {
    bool is_stub = code.tier == "stub";
    if (is_stub && mentioned.find("<" + code.title + ">") == std::string::npos) continue;
    Listing listing = list(code, is_one_line && !is_stub ? &line : nullptr);
    for (const MachineInstruction& instruction : listing.instructions) mentioned += instruction.text;
    places.insert(places.end(), code.positions.begin(), code.positions.end());
    if (!listing.instructions.empty()) result.listings.push_back(std::move(listing));
  }
  if (result.listings.empty())
    throw std::runtime_error(where + " has no machine code of its own: it never ran, or was optimized away");
  result.sources = program.sources_of(places);
  return result;
}

}  // namespace demi::lab
