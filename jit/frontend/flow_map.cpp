#include "jit/frontend/flow_map.h"

#include <algorithm>
#include <array>
#include <map>

#include "runtime/base/fatal.h"
#include "runtime/base/tunables.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/bytecode/instruction.h"
#include "vm/profile/profile.h"

namespace demi::jit {

bool covers(const ExceptionHandler& handler, int bci) { return bci >= handler.start && bci < handler.end; }

FlowMap::FlowMap(Method& method, int entry_bci) {
  find_blocks(method);
  order_from(std::array{0}, Visit::kLatestFirst);
  find_loops();
  if (entry_bci != 0 || std::ranges::any_of(loops_, &Loop::has_side_entry)) remove_side_entries(method, entry_bci);
  find_assignments(method);
}

void FlowMap::find_blocks(Method& method) {
  const FrameAnalysis& analysis = FrameAnalysis::of(method);
  std::span<const int> starts = analysis.block_starts();
  auto index_of = [&](int bci) { return static_cast<int>(std::ranges::lower_bound(starts, bci) - starts.begin()); };
  const MethodProfile& profile = MethodProfile::of(method);
  int handlers = method.handler_count();
  blocks_.assign(starts.size(), {});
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

// Drops what cannot be reached. What is visited first comes last, unless it leads to the rest.
void FlowMap::order_from(std::span<const int> roots, Visit visit) {
  std::vector<int> postorder;
  std::vector<int> renumbered(blocks_.size(), -1);
  std::vector<std::pair<int, size_t>> path;
  auto reach = [&](int block) {
    if (std::exchange(renumbered[block], 0) < 0) path.emplace_back(block, 0);
  };
  for (int root : roots) {
    for (reach(root); !path.empty();) {
      auto& [block, visited] = path.back();
      const std::vector<int>& successors = blocks_[block].successors;
      if (visited++ < successors.size()) {
        reach(successors[visit == Visit::kEarliestFirst ? visited - 1 : successors.size() - visited]);
      } else {
        postorder.push_back(block);
        path.pop_back();
      }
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

// A loop's header is the block of it that the search reached first. A predecessor that comes before that is outside.
void FlowMap::find_loops() {
  loops_.clear();
  int count = static_cast<int>(blocks_.size());
  std::vector<std::vector<int>> predecessors(count);
  for (int block = 0; block < count; ++block) {
    for (int successor : blocks_[block].successors) predecessors[successor].push_back(block);
  }
  for (int header = count - 1; header >= 0; --header) {
    std::vector<int> pending;
    std::ranges::copy_if(predecessors[header], std::back_inserter(pending), [&](int from) { return from >= header; });
    if (pending.empty()) continue;
    int loop = blocks_[header].loop = static_cast<int>(loops_.size());
    loops_.push_back({header, -1});
    while (!pending.empty()) {
      int block = pending.back();
      pending.pop_back();
      if (block < header) {
        loops_[loop].has_side_entry = true;
        // It is a way into the loops around this one too, unless it lies in them.
        predecessors[header].push_back(block);
        continue;
      }
      int* owner = &blocks_[block].loop;
      for (; *owner >= 0 && *owner != loop; owner = &loops_[*owner].parent) block = loops_[*owner].header;
      if (std::exchange(*owner, loop) != loop)
        pending.insert(pending.end(), predecessors[block].begin(), predecessors[block].end());
    }
  }
}

void FlowMap::remove_side_entries(Method& method, int entry_bci) {
  // The loops are found as the method was written: from its start, with a coroutine's first run before its resumptions.
  // The entry may lie behind a handler to which no edge leads.
  find_blocks(method);
  std::vector<int> roots{0};
  std::span<const int> starts = FrameAnalysis::of(method).block_starts();
  for (int index = 0; entry_bci != 0 && index < method.handler_count(); ++index)
    roots.push_back(static_cast<int>(std::ranges::lower_bound(starts, method.handler(index).target) - starts.begin()));
  order_from(roots, Visit::kEarliestFirst);
  find_loops();
  int entry = block_starting_at(entry_bci);
  size_t bytes = method.bytecode.size();
  size_t most_bytes = std::min(bytes * tunables::side_entry_growth, bytes + tunables::side_entry_bytes);
  order_from(std::array{copy_side_entered_loops(entry, most_bytes) ? 0 : add_selector(entry)}, Visit::kLatestFirst);
  find_loops();
}

// The entry's copy comes first. False, with nothing changed, if the blocks would have more than so many bytes.
bool FlowMap::copy_side_entered_loops(int entry, size_t most_bytes) {
  // A block, and the loops around it that control is in but has not entered properly, from the innermost.
  using Copy = std::pair<int, std::vector<int>>;
  auto after_edge = [&](const Copy* from, int to) {
    Copy copy{to, {}};
    for (int loop = blocks_[to].loop; loop >= 0; loop = loops_[loop].parent) {
      bool is_open = from == nullptr || !contains(loop, from->first) || std::ranges::binary_search(from->second, loop);
      if (is_open && loops_[loop].header != to) copy.second.push_back(loop);
    }
    return copy;
  };
  std::map<Copy, int> indexes{{after_edge(nullptr, entry), 0}};
  std::vector<const Copy*> copies{&indexes.begin()->first};
  std::vector<Block> expanded;
  for (size_t i = 0, bytes = 0; i < copies.size(); ++i) {
    Block& block = expanded.emplace_back(blocks_[copies[i]->first]);
    bytes += block.end - block.start;
    if (bytes > most_bytes) return false;
    for (int& successor : block.successors) {
      auto [known, is_new] = indexes.try_emplace(after_edge(copies[i], successor), copies.size());
      if (is_new) copies.push_back(&known->first);
      successor = known->second;
    }
  }
  blocks_ = std::move(expanded);
  return true;
}

// Every edge to the header of a loop that has a side entry, or that holds such a loop, leads to the selector instead.
int FlowMap::add_selector(int entry) {
  std::vector<bool> is_selected(blocks_.size());
  auto select_from = [&](int loop) {
    for (; loop >= 0 && !is_selected[loops_[loop].header]; loop = loops_[loop].parent)
      is_selected[loops_[loop].header] = true;
  };
  for (int loop = 0; loop < std::ssize(loops_); ++loop) {
    if (loops_[loop].has_side_entry) select_from(loop);
  }
  const Loop* entered = loop_headed_by(entry);
  select_from(entered != nullptr ? entered->parent : blocks_[entry].loop);

  auto index = static_cast<int>(blocks_.size());
  Block selector{kSelector, kSelector};
  for (int block = 0; block < index; ++block) {
    if (is_selected[block] || block == entry) selector.successors.push_back(block);
    std::ranges::replace_if(
        blocks_[block].successors, [&](int to) { return is_selected[to]; }, index);
  }
  std::ranges::sort(selector.successors, {}, [&](int block) { return blocks_[block].start; });
  blocks_.push_back(std::move(selector));
  return index;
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
  DEMI_CHECK(found != blocks_.end());
  return static_cast<int>(found - blocks_.begin());
}

int FlowMap::successor_at(int from, int bci) const {
  auto found = std::ranges::find_if(blocks_[from].successors, [&](int to) { return blocks_[to].start == bci; });
  if (found != blocks_[from].successors.end()) return *found;
  DEMI_CHECK(blocks_[0].start == kSelector);
  return 0;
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
