// The message of a NullPointerException that an instruction threw: what it could not do, and which expression was null.
// It is worked out from the bytecode when it is first asked for, in the words that `java` uses.
#include <map>
#include <string>
#include <vector>

#include "runtime/records/attributes.h"
#include "runtime/records/names.h"
#include "vm/bytecode/stack_effect.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/strings.h"
#include "vm/options.h"

namespace demi {
namespace {

constexpr int kNoSource = -1;
constexpr int kMaxDetail = 5;
// Variables beyond these count as written.
constexpr int kTrackedVariables = 64;

struct Sources {
  // For each slot of the operand stack, the instruction that pushed it, if that is the same on every path.
  std::vector<int> stack;
  uint64_t written = 0;
  bool operator==(const Sources&) const = default;
};

void apply(const Method& method, const Instruction& instruction, Sources& sources) {
  std::vector<int>& stack = sources.stack;
  if (instruction.opcode == Opcode::kCheckcast) return;
  if (is_store(instruction.opcode) && instruction.operand < kTrackedVariables) {
    sources.written |= uint64_t{1} << instruction.operand;
  }
  apply_to_stack(method, instruction, stack, [&](Type /*type*/) { return instruction.bci; });
}

// Before each instruction, but those that only a ret leads to. A handler starts afresh.
std::map<int, Sources> trace_sources(const Method& method) {
  std::map<int, Sources> before;
  std::vector<int> pending;
  auto reach = [&](int bci, const Sources& sources) {
    auto [place, is_new] = before.try_emplace(bci, sources);
    Sources merged = place->second;
    merged.written |= sources.written;
    for (size_t slot = 0; slot < std::min(merged.stack.size(), sources.stack.size()); ++slot) {
      if (merged.stack[slot] != sources.stack[slot]) merged.stack[slot] = kNoSource;
    }
    if (std::exchange(place->second, merged) != merged || is_new) pending.push_back(bci);
  };
  reach(0, {});
  for (int index = 0; index < method.handler_count(); ++index) reach(method.handler(index).target, {{kNoSource}});
  while (!pending.empty()) {
    Instruction instruction = decode(method.bytecode, pending.back());
    pending.pop_back();
    Sources sources = before[instruction.bci];
    apply(method, instruction, sources);
    // As in `java`, what a loop goes on to write does not count at its head.
    for_each_target(method.bytecode, instruction, [&](int target) {
      if (target > instruction.bci || !before.contains(target)) reach(target, sources);
    });
    if (instruction.falls_through() && instruction.opcode != Opcode::kJsr) reach(instruction.next(), sources);
  }
  return before;
}

std::string without_package(const std::string& type, bool may_continue) {
  for (const std::string& common : {dotted(jdk::object.class_name()), dotted(jdk::string.class_name())}) {
    if (may_continue ? type.starts_with(common) : type == common) return type.substr(common.rfind('.') + 1);
  }
  return type;
}

class NullMessage {
 public:
  explicit NullMessage(const Method& method) : method_(method), pool_(method.pool()) {}

  // Empty if the instruction cannot have thrown it: the exception was made on purpose.
  std::string of(int bci) {
    Instruction instruction = decode(method_.bytecode, bci);
    std::string action = failed_action(instruction);
    if (action.empty()) return {};
    before_ = trace_sources(method_);
    if (!before_.contains(bci)) return action;
    std::string culprit = expression(instruction, 0, kMaxDetail);
    if (culprit.empty()) return action;
    bool is_result = is_invoke(decode(method_.bytecode, source_of(instruction, 0)).opcode);
    return action + " because " + (is_result ? "the return value of \"" : "\"") + culprit + "\" is null";
  }

 private:
  std::string name_of(const Instruction& instruction) const {
    return std::string(pool_.member(instruction.operand).name);
  }

  std::string qualified_name(const Instruction& instruction) const {
    return without_package(dotted(pool_.member_class_name(instruction.operand)), false) + "." + name_of(instruction);
  }

  std::string signature(const Instruction& call) const {
    std::string parameters;
    for_each_parameter(pool_.member(call.operand).descriptor, [&](Type /*type*/, std::string_view descriptor) {
      parameters += (parameters.empty() ? "" : ", ") + without_package(source_type(descriptor), true);
    });
    return qualified_name(call) + "(" + parameters + ")";
  }

