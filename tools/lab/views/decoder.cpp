#include "tools/lab/views/decoder.h"

#include <Zydis/Zydis.h>

namespace demi::lab {
namespace {

std::string with_names(const std::string& text, const std::function<std::string(uint64_t)>& name_of) {
  std::string named;
  size_t done = 0;
  for (size_t start = 0; (start = text.find("0x", done)) != std::string::npos;) {
    size_t length = 0;
    std::string name = name_of(std::stoull(text.substr(start, 18), &length, 16));
    named += text.substr(done, start - done) + (!name.empty() ? "<" + name + ">" : text.substr(start, length));
    done = start + length;
  }
  return named + text.substr(done);
}

}  // namespace

std::vector<DecodedInstruction> decode(std::span<const uint8_t> code, uint64_t address,
                                       const std::function<std::string(uint64_t)>& name_of) {
  ZydisDecoder decoder;
  ZydisFormatter formatter;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
  std::vector<DecodedInstruction> decoded;
  for (size_t offset = 0; offset < code.size(); offset += decoded.back().length) {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, &code[offset], code.size() - offset, &instruction, operands))) {
      decoded.push_back({offset, 1, "(data)"});
      continue;
    }
    char text[256];
    ZydisFormatterFormatInstruction(&formatter, &instruction, operands, instruction.operand_count_visible, text,
                                    sizeof text, address + offset, nullptr);
    decoded.push_back({offset, instruction.length, with_names(text, name_of)});
  }
  return decoded;
}

}  // namespace demi::lab
