// The order of the strategies in a replay, at one site or at kAllSites.
#pragma once

#include <algorithm>

#include "tools/lab/results/results.h"

namespace demi::lab {

// The cells that have a figure, the fastest first.
inline std::vector<const Replayed*> ranking_at(const Replay& replay, int site) {
  std::vector<const Replayed*> cells;
  for (const Replayed& cell : replay.cells) {
    if (cell.site == site && cell.median) cells.push_back(&cell);
  }
  std::ranges::stable_sort(cells, {}, [](const Replayed* cell) { return *cell->median; });
  return cells;
}

// Of a cell against the fastest at its site. Null if it is that one, or has no figure.
inline const Contrast* contrast_of(const Replay& replay, const Replayed& cell) {
  auto found = std::ranges::find(replay.contrasts, static_cast<size_t>(&cell - replay.cells.data()), &Contrast::cell);
  return found == replay.contrasts.end() ? nullptr : &*found;
}

// Those of the ranking that have not been shown to be slower than the first.
inline std::vector<const Replayed*> leaders_at(const Replay& replay, int site) {
  std::vector<const Replayed*> cells = ranking_at(replay, site);
  std::erase_if(cells, [&](const Replayed* cell) {
    const Contrast* contrast = contrast_of(replay, *cell);
    return contrast != nullptr && contrast->verdict == "slower";
  });
  return cells;
}

}  // namespace demi::lab
