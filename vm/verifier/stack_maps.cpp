// Expands a StackMapTable, and compares states with its frames.
#include "vm/verifier/stack_maps.h"

#include <algorithm>

#include "vm/bytecode/opcodes.h"

namespace demi {
namespace {

// The first frame type of each form.
constexpr int kOneOperand = 64;
constexpr int kReserved = 128;
constexpr int kOneOperandExtended = 247;
constexpr int kSameExtended = 251;
constexpr int kFull = 255;

}  // namespace

StackMaps::StackMaps(TypeSystem& types, const Method& method, const std::vector<bool>& starts)
    : types_(types), method_(method), starts_(starts) {
  if (!method.is_static()) {
    bool is_raw = method.is_constructor() && method.holder->super != nullptr;
    add_local(initial_, is_raw ? SlotType{SlotType::kUninitializedThis} : types.self());
  }
  for_each_parameter(method.descriptor,
                     [&](Type, std::string_view type) { add_local(initial_, types.described(type)); });

  Bytes table = find_attribute(method.pool(), code_attributes(method), "StackMapTable");
  if (table.data() == nullptr) return;
  CheckedReader in(table, "StackMapTable");
  for (int left = in.u2(); left > 0; --left) {
    frames_.push_back(read_frame(in, frames_.empty() ? initial_ : frames_.back()));
    size_t bci = frames_.back().bci;
    if (bci >= starts.size() || !starts[bci])
      reject({"No instruction at the stack map's offset ", std::to_string(bci)});
  }
  in.expect_end();
}

StackMaps::Frame StackMaps::read_frame(CheckedReader& in, const Frame& previous) {
  int form = in.u1();
  if (form >= kReserved && form < kOneOperandExtended) malformed({"Reserved frame type in StackMapTable"});
  Frame frame{.bci = previous.bci + 1 + (form < kReserved ? form % kOneOperand : in.u2())};
  if (form == kFull) {
    for (int left = in.u2(); left > 0; --left) add_local(frame, read_type(in));
    for (int left = in.u2(); left > 0; --left) add_operand(frame, read_type(in));
    return frame;
  }
  frame.last_local = previous.last_local;
  frame.is_this_uninitialized = previous.is_this_uninitialized;
  if (form >= kOneOperand && form <= kOneOperandExtended) add_operand(frame, read_type(in));
  for (int left = form - kSameExtended; left > 0; --left) add_local(frame, read_type(in));
  for (int left = form > kOneOperandExtended ? kSameExtended - form : 0; left > 0; --left) chop_local(frame);
  return frame;
}

SlotType StackMaps::read_type(CheckedReader& in) {
  auto kind = static_cast<SlotType::Kind>(in.u1());
  if (kind > SlotType::kUninitialized) malformed({"Bad verification type in StackMapTable"});
  if (kind < SlotType::kObject) return {kind};
  uint16_t operand = in.u2();
  if (kind == SlotType::kObject) {
    if (method_.pool().tag(operand) != Tag::kClass) malformed({"Bad class index in StackMapTable"});
    return types_.in_pool(operand);
  }
  if (operand >= starts_.size() || !starts_[operand] || Opcode{method_.bytecode[operand]} != Opcode::kNew) {
    misplaced(method_, "An uninitialized type in StackMapTable does not name a new instruction");
  }
  return {kind, operand};
}

void StackMaps::add_local(Frame& frame, SlotType type) {
  Local last = locals_[frame.last_local];
  if (last.count == method_.max_locals) malformed({"A frame in StackMapTable exceeds max_locals"});
  bool is_raw = type.kind == SlotType::kUninitializedThis;
  locals_.push_back({type, frame.last_local, last.count + 1, last.has_uninitialized_this || is_raw});
  frame.last_local = locals_.size() - 1;
  frame.is_this_uninitialized |= is_raw;
  if (type.is_wide()) add_local(frame, {SlotType::kSecondHalf});
}

void StackMaps::add_operand(Frame& frame, SlotType type) const {
  if (frame.stack.size() == method_.max_stack) malformed({"A frame in StackMapTable exceeds max_stack"});
  frame.stack.push_back(type);
  frame.is_this_uninitialized |= type.kind == SlotType::kUninitializedThis;
  if (type.is_wide()) add_operand(frame, {SlotType::kSecondHalf});
}

void StackMaps::chop_local(Frame& frame) const {
  if (frame.last_local == 0) malformed({"A frame in StackMapTable chops more locals than there are"});
  const Local& last = locals_[frame.last_local];
  frame.last_local = last.type.kind == SlotType::kSecondHalf ? locals_[last.previous].previous : last.previous;
  frame.is_this_uninitialized = locals_[frame.last_local].has_uninitialized_this;
}

const StackMaps::Frame* StackMaps::frame_at(int bci) const {
  auto found = std::ranges::lower_bound(frames_, bci, {}, &Frame::bci);
  return found != frames_.end() && found->bci == bci ? &*found : nullptr;
}

TypeState StackMaps::state_of(const Frame& frame) const {
  TypeState state{std::vector<SlotType>(locals_[frame.last_local].count), frame.stack, frame.is_this_uninitialized};
  for (const Local* local = &locals_[frame.last_local]; local->count > 0; local = &locals_[local->previous]) {
    state.locals[local->count - 1] = local->type;
  }
  return state;
}

void StackMaps::check_transfer(const TypeState& state, std::span<const SlotType> stack, int bci) const {
  const Frame* frame = frame_at(bci);
  if (frame == nullptr) reject({"Expecting a stack map frame at offset ", std::to_string(bci)});
  auto refuse = [&](std::initializer_list<std::string_view> reason) {
    reject({"Inconsistent stack map frame at offset ", std::to_string(bci), ": ", concat(reason)});
  };
  auto compare = [&](std::string_view place, size_t slot, SlotType found, SlotType expected) {
    if (types_.is_assignable(found, expected)) return;
    refuse({"expected ", types_.describe(expected), " in ", place, std::to_string(slot), ", found ",
            types_.describe(found)});
  };
  if (stack.size() != frame->stack.size()) {
    refuse({"expected a stack of ", std::to_string(frame->stack.size()), ", found ", std::to_string(stack.size())});
  }
  for (const Local* local = &locals_[frame->last_local]; local->count > 0; local = &locals_[local->previous]) {
    size_t slot = local->count - 1;
    compare("local ", slot, slot < state.locals.size() ? state.locals[slot] : SlotType(), local->type);
  }
  for (size_t slot = 0; slot < stack.size(); ++slot) compare("operand ", slot, stack[slot], frame->stack[slot]);
  if (state.is_this_uninitialized && !frame->is_this_uninitialized) refuse({"this is not yet initialized"});
}

}  // namespace demi
