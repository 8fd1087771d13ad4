// The frames of a continuation that are on no stack. They lie in two arrays of the heap, a long[] and an Object[], so
// the collector treats them as it does any object. Each array is a stack that grows down from its end.
//
// Frames come and go a *piece* at a time: a few of one tier that called each other. A piece is a copy of their words.
// Its references are in the Object[], and the slots that held them, the *holes*, each say where the next one is.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "runtime/frames/compiled_frame.h"
#include "runtime/frames/interpreted_frame.h"
#include "runtime/objects/object.h"

namespace demi {

struct SuspendedWaiter;

// A continuation that a thread is running. Its newest frames are on the stack, and the rest are still suspended.
struct Mount {
  Mount* outer;
  // The native frame that mounted it, and the thread's state in that frame.
  InterpretedFrame* entry;
  uintptr_t native_frame;
  Anchor* anchor;
  Ref* handles_top;
  uintptr_t stack_floor;
  size_t noted_locks;
  uint32_t upcalls;
  bool is_virtual_thread;
  // The calls of Continuation.pin() that have had no unpin().
  uint32_t pins = 0;
  // Whether the oldest run of compiled frames above `entry` is a resumed piece, and whether that has been suspended
  // again by returning.
  bool is_in_compiled_piece = false;
  bool has_left = false;
  // For __builtin_longjmp(), back into that frame.
  std::array<void*, 5> exit{};

  const Ref& continuation() const { return entry->slots[0].as_ref; }
};

// The offsets of the two arrays in a Continuation. Set before the first is made.
struct ContinuationLayout {
  uint32_t words;
  uint32_t references;
};
inline ContinuationLayout continuation_layout;

// An InterpretedFrame in a piece.
struct KeptFrame {
  Low<Method> method;
  uint32_t bci;
  Ref locked;
  // Among the piece's slots.
  uint32_t first_slot;
  const Step* step;
};

// It is followed by KeptFrames, the oldest first, and their slots; or by registers and a part of the native stack, from
// the youngest frame's return address up to that of the oldest frame's caller.
struct alignas(Value) Piece {
  // With this header.
  uint32_t words = 0;
  // First one for each hole, then those that keep its code and classes alive.
  uint32_t references = 0;
  // In Refs from the start of the piece. Zero ends the list.
  uint32_t first_hole = 0;
  // Zero if the frames are compiled.
  uint8_t interpreted_frames = 0;
  // The youngest compiled frame is at a monitor's entry and not at a call, so all its registers are kept.
  bool is_at_monitor = false;
  bool holds_monitor = false;
  // Of the oldest compiled frame.
  Type result_type = Type::kVoid;

  std::span<KeptFrame> frames() { return {reinterpret_cast<KeptFrame*>(this + 1), interpreted_frames}; }
  std::span<Value> slots() { return {reinterpret_cast<Value*>(frames().data() + interpreted_frames), end()}; }

  uint32_t kept_registers() const { return is_at_monitor ? UINT32_MAX : kSurviving; }
  uint32_t register_count() const { return is_at_monitor ? std::tuple_size_v<Registers> : std::popcount(kSurviving); }
  Value* registers() { return reinterpret_cast<Value*>(this + 1); }
  std::span<Value> stack() { return {registers() + register_count(), end()}; }

  void fill_holes(const Ref* values) {
    for (uint32_t hole = first_hole; hole != 0;) {
      Ref& slot = reinterpret_cast<Ref*>(this)[hole];
      hole = std::bit_cast<uint32_t>(std::exchange(slot, *values++));
    }
  }
  // These two need the holes filled. The first returns the youngest frame.
  InterpretedFrame* restore_frames(InterpretedFrame* next, Value* first_slot) {
    for (const KeptFrame& kept : frames())
      *next++ = {kept.method, first_slot + kept.first_slot, kept.bci, kept.locked, kept.step};
    return next - 1;
  }
  void restore_registers(Registers& restored) {
    const Value* kept = registers();
    if (is_at_monitor) {
      std::copy_n(kept, restored.size(), restored.begin());
      return;
    }
#pragma GCC unroll 4
    for (uint32_t rest = kSurviving; rest != 0; rest &= rest - 1) restored[std::countr_zero(rest)] = *kept++;
  }

 private:
  Value* end() { return reinterpret_cast<Value*>(this) + words; }
};

// What the long[] starts with.
struct Suspension {
  uint32_t used_words;
  uint32_t used_references;
  // The pieces that hold a monitor.
  uint32_t locking_pieces;
  // Zero, unless it is off its carrier and holds or wants a monitor.
  uint32_t lock_id;
  // Null, unless it must get a monitor before it goes on.
  SuspendedWaiter* waiter;
};

// A view of a continuation's arrays, until the next collection. A place in either is counted from its end.
struct SuspendedFrames {
  explicit SuspendedFrames(Object* continuation)
      : words(as_array(continuation->load_ref(continuation_layout.words))),
        references(as_array(continuation->load_ref(continuation_layout.references))) {}

  bool is_empty() const { return words == nullptr || state().used_words == 0; }
  Suspension& state() const { return *words->data<Suspension>(); }
  Value* words_at(uint32_t place) const { return words->data<Value>() + words->length - place; }
  Piece& piece_at(uint32_t place) const { return *reinterpret_cast<Piece*>(words_at(place)); }
  Ref* references_at(uint32_t place) const { return references->data<Ref>() + references->length - place; }

  // Both are null until it is first suspended.
  Array* words;
  Array* references;
};

}  // namespace demi
