#include "jit/frontend/flow_map.h"

#include <algorithm>
#include <map>

#include "runtime/base/fatal.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/bytecode/instruction.h"
#include "vm/profile/profile.h"

namespace demi::jit {

bool covers(const ExceptionHandler& handler, int bci) { return bci >= handler.start && bci < handler.end; }

FlowMap::FlowMap(Method& method, int entry_bci) {
  find_blocks(method);
  order_from(0);
  find_loops();
  if (entry_bci != 0 && is_reducible_) {
    copy_side_entered_loops(block_starting_at(entry_bci));
    order_from(0);
    find_loops();
  }
  find_assignments(method);
}

void FlowMap::find_blocks(Method& method) {
  const FrameAnalysis& analysis = FrameAnalysis::of(method);
  std::span<const int> starts = analysis.block_starts();
  auto index_of = [&](int bci) { return static_cast<int>(std::ranges::lower_bound(starts, bci) - starts.begin()); };
  const MethodProfile& profile = MethodProfile::of(method);
  int handlers = method.handler_count();
  blocks_.resize(starts.size());
  for (size_t i = 0; i < starts.size(); ++i) {
    Block& block = blocks_[i];
    block.start = starts[i];
    block.end = i + 1 < starts.size() ? starts[i + 1] : static_cast<int>(method.bytecode.size());
    if (block.start == block.end || !analysis.is_reachable(block.start)) continue;
    Instruction last{};
    for (int bci = block.start; bci < block.end; bci = last.next()) {
      last = decode(method.bytecode, bci);
      block.reaches_handlers |= last.opcode == Opcode::kAthrow || (profile.marks(bci) & MethodProfile::kThrew) != 0;
    }
    if (last.falls_through()) block.successors.push_back(index_of(block.end));
    for_each_target(method.bytecode, last, [&](int bci) { block.successors.push_back(index_of(bci)); });
    for (int index = 0; block.reaches_handlers && index < handlers; ++index) {
      if (covers(method.handler(index), block.start))
        block.successors.push_back(index_of(method.handler(index).target));
    }
    std::ranges::sort(block.successors);
    block.successors.erase(std::unique(block.successors.begin(), block.successors.end()), block.successors.end());
  }
}

// Drops what cannot be reached.
void FlowMap::order_from(int entry) {
  std::vector<int> postorder;
  std::vector<int> renumbered(blocks_.size(), -1);
  std::vector<std::pair<int, size_t>> path{{entry, blocks_[entry].successors.size()}};
  renumbered[entry] = 0;
  while (!path.empty()) {
    auto& [block, unvisited] = path.back();
    if (unvisited == 0) {
      postorder.push_back(block);
      path.pop_back();
    } else if (int next = blocks_[block].successors[--unvisited]; std::exchange(renumbered[next], 0) < 0) {
      path.emplace_back(next, blocks_[next].successors.size());
    }
  }
  std::vector<Block> ordered;
  for (size_t i = postorder.size(); i-- > 0;) {
    renumbered[postorder[i]] = static_cast<int>(ordered.size());
    ordered.push_back(std::move(blocks_[postorder[i]]));
  }
  for (Block& block : ordered) {
    block.loop = -1;
    for (int& successor : block.successors) successor = renumbered[successor];
  }
  blocks_ = std::move(ordered);
}

void FlowMap::find_loops() {
  loops_.clear();
  int count = static_cast<int>(blocks_.size());
  std::vector<std::vector<int>> predecessors(count);
  for (int block = 0; block < count; ++block) {
    for (int successor : blocks_[block].successors) predecessors[successor].push_back(block);
  }
  for (int header = count - 1; header >= 0 && is_reducible_; --header) {
    std::vector<int> pending;
    std::ranges::copy_if(predecessors[header], std::back_inserter(pending), [&](int from) { return from >= header; });
    if (pending.empty()) continue;
    int loop = blocks_[header].loop = static_cast<int>(loops_.size());
    loops_.push_back({header, -1});
    while (!pending.empty() && is_reducible_) {
      int block = pending.back();
      pending.pop_back();
      is_reducible_ = block >= header;
      int* owner = &blocks_[block].loop;
      for (; *owner >= 0 && *owner != loop; owner = &loops_[*owner].parent) block = loops_[*owner].header;
      if (std::exchange(*owner, loop) != loop)
        pending.insert(pending.end(), predecessors[block].begin(), predecessors[block].end());
    }
  }
}

void FlowMap::copy_side_entered_loops(int entry) {
  is_reducible_ = entry >= 0;
  if (entry < 0) return;
  // A copy is a block and the innermost of the loops around it that control is in but has not entered properly.
  auto still_open = [&](int loop, int block) {
    while (loop >= 0 && (loops_[loop].header == block || !contains(loop, block))) loop = loops_[loop].parent;
    return loop;
  };
  std::vector<std::pair<int, int>> copies{{entry, still_open(blocks_[entry].loop, entry)}};
  std::map<std::pair<int, int>, int> indexes{{copies[0], 0}};
  std::vector<Block> expanded;
  for (size_t i = 0; i < copies.size(); ++i) {
    auto [original, open] = copies[i];
    for (int& successor : expanded.emplace_back(blocks_[original]).successors) {
      auto [known, is_new] = indexes.try_emplace({successor, still_open(open, successor)}, copies.size());
      if (is_new) copies.push_back(known->first);
      successor = known->second;
    }
  }
  blocks_ = std::move(expanded);
}

void FlowMap::find_assignments(const Method& method) {
  for (Loop& loop : loops_) loop.is_assigned.resize(method.max_locals);
  for (const Block& block : blocks_) {
    for (int bci = block.start; block.loop >= 0 && bci < block.end;) {
      Instruction instruction = decode(method.bytecode, bci);
      bci = instruction.next();
      if (!is_store(instruction.opcode) && instruction.opcode != Opcode::kIinc) continue;
      for (int loop = block.loop; loop >= 0; loop = loops_[loop].parent)
        loops_[loop].is_assigned[instruction.operand] = true;
    }
  }
}

int FlowMap::block_starting_at(int bci) const {
  auto found = std::ranges::find(blocks_, bci, &Block::start);
  return found == blocks_.end() ? -1 : static_cast<int>(found - blocks_.begin());
}

int FlowMap::successor_at(int from, int bci) const {
  auto found = std::ranges::find_if(blocks_[from].successors, [&](int to) { return blocks_[to].start == bci; });
  DEMI_CHECK(found != blocks_[from].successors.end());
  return *found;
}

const FlowMap::Loop* FlowMap::loop_headed_by(int block) const {
  int loop = blocks_[block].loop;
  return loop >= 0 && loops_[loop].header == block ? &loops_[loop] : nullptr;
}

bool FlowMap::contains(int loop, int block) const {
  int inner = blocks_[block].loop;
  while (inner >= 0 && inner != loop) inner = loops_[inner].parent;
  return inner == loop;
}

}  // namespace demi::jit
