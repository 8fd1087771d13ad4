#include "jit/backend/site_writer.h"

#include <algorithm>

namespace demi::jit {

Exit& SiteWriter::add(uint32_t offset, const Step& step) {
  if (is_draft_) return code_.exits.emplace_back();
  const Node& node = *step.node;
  const RegisterFile& registers = *step.registers;
  Site site{offset,
            scope_of(*node.state),
            static_cast<uint32_t>(code_.reference_slots.size()),
            0,
            allocation_.blocks[node.block->id].has_frame,
            0};
  for (const Node* reference : step.references) {
    site.reference_registers |= set_of(registers.find(*reference));
    if (!allocation_.is_in_slot(*reference, registers)) continue;
    code_.reference_slots.push_back(allocation_.homes[reference->id].slot);
    ++site.reference_count;
  }
  code_.sites.push_back(site);

  Exit& exit = code_.exits.emplace_back(Exit{node.holds<Reason>() ? node.as<Reason>() : Reason::kUnreached});
  if (node.holds<Check>()) exit.reason = node.as<Check>().reason;
  exit.first_value = code_.values.size();
  exit.first_object = code_.objects.size();
  shapes_.clear();
  for (const FrameState* state = node.state; state != nullptr; state = state->caller) {
    for (uint32_t slot = 0; slot < state->slots.size(); ++slot) {
      if (Node* value = state->slots[slot]) add_value(slot, *value, registers);
    }
    code_.values.push_back(
        {Placed::kLock, Type::kRef, state->locked != nullptr ? locate(*state->locked, registers) : Location{}});
  }
  exit.object_count = shapes_.size();
  if (node.is(Op::kGuard) && (node.test().is_instance_test() || node.input(0).is(Op::kLoadClass))) {
    exit.witness = {0, node.input(0).type, {Location::kRegister, static_cast<uint32_t>(step.inputs[0].reg)}};
  }
  return exit;
}

uint32_t SiteWriter::scope_of(const FrameState& state) {
  if (auto known = scopes_.find(&state); known != scopes_.end()) return known->second;
  uint32_t caller = state.caller == nullptr ? 0 : scope_of(*state.caller);
  uint32_t index = code_.scopes.size();
  code_.scopes.push_back({state.method, state.bci, state.caller == nullptr ? 0 : index - caller});
  code_.activations.push_back(
      {state.profile, static_cast<uint32_t>(state.slots.size()), state.resume, state.borrows_lock, state.is_counted});
  return scopes_[&state] = index;
}

void SiteWriter::add_value(uint32_t slot, Node& value, const RegisterFile& registers) {
  if (!value.is_deferred) return code_.values.push_back({slot, value.type, locate(value, registers)});
  add_value(slot, value.input(0), registers);
  add_value(Placed::kOperand + static_cast<uint32_t>(value.op), value.input(1), registers);
}

Location SiteWriter::locate(Node& value, const RegisterFile& registers) {
  if (value.is(Op::kVirtual)) return locate_object(value, registers);
  if (!value.is_constant()) {
    if (Register reg = registers.find(value); reg != kNoRegister)
      return {Location::kRegister, static_cast<uint32_t>(reg)};
    return {Location::kStack, static_cast<uint32_t>(allocation_.homes[value.id].slot)};
  }
  auto [entry, is_new] = constants_.try_emplace(&value, code_.constants.size());
  if (is_new) code_.constants.emplace_back(value.bits());
  if (is_new && value.object() != nullptr) {
    code_.reference_constants.push_back(entry->second);
    emitted_.reference_constants.push_back(value.object());
  }
  return {Location::kConstant, entry->second};
}

Location SiteWriter::locate_object(const Node& object, const RegisterFile& registers) {
  const VirtualObject& shape = *object.as<Dissolved>().shape;
  auto known = std::ranges::find(shapes_, &shape);
  if (known != shapes_.end()) return {Location::kVirtual, static_cast<uint32_t>(known - shapes_.begin())};
  Unallocated record{shape.klass, shape.array_length, object.as<Dissolved>().locks, {}, shape.is_box};
  for (size_t i = 0; i < shape.fields.size(); ++i) {
    record.fields.push_back(
        {static_cast<uint32_t>(shape.fields[i].offset), shape.fields[i].type, locate(object.input(i), registers)});
  }
  code_.objects.push_back(std::move(record));
  shapes_.push_back(&shape);
  return {Location::kVirtual, static_cast<uint32_t>(shapes_.size() - 1)};
}

}  // namespace demi::jit
