#include "jit/backend/position_writer.h"

namespace demi::jit {

void PositionWriter::add(uint32_t offset, const Origin& origin, bool is_jump_target) {
  std::vector<Position>& positions = code_.positions;
  Origin kept{origin.method, origin.bci, keep(origin.caller)};
  if (!positions.empty() && positions.back().offset == offset) {
    is_jump_target |= positions.back().is_jump_target;
    positions.pop_back();
  }
  if (positions.empty() || is_jump_target || positions.back().origin != kept)
    positions.push_back({offset, is_jump_target, kept});
}

Origin PositionWriter::first_origin(const Block& block) {
  for (const Node* node : block.nodes) {
    if (node->origin.method != nullptr) return node->origin;
  }
  for (const Block* above = block.dominator; above != nullptr; above = above->dominator) {
    for (size_t i = above->nodes.size(); i-- > 0;) {
      if (above->nodes[i]->origin.method != nullptr) return above->nodes[i]->origin;
    }
  }
  return {};
}

const Origin* PositionWriter::keep(const Origin* call) {
  if (call == nullptr) return nullptr;
  if (auto known = kept_.find(call); known != kept_.end()) return known->second;
  const Origin* caller = keep(call->caller);
  code_.inlined_calls.push_front({call->method, call->bci, caller});
  return kept_[call] = &code_.inlined_calls.front();
}

}  // namespace demi::jit
