// The asm command: machine code as text, with names in place of addresses.
#include <Zydis/Zydis.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "tools/lab/commands.h"

namespace demi::lab {
namespace {

using Names = std::map<uint64_t, std::string>;
using Filter = std::function<bool(const report::Place&)>;

// A line's code is its own, and that of the methods that were inlined there.
Filter code_of_line(const std::string& where, uint32_t compilation, const std::vector<report::Decision>& events) {
  std::set<std::string> inlined;
  auto belongs = [where](const std::set<std::string>& methods, const report::Place& place) {
    return report::names_place(where, place) || methods.contains(place.klass + "." + place.method);
  };
  for (const report::Decision& event : events) {
    if (event.kind == "inlined" && event.compilation == compilation && belongs(inlined, event))
      inlined.insert(event.reason);
  }
  return std::bind_front(belongs, inlined);
}

std::string with_names(const std::string& text, const Names& names) {
  std::string named;
  size_t done = 0;
  for (size_t start = 0; (start = text.find("0x", done)) != std::string::npos;) {
    size_t length = 0;
    auto name = names.find(std::stoull(text.substr(start, 18), &length, 16));
    named +=
        text.substr(done, start - done) + (name != names.end() ? "<" + name->second + ">" : text.substr(start, length));
    done = start + length;
  }
  return named + text.substr(done);
}

class Disassembler {
 public:
  Disassembler() {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&formatter_, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
  }

  Listing list(const report::Code& code, const Filter& is_shown) const {
    Names names;
    for (const report::CodeName& name : code.names) names[name.address] = name.text;
    Listing listing{code.title, code.tier, {}};
    auto next_position = code.positions.begin();
    report::Place place;
    for (size_t offset = 0; offset < code.bytes.size();) {
      for (; next_position != code.positions.end() && next_position->offset <= offset; ++next_position)
        place = *next_position;
      auto [length, text] = decode(code, offset);
      const uint8_t* bytes = &code.bytes[offset];
      if (is_shown(place))
        listing.instructions.push_back({code.address + offset,
                                        fmt::format("{:02x}", fmt::join(bytes, bytes + length, "")),
                                        with_names(text, names), place.file, place.line});
      offset += length;
    }
    return listing;
  }

 private:
  std::pair<size_t, std::string> decode(const report::Code& code, size_t offset) const {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder_, &code.bytes[offset], code.bytes.size() - offset, &instruction, operands)))
      return {1, "(data)"};
    char text[256];
    ZydisFormatterFormatInstruction(&formatter_, &instruction, operands, instruction.operand_count_visible, text,
                                    sizeof text, code.address + offset, nullptr);
    return {instruction.length, text};
  }

  ZydisDecoder decoder_;
  ZydisFormatter formatter_;
};

}  // namespace

Disassembly disassemble(const Program& program, const std::string& where) {
  Observation run = observe(Words{"--jit-sync", "--report-code=" + where} + program.flags() + program.launch());
  bool is_one_line = where.find(':') != std::string::npos;
  Disassembler disassembler;
  Disassembly result;
  std::vector<report::Place> places;
  // What the instructions that are shown mention. A stub comes after the code that names it.
  std::string mentioned;
  for (const report::Code& code : run.require_report().code) {
    bool is_stub = code.tier == "stub";
    if (is_stub && mentioned.find("<" + code.title + ">") == std::string::npos) continue;
    Filter is_shown = [](const report::Place&) { return true; };
    if (is_one_line && !is_stub) is_shown = code_of_line(where, code.compilation, run.report->events);
    Listing listing = disassembler.list(code, is_shown);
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
