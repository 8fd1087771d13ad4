// Moving many bytes, in pieces (see pieces.h). A place is an object and an offset in it, or null and an address.
#pragma once

#include <cstring>

#include "runtime/heap/heap.h"
#include "runtime/threads/pieces.h"

namespace demi {

inline char* address_in(Object* base, uintptr_t offset) { return at_address<char>(low_address(base) + offset); }

// The places may overlap. Returns what it has written.
inline std::span<char> move_piece(Pieces& pieces, Object* from, uintptr_t from_offset, Object* to, uintptr_t to_offset,
                                  size_t bytes) {
  char* source = address_in(from, from_offset);
  char* target = address_in(to, to_offset);
  Pieces::Piece piece = pieces.next(bytes);
  // Two objects may change places between pieces, so only the offsets can decide the direction.
  size_t at = to_offset > from_offset && from == to ? bytes - piece.end : piece.begin;
  std::memmove(target + at, source + at, piece.size());
  return {target + at, piece.size()};
}

namespace bulk_detail {

inline Object* move_and_mark(Pieces& pieces, Object* from, uintptr_t from_offset, Object* to, uintptr_t to_offset,
                             size_t bytes, bool has_references) {
  std::span<char> written = move_piece(pieces, from, from_offset, to, to_offset, bytes);
  if (has_references) dirty_cards(written.data(), written.size());
  return to;
}

}  // namespace bulk_detail

// All the pieces. Returns `to`, which may have moved.
inline Object* move_bytes(Thread& thread, Object* from, uintptr_t from_offset, Object* to, uintptr_t to_offset,
                          size_t bytes, bool has_references = false) {
  return in_pieces<bulk_detail::move_and_mark>(thread, from, from_offset, to, to_offset, bytes, has_references);
}

}  // namespace demi