  std::string failed_action(const Instruction& instruction) const {
    Opcode opcode = instruction.opcode;
    if (is_array_load(opcode) || is_array_store(opcode)) {
      Type type = element_type(opcode);
      std::string elements(type == Type::kRef ? "object" : keyword_of(type));
      if (type == Type::kByte) elements += "/boolean";
      return (is_array_load(opcode) ? "Cannot load from " : "Cannot store to ") + elements + " array";
    }
    switch (opcode) {
      case Opcode::kArraylength: return "Cannot read the array length";
      case Opcode::kAthrow: return "Cannot throw exception";
      case Opcode::kMonitorenter: return "Cannot enter synchronized block";
      case Opcode::kMonitorexit: return "Cannot exit synchronized block";
      case Opcode::kGetfield: return "Cannot read field \"" + name_of(instruction) + "\"";
      case Opcode::kPutfield: return "Cannot assign field \"" + name_of(instruction) + "\"";
      case Opcode::kInvokevirtual:
      case Opcode::kInvokespecial:
      case Opcode::kInvokeinterface:
        return name_of(instruction) == "<init>" ? "" : "Cannot invoke \"" + signature(instruction) + "\"";
      default: return {};
    }
  }

  // Operands are counted in slots, from the instruction's deepest.
  int source_of(const Instruction& user, int operand) {
    const std::vector<int>& stack = before_[user.bci].stack;
    return stack[stack.size() - stack_effect(method_, user).popped + operand];
  }

  // Empty if it is not known.
  std::string expression(const Instruction& user, int operand, int detail) {
    if (detail == 0 || source_of(user, operand) == kNoSource) return {};
    Instruction source = decode(method_.bytecode, source_of(user, operand));
    auto part = [&](int index, int part_detail, const char* unknown) {
      std::string text = expression(source, index, part_detail);
      return text.empty() ? unknown : text;
    };
    switch (source.opcode) {
      case Opcode::kIload:
      case Opcode::kAload: return variable_name(source, before_[user.bci].written);
      case Opcode::kAconstNull: return "null";
      case Opcode::kIconst: return std::to_string(source.operand);
      case Opcode::kIaload:
      case Opcode::kAaload: return part(0, detail - 1, "<array>") + "[" + part(1, detail, "...") + "]";
      case Opcode::kGetstatic: return qualified_name(source);
      case Opcode::kGetfield: {
        std::string object = part(0, detail - 1, "");
        return object + (object.empty() ? "" : ".") + name_of(source);
      }
      default: return is_invoke(source.opcode) && source.opcode != Opcode::kInvokedynamic ? signature(source) : "";
    }
  }

  std::string variable_name(const Instruction& load, uint64_t written) const {
    constexpr size_t kRowBytes = 10;
    Bytes table = find_attribute(pool_, code_attributes(method_), "LocalVariableTable");
    int bci = method_.written_bci(load.bci);
    for (size_t offset = 2; offset + kRowBytes <= table.size(); offset += kRowBytes) {
      const uint8_t* row = &table[offset];
      bool covers = bci >= read_u2(row) && bci <= read_u2(row) + read_u2(row + 2);
      if (covers && read_u2(row + 8) == load.operand) return std::string(pool_.utf8(read_u2(row + 4)));
    }
    std::string name = "<local" + std::to_string(load.operand) + ">";
    if (load.operand >= kTrackedVariables || (written >> load.operand & 1) != 0) return name;
    if (!method_.is_static() && load.operand == 0) return "this";
    int slot = method_.is_static() ? 0 : 1;
    int position = 1;
    for_each_parameter(method_.descriptor, [&](Type type, std::string_view /*descriptor*/) {
      if (slot == load.operand) name = "<parameter" + std::to_string(position) + ">";
      slot += slot_count(type);
      ++position;
    });
    return name;
  }

  const Method& method_;
  const ConstantPool& pool_;
  std::map<int, Sources> before_;
};

Object* extended_message(Thread& thread, Object* exception) {
  std::optional<TracedFrame> origin = origin_of(exception);
  if (!vm_options.explains_nulls || !origin || origin->method->bytecode.empty()) return nullptr;
  // Working it out follows the whole method, and one place often fails again and again.
  static thread_local TracedFrame last{};
  static thread_local std::string message;
  // Another method may have come to lie where an unloaded one did.
  if (last.method != origin->method || last.bci != origin->bci || origin->method->holder->is_collectable) {
    message = NullMessage(*origin->method).of(origin->bci);
    last = *origin;
  }
  return message.empty() ? nullptr : new_string(thread, message);
}

constexpr BuiltinMethod kMethods[] = {builtin<extended_message>("getExtendedNPEMessage")};
const BuiltinTable kTable(jdk::null_pointer_exception, kMethods);

}  // namespace
}  // namespace demi
