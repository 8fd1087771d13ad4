// One worker's places in the old space. It goes through the holes of a block in order, so that objects that are
// promoted together stay together, and spills what does not fit into empty blocks.
#pragma once

#include "runtime/base/tunables.h"
#include "runtime/heap/old_space.h"

namespace demi {

// Each has cache lines of its own.
class alignas(2 * kCacheLine) Promoter {
 public:
  explicit Promoter(OldSpace& old) : old_(old) {}

  // Where there is room. The caller takes it by adding to this, and then notes the object.
  [[gnu::always_inline]] uintptr_t& room_for(size_t bytes) {
    return (bytes <= hole_.left() ? hole_ : find_room(bytes)).top;
  }
  void note_object(Region place) const { old_.note_object(place); }

  // At the end of a collection. The next one goes on from here.
  void finish() {
    admit(hole_);
    admit(spill_);
    old_.count_as_used(std::exchange(used_bytes_, 0));
  }

 private:
  // So a hole is left behind for at most a quarter of the bytes that did not fit.
  static constexpr size_t kBytesPerWastedByte = 4;
  static constexpr size_t kSmallestUsefulHole = 2 * kObjectAlignment;
  static constexpr size_t kMostCredit = 512;
  // So little of a spill is left over, unless its objects are nearly large.
  static constexpr size_t kObjectsInSpill = 8;
  static constexpr size_t kMostSpareSpill = 256 * kKiB;

  // What lies between `begin` and `top` is not yet in the map of objects.
  struct Run {
    uintptr_t begin = 0;
    uintptr_t top = 0;
    uintptr_t end = 0;
    size_t left() const { return end - top; }
  };

  void admit(Run& run) {
    if (run.begin != run.top) old_.objects().add({run.begin, run.top});
    used_bytes_ += run.top - std::exchange(run.begin, run.top);
  }

  void move_on(Run& run, Region place) {
    admit(run);
    used_bytes_ += run.left();
    run = {place.begin, place.begin, place.end};
  }

  [[gnu::noinline]] Run& find_room(size_t bytes) {
    credit_ = std::min(credit_ + bytes / kBytesPerWastedByte, kMostCredit);
    while (hole_.left() < bytes && hole_.left() < credit_ + kSmallestUsefulHole) {
      if (hole_.left() >= kSmallestUsefulHole) credit_ -= std::min(credit_, hole_.left());
      if (unsearched_.size() == 0) unsearched_ = old_.take_block_to_fill();
      move_on(hole_, old_.objects().find_run(unsearched_, false));
      unsearched_.begin = hole_.end;
    }
    if (bytes <= hole_.left()) return hole_;
    if (bytes > spill_.left())
      move_on(spill_, old_.take_blocks(std::min(kObjectsInSpill * bytes, bytes + kMostSpareSpill)).blocks);
    return spill_;
  }

  OldSpace& old_;
  Run hole_;
  Run spill_;
  // The rest of the hole's block.
  Region unsearched_{};
  // How much it may waste.
  size_t credit_ = 0;
  size_t used_bytes_ = 0;
};

}  // namespace demi
