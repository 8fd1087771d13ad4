#include "runtime/base/ranges.h"

#include <algorithm>
#include <iterator>

namespace demi {

uintptr_t Ranges::take(size_t bytes, uintptr_t limit) {
  auto fit = by_size_.lower_bound({bytes, 0});
  if (fit == by_size_.end() && top_ + bytes > std::min(region_.end, limit)) return 0;
  used_ += bytes;
  if (fit == by_size_.end()) return std::exchange(top_, top_ + bytes);
  Region hole{fit->second, fit->second + fit->first};
  remove_hole(hole);
  if (hole.size() > bytes) add_hole({hole.begin + bytes, hole.end});
  return hole.begin;
}

void Ranges::give_back(Region piece) {
  used_ -= piece.size();
  if (auto after = by_address_.find(piece.end); after != by_address_.end()) {
    piece.end = after->second;
    remove_hole({after->first, after->second});
  }
  if (auto after = by_address_.lower_bound(piece.begin); after != by_address_.begin()) {
    Region before{std::prev(after)->first, std::prev(after)->second};
    if (before.end == piece.begin) {
      piece.begin = before.begin;
      remove_hole(before);
    }
  }
  add_hole(piece);
}

void Ranges::add_hole(Region hole) {
  by_address_.emplace(hole.begin, hole.end);
  by_size_.emplace(hole.size(), hole.begin);
}

void Ranges::remove_hole(Region hole) {
  by_address_.erase(hole.begin);
  by_size_.erase({hole.size(), hole.begin});
}

}  // namespace demi
