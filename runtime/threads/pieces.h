// Long work on objects, done in pieces, so that the world never waits long for it to stop.
//
//   size_t count_zeros(Pieces& pieces, Array* array) {
//     return pieces.carry += std::ranges::count(pieces.next(bytes_of(array)), 0);
//   }
//   size_t zeros = in_pieces<count_zeros>(thread, array);
//
// The function does one piece each time that it is called, and keeps no pointer from one call to the next.
#pragma once

#include <algorithm>
#include <span>
#include <tuple>

#include "runtime/base/address_space.h"
#include "runtime/threads/handles.h"
#include "runtime/threads/safepoint.h"

namespace demi {

// Work between two polls: a millisecond or two of the slowest kernel. Kernels count on it for the size of their sums.
inline constexpr size_t kPieceBytes = 2 * kMiB;

struct Pieces {
  struct Piece {
    size_t begin;
    size_t end;
    size_t size() const { return end - begin; }
  };

  // Work of more than one piece gets an empty one.
  bool is_all_or_nothing = false;
  // The function must be called again, and its result means nothing.
  bool has_more = false;
  size_t done = 0;
  // Whatever the function wants to tell its next call.
  size_t carry = 0;

  // The next of `count` units.
  Piece next(size_t count, size_t unit_bytes = 1) {
    size_t begin = done;
    has_more = count - begin > kPieceBytes / unit_bytes;
    done = !has_more ? count : is_all_or_nothing ? begin : begin + kPieceBytes / unit_bytes;
    return {begin, done};
  }
  template <typename T>
  std::span<T> next(std::span<T> all) {
    Piece piece = next(all.size(), sizeof(T));
    return all.subspan(piece.begin, piece.size());
  }
  // For work that ends early.
  template <typename T>
  T finish(T result) {
    has_more = false;
    return result;
  }
};

namespace pieces_detail {

template <typename T>
auto keep(HandleScope& scope, T argument) {
  if constexpr (std::is_convertible_v<T, Object*>) {
    return [handle = scope.keep(argument)] { return static_cast<T>(handle.get()); };
  } else {
    return [argument] { return argument; };
  }
}

template <auto function, typename... Arguments>
[[gnu::noinline]] auto go_on(Thread& thread, Pieces pieces, Arguments... arguments) {
  HandleScope scope(thread);
  std::tuple kept{keep(scope, arguments)...};
  for (;;) {
    poll(thread);
    auto piece = [&](auto... each) { return function(pieces, each()...); };
    if constexpr (std::is_void_v<decltype(std::apply(piece, kept))>) {
      std::apply(piece, kept);
      if (!pieces.has_more) return;
    } else if (auto result = std::apply(piece, kept); !pieces.has_more) {
      return result;
    }
  }
}

}  // namespace pieces_detail

// Returns the last piece's result. It may collect between pieces, and the arguments that are objects follow.
template <auto function, typename... Arguments>
auto in_pieces(Thread& thread, Arguments... arguments) {
  Pieces pieces;
  if constexpr (std::is_void_v<decltype(function(pieces, arguments...))>) {
    function(pieces, arguments...);
    if (!pieces.has_more) return;
  } else if (auto result = function(pieces, arguments...); !pieces.has_more) {
    return result;
  }
  return pieces_detail::go_on<function>(thread, pieces, arguments...);
}

// Work on `bytes` that touches no object needs no pieces: if it is long, the world may stop meanwhile.
template <typename Work>
auto outside_heap(Thread& thread, size_t bytes, Work work) {
  if (bytes <= kPieceBytes) return work();
  Blocked blocked(thread);
  return work();
}

}  // namespace demi
