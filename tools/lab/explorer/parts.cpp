#include "tools/lab/explorer/parts.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <stdexcept>

#include "tools/lab/views/decoder.h"
#include "tools/report/journal_json.h"

namespace demi::lab {

DEMI_JSON(TreeRow, origin, kind, callee, choice, classes, reason, count)

namespace {

using report::Json;

// Higher levels take twice as long to save a tenth.
constexpr int kCompressionLevel = 4;

std::string in_base64(std::span<const uint8_t> bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t start = 0; start < bytes.size(); start += 3) {
    size_t count = std::min<size_t>(bytes.size() - start, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < count; ++i) bits |= bytes[start + i] << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= count ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

std::string pack_json(const Json& json) { return pack(report::dump(json, -1)); }

// "OFFSET ORIGIN SAMPLES TEXT" for each instruction. A jump within the code names the offset that it goes to.
std::string assembly_of(const CompilationDetails& compilation, const std::vector<report::CodeName>& stub_names) {
  const report::JournalCode& code = compilation.code;
  std::unordered_map<uint64_t, std::string_view> names;
  for (const auto* list : {&stub_names, &code.names}) {
    for (const report::CodeName& name : *list) names[name.address] = name.text;
  }
  auto name_of = [&](uint64_t address) {
    if (auto known = names.find(address); known != names.end()) return std::string(known->second);
    return address - code.address < code.bytes.size() ? fmt::format("+{:x}", address - code.address) : "";
  };
  std::string assembly;
  size_t position = 0;
  int origin = -1;
  auto sampled = compilation.samples.begin();
  for (auto& [offset, length, text] : decode(code.bytes, code.address, name_of)) {
    for (; position < code.positions.size() && std::cmp_less_equal(code.positions[position], offset); position += 2)
      origin = code.positions.at(position + 1);
    uint64_t samples = 0;
    for (; sampled != compilation.samples.end() && sampled->first < offset + length; ++sampled)
      samples += sampled->second;
    std::ranges::replace(text, '\n', ' ');
    fmt::format_to(std::back_inserter(assembly), "{} {} {} {}\n", offset, origin, samples, text);
  }
  return assembly;
}

}  // namespace

std::string pack(std::string_view json) {
  uLongf size = compressBound(json.size());
  std::vector<uint8_t> bytes(size);
  if (compress2(bytes.data(), &size, reinterpret_cast<const Bytef*>(json.data()), json.size(), kCompressionLevel) !=
      Z_OK)
    throw std::runtime_error("there is not enough memory to compress the page");
  return in_base64({bytes.data(), size});
}

std::string pack_source(const std::vector<std::string>& lines) { return pack_json(lines); }

std::string pack_bytecode(const RunIndex& index, const std::vector<int>& methods) {
  Json json = Json::object();
  for (int method : methods) {
    const MethodDetails& details = index.methods[method];
    json[std::to_string(method)] = {{"bytecode", details.bytecode}, {"samples", details.samples}};
  }
  return pack_json(json);
}

std::string pack_code(const RunIndex& index, const CompilationDetails& compilation) {
  return pack_json({{"origins", compilation.code.origins},
                    {"tree", compilation.tree},
                    {"address", compilation.code.address},
                    {"assembly", assembly_of(compilation, index.stub_names)}});
}

std::string pack_graphs(const CompilationDetails& compilation) { return pack_json(compilation.graphs); }

}  // namespace demi::lab
