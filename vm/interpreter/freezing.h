// Copying the frames of the innermost mounted continuation into its arrays: see runtime/threads/suspended_frames.h.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/threads/suspended_frames.h"
#include "runtime/threads/thread.h"

namespace demi {

// What the thread is doing in the VM, which says how its youngest frame goes on.
enum class Pause : uint8_t {
  // In a native method, whose frame is left out. Its caller gets zero.
  kYield,
  // In Object.wait().
  kWait,
  kMonitorEntry,
};

class Freezer {
 public:
  // It keeps its memory from one use to the next.
  static Freezer& of_current_thread();

  // Copies the frames, and makes room for them. It may collect. False if the heap is full.
  bool prepare(Thread& thread, Pause pause);
  bool holds_monitor() const { return locking_pieces_ != 0; }
  // Adds them to the suspended frames. Nothing has collected since prepare(), and they must not run again from the
  // stack.
  void commit(const SuspendedFrames& frames) const;

 private:
  void copy_frames(Thread& thread, Pause pause);
  void copy_run(Anchor& anchor, bool is_at_monitor);
  void copy_compiled_piece(CompiledFrame& frame, bool is_at_monitor, int most_frames);
  InterpretedFrame* copy_interpreted_piece(const Thread& thread, InterpretedFrame* youngest,
                                           const InterpretedFrame* base);
  void note_code(const CompiledFrame& frame);

  Piece& piece() { return *reinterpret_cast<Piece*>(&words_[piece_start_]); }
  void begin_piece();
  void add_hole(size_t place, Ref value);
  void end_piece();

  bool fits(const SuspendedFrames& frames) const;
  bool make_room(Thread& thread) const;

  // The pieces, the youngest first.
  std::vector<Value> words_;
  std::vector<Ref> references_;
  uint32_t locking_pieces_ = 0;
  std::vector<CompiledCode*> lacking_keepers_;

  // Of the piece that is being made. A hole's place is in Refs from its start.
  size_t piece_start_ = 0;
  size_t first_reference_ = 0;
  std::vector<uint32_t> holes_;
  std::vector<Ref> keepers_;
};

}  // namespace demi
