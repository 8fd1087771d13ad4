// Writes a GraphHistory. The compiler waits for this, so a line is written only when its hash has changed.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "jit/observers.h"
#include "jit/origin.h"

namespace demi::jit {

class Graph;

class HistoryWriter {
 public:
  void add_step(std::string_view pass, const Graph& graph, bool has_changed);

  GraphHistory history;

 private:
  // Where the line of a block or a node last was.
  struct Line {
    uint64_t hash = 0;
    uint32_t index = 0;
    // Counts from one. A line that the text before lacks cannot be copied from there.
    uint32_t text = 0;
  };
  struct OriginHash {
    size_t operator()(const Origin& origin) const;
  };

  template <typename Item>
  void add_line(const Item& item, Line& line, const Origin& origin);
  void end_run();
  int index_of(const Origin& origin);

  std::vector<Line> blocks_, nodes_;
  std::unordered_map<Origin, int, OriginHash> indexes_;
  // Of the text that is being written: its number, its lines so far, and the old lines that are still to be named.
  uint32_t text_ = 1;
  uint32_t line_count_ = 0;
  uint32_t run_start_ = 0, run_length_ = 0;
  std::string changes_;
};

}  // namespace demi::jit
