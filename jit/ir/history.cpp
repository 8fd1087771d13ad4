#include "jit/ir/history.h"

#include <utility>

#include "jit/ir/print.h"

namespace demi::jit {

void HistoryWriter::add_step(std::string_view pass, const Graph& graph, bool has_changed) {
  history.steps.push_back({pass, {}});
  if (!has_changed) return;
  blocks_.resize(graph.block_count());
  nodes_.resize(graph.node_count());
  ++text_;
  uint32_t old_count = std::exchange(line_count_, 0);
  for (const Block* block : graph.blocks) {
    add_line(*block, blocks_[block->id], {});
    for (const Node* phi : block->phis) add_line(*phi, nodes_[phi->id], phi->origin);
    for (const Node* node : block->nodes) add_line(*node, nodes_[node->id], node->origin);
  }
  if (run_length_ == old_count && changes_.empty()) run_length_ = 0;
  end_run();
  history.steps.back().changes = changes_;
  changes_.clear();
}

template <typename Item>
void HistoryWriter::add_line(const Item& item, Line& line, const Origin& origin) {
  Line old = std::exchange(line, {hash_of_line(item), line_count_++, text_});
  if (old.text + 1 != text_ || old.hash != line.hash) {
    end_run();
    changes_.append("+").append(std::to_string(index_of(origin))).append(" ");
    return append_line(changes_, item);
  }
  if (old.index != run_start_ + run_length_) {
    end_run();
    run_start_ = old.index;
  }
  ++run_length_;
}

void HistoryWriter::end_run() {
  if (run_length_ == 0) return;
  changes_.append("*").append(std::to_string(run_start_)).append(" ").append(std::to_string(run_length_)).append("\n");
  run_length_ = 0;
}

int HistoryWriter::index_of(const Origin& origin) {
  if (origin.method == nullptr) return -1;
  if (auto known = indexes_.find(origin); known != indexes_.end()) return known->second;
  int caller = origin.caller != nullptr ? index_of(*origin.caller) : -1;
  history.origins.push_back({caller, origin.method, origin.bci});
  return indexes_[origin] = static_cast<int>(history.origins.size()) - 1;
}

size_t HistoryWriter::OriginHash::operator()(const Origin& origin) const {
  return reinterpret_cast<uintptr_t>(origin.caller) * 31 + origin.bci;
}

}  // namespace demi::jit
