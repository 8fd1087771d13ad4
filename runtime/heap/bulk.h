// Moving many bytes between places (see address_in()), in pieces (see pieces.h).
#pragma once

#include <cstring>

#include "runtime/objects/object.h"
#include "runtime/threads/pieces.h"

namespace demi {

// The places may overlap. Returns what it has written.
inline std::span<char> move_piece(Pieces& pieces, Object* from, uintptr_t from_offset, Object* to, uintptr_t to_offset,
                                  size_t bytes, bool has_references = false) {
  char* source = address_in(from, from_offset);
  char* target = address_in(to, to_offset);
  Pieces::Piece piece = pieces.next(bytes);
  // Two objects may change places between pieces, so only the offsets can decide the direction.
  size_t at = to_offset > from_offset && from == to ? bytes - piece.end : piece.begin;
  auto move = [&] { std::memmove(target + at, source + at, piece.size()); };
  has_references ? Cards::store_in_bulk(target + at, piece.size(), move) : move();
  return {target + at, piece.size()};
}

namespace bulk_detail {

inline Object* move_into(Pieces& pieces, Object* from, uintptr_t from_offset, Object* to, uintptr_t to_offset,
                         size_t bytes, bool has_references) {
  move_piece(pieces, from, from_offset, to, to_offset, bytes, has_references);
  return to;
}

}  // namespace bulk_detail

// All the pieces. Returns `to`, which may have moved.
inline Object* move_bytes(Thread& thread, Object* from, uintptr_t from_offset, Object* to, uintptr_t to_offset,
                          size_t bytes, bool has_references = false) {
  return in_pieces<bulk_detail::move_into>(thread, from, from_offset, to, to_offset, bytes, has_references);
}

}  // namespace demi
