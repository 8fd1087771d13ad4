// Verification (JVMS 4.10): the proof of type safety that the interpreter and the compiler rely on.
// Verification by type checking (JVMS 4.10.1): one pass over each method, in which every transfer of control must fit
// the stack map frame at its target.

#include "runtime/records/attributes.h"
#include "runtime/records/names.h"
#include "vm/classfile/parser.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"
#include "vm/upward.h"
#include "vm/verifier/effects.h"
#include "vm/verifier/inference.h"

namespace demi {
namespace {

class MethodChecker {
 public:
  MethodChecker(TypeSystem& types, const Method& method) : types_(types), method_(method), code_(method.bytecode) {}

  void check() {
    try {
      find_instructions();
      check_handler_table();
      check_variable_ranges();
      check_types(StackMaps(types_, method_, starts_));
    } catch (FormatFault& fault) {
      fault.message += concat({" (in ", method_.java_name(), method_.descriptor, describe_position(), ")"});
      throw;
    }
  }

 private:
  std::string describe_position() const {
    if (bci_ < 0) return {};
    Opcode opcode{code_[bci_]};
    return concat({" at offset ", std::to_string(bci_), ": ", opcode <= kLastRealOpcode ? info(opcode).name : "?"});
  }

  void find_instructions() {
    starts_.resize(code_.size());
    for (bci_ = 0; bci_ < std::ssize(code_);) {
      std::optional<Instruction> instruction = decode_checked(code_, bci_);
      if (!instruction) reject({"Bad instruction"});
      if (instruction->flow() == Flow::kSwitch) check_switch();
      starts_[bci_] = true;
      bci_ = instruction->next();
    }
    bci_ = -1;
  }

  void check_switch() const {
    for (int padding = bci_ + 1; padding % 4 != 0; ++padding) {
      if (code_[padding] != 0 && major_version_of(method_.pool()) < kInvokeDynamicVersion) reject({"Nonzero padding"});
    }
    SwitchTable table(code_, bci_);
    for (int index = 1; index < table.size(); ++index) {
      if (table.key(index - 1) >= table.key(index)) reject({"The keys of a switch are not ascending"});
    }
  }

  bool is_range(size_t start, size_t end) const { return starts_[start] && (end == code_.size() || starts_[end]); }

  void check_handler_table() {
    opens_range_.resize(code_.size());
    for (int index = 0; index < method_.handler_count(); ++index) {
      ExceptionHandler handler = method_.handler(index);
      if (!is_range(handler.start, handler.end) || !starts_[handler.target]) {
        malformed({"Exception table entry ", std::to_string(index), " points into an instruction"});
      }
      SlotType caught = handler.catch_type == 0 ? types_.throwable() : types_.in_pool(handler.catch_type);
      if (!types_.is_assignable(caught, types_.throwable())) {
        reject({"The catch type ", types_.describe(caught), " is not a subclass of Throwable"});
      }
      handlers_.emplace_back(handler, caught);
      opens_range_[handler.start] = true;
    }
  }

  void check_variable_ranges() const {
    constexpr size_t kRowBytes = 10;
    for_each_attribute(method_.pool(), code_attributes(method_), [&](std::string_view name, Bytes body) {
      for (size_t row = 2; name == "LocalVariableTable" && row < body.size(); row += kRowBytes) {
        size_t start = read_u2(&body[row]);
        if (!is_range(start, start + read_u2(&body[row + 2]))) {
          misplaced(method_, "A local variable's range splits an instruction");
        }
      }
    });
  }

  void check_types(const StackMaps& maps) {
    TypeState state = maps.initial_state();
    bool is_reached = true;
    bool locals_changed = true;
    for (const Instruction& instruction : Instructions(code_)) {
      bci_ = instruction.bci;
      if (maps.has_frame(bci_)) {
        if (is_reached) maps.check_transfer(state, state.stack, bci_);
        state = maps.state_at(bci_);
        locals_changed = true;
      } else if (!is_reached) {
        reject({"Expecting a stack map frame"});
      }
      if (locals_changed || opens_range_[bci_]) check_handlers(maps, state);
      apply_instruction(types_, method_, instruction, state);
      // A constructor that throws may have got far enough to initialize the object.
      if (instruction.opcode == Opcode::kInvokespecial) check_handlers(maps, state);
      for_each_target(code_, instruction, [&](int target) { maps.check_transfer(state, state.stack, target); });
      is_reached = instruction.falls_through();
      locals_changed = is_store(instruction.opcode) || instruction.opcode == Opcode::kNew;
    }
    if (is_reached) reject({"Control flow falls through code end"});
  }

  void check_handlers(const StackMaps& maps, const TypeState& state) const {
    for (const auto& [handler, caught] : handlers_) {
      if (bci_ >= handler.start && bci_ < handler.end) maps.check_transfer(state, {&caught, 1}, handler.target);
    }
  }

  TypeSystem& types_;
  const Method& method_;
  Bytecode code_;
  // By offset: whether an instruction starts there, and whether a handler's range does.
  std::vector<bool> starts_;
  std::vector<bool> opens_range_;
  std::vector<std::pair<ExceptionHandler, SlotType>> handlers_;
  // Where a fault is reported, if at an instruction.
  int bci_ = -1;
};

}  // namespace

bool verify_methods(Thread& thread, PoolUser user, std::span<const Method> methods) {
  int version = major_version_of(user.pool);
  if (version < kStackMapVersion) return verify_by_inference(thread, user, methods);
  try {
    TypeSystem types(thread, user);
    for (const Method& method : methods) {
      if (WrittenMethod written(method); !written.bytecode.empty()) MethodChecker(types, written).check();
    }
    return true;
  } catch (const FormatFault& fault) {
    // Stack maps were optional in their first version.
    if (version == kStackMapVersion && &fault.error == &jdk::verify_error)
      return verify_by_inference(thread, user, methods);
    throw_new(thread, fault.error, fault.message);
    return false;
  } catch (const LoadingFailed&) {
    return false;
  }
}

}  // namespace demi
