// Copying the frames of the innermost mounted continuation into its arrays: see runtime/threads/suspended_frames.h.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/threads/suspended_frames.h"
#include "runtime/threads/thread.h"

namespace demi {

// What the thread is doing in the VM, which says how its youngest frame goes on.
enum class Pause : uint8_t {
  // In a native method, whose frame, if it has one, is left out. Its caller gets zero.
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
  bool holds_monitor() const { return end_.locking_pieces != 0; }
  // Of the oldest compiled frame that it has copied.
  uintptr_t* oldest_return_slot() const { return oldest_return_slot_; }
  // Adds them to the suspended frames. Nothing has collected since prepare(), and they must not run again from the
  // stack.
  void commit(const SuspendedFrames& frames) const;

 private:
  class PieceWriter;
  struct Cursors {
    Value* words;
    Ref* references;
    uint32_t locking_pieces;
  };

  void reserve(const Thread& thread);
  void copy_frames(Thread& thread, Pause pause);
  void copy_run(Anchor& anchor, bool is_at_monitor);
  void copy_compiled_piece(CompiledFrame& frame, bool is_at_monitor, int most_frames);
  InterpretedFrame* copy_interpreted_piece(const Thread& thread, InterpretedFrame* youngest,
                                           const InterpretedFrame* base);

  size_t word_count() const { return end_.words - words_.get(); }
  size_t reference_count() const { return end_.references - references_.get(); }
  bool fits(const SuspendedFrames& frames) const;
  bool make_room(Thread& thread) const;

  // The pieces, the youngest first.
  std::unique_ptr<Value[]> words_;
  std::unique_ptr<Ref[]> references_;
  size_t capacity_ = 0;
  Cursors end_{};
  uintptr_t* oldest_return_slot_ = nullptr;
  std::vector<CompiledCode*> lacking_keepers_;
};

}  // namespace demi
