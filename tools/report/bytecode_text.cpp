#include "tools/report/bytecode_text.h"

#include <fmt/format.h>

#include <bit>

#include "runtime/records/class.h"
#include "runtime/records/constant_pool.h"
#include "runtime/records/unicode.h"
#include "vm/bytecode/instruction.h"

namespace demi::report {
namespace {

// Strings may be tens of thousands of characters long.
constexpr size_t kLongestString = 200;

// It holds no newline.
std::string escaped(std::string_view modified_utf8) {
  std::string text;
  for (char letter : to_utf8(modified_utf8)) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter == '\n'                ? "\\n"
            : letter >= 0 && letter < ' ' ? fmt::format("\\u{:04x}", +letter)
                                          : std::string{letter};
  }
  return text;
}

std::string constant_text(const ConstantPool& pool, int index) {
  auto member = [&](const char* separator) {
    return escaped(pool.member(index).name) + separator + escaped(pool.member(index).descriptor);
  };
  auto holder = [&] {
    std::string_view name = pool.member_class_name(index);
    return escaped(name.starts_with('[') ? name : name.substr(name.rfind('/') + 1)) + ".";
  };
  switch (pool.tag(index)) {
    case Tag::kInteger: return std::to_string(static_cast<int32_t>(pool.bits32(index)));
    case Tag::kLong: return fmt::format("{}L", static_cast<int64_t>(pool.bits64(index)));
    case Tag::kFloat: return fmt::format("{}F", std::bit_cast<float>(pool.bits32(index)));
    case Tag::kDouble: return fmt::format("{}D", std::bit_cast<double>(pool.bits64(index)));
    case Tag::kString: {
      std::string_view text = pool.text(index);
      return '"' + escaped(text.substr(0, kLongestString)) + (text.size() > kLongestString ? "\"..." : "\"");
    }
    case Tag::kClass:
    case Tag::kMethodType: return escaped(pool.text(index));
    case Tag::kFieldRef: return holder() + member(" ");
    case Tag::kMethodRef:
    case Tag::kInterfaceMethodRef: return holder() + member("");
    case Tag::kDynamic: return member(" ");
    case Tag::kInvokeDynamic: return member("");
    case Tag::kMethodHandle: return "handle of " + constant_text(pool, pool.handle_member(index));
    default: return fmt::format("#{}", index);
  }
}

std::string cases_text(const SwitchTable& table) {
  std::string text;
  for (int index = 0; index < table.size(); ++index)
    text += fmt::format("{}: {}, ", table.key(index), table.target(index));
  return text + fmt::format("default: {}", table.target(table.size()));
}

std::string operands_text(const Method& method, const Instruction& instruction) {
  switch (info(instruction.written).form) {
    case OperandForm::kNone: return "";
    case OperandForm::kPoolByte:
    case OperandForm::kPool:
    case OperandForm::kPoolCount:
    case OperandForm::kPoolCountZero: {
      std::string constant = " " + constant_text(method.pool(), instruction.operand);
      return instruction.opcode == Opcode::kMultianewarray ? fmt::format("{}, {}", constant, instruction.count)
                                                           : constant;
    }
    case OperandForm::kIncrement: return fmt::format(" {}, {}", instruction.operand, instruction.count);
    case OperandForm::kElementType: return {' ', static_cast<char>(newarray_type(instruction.operand))};
    case OperandForm::kSwitch: return " " + cases_text({method.bytecode, instruction.bci});
    default: return fmt::format(" {}", instruction.operand);
  }
}

}  // namespace

std::string bytecode_text(const Method& method) {
  std::string text;
  for (const Instruction& instruction : Instructions(method.bytecode)) {
    fmt::format_to(std::back_inserter(text), "{} {} {}{}\n", instruction.bci, method.line_at(instruction.bci),
                   info(instruction.written).name, operands_text(method, instruction));
  }
  return text;
}

}  // namespace demi::report
