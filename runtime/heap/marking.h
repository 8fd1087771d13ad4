// Finding what lives in the old space, in pauses or while the program runs.
//
// A marker passes over young objects, and takes no notice of stores. That is made good by incremental update: every
// store dirties a card, a card stays dirty while it refers to something young, and the marked objects of each card that
// has been dirty are read again. The same goes for arenas. So the marking is complete if, within one pause, nothing is
// young, the cards have been handed over, the unsettled roots have been visited, and the work runs out.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "runtime/heap/old_space.h"
#include "runtime/heap/work.h"

namespace demi {

class Marking {
 public:
  // The world is stopped for all of these, and no helper is marking.
  Marking(OldSpace& old, bool clears_soft);
  ~Marking();
  // The stacks are read a few in each pause, and again at the end only if their threads have run since.
  void visit_more_threads(Deadline deadline);
  void note_changes(std::span<const Card> cards);
  void note_changed_arenas();
  // Nothing is young. If the marking can be completed by the deadline, this also clears whatever is held weakly and
  // unloads the dead arenas.
  bool try_to_complete(int workers, Deadline deadline = kNever);
  // Whether clearing soft references could have freed more.
  bool has_kept_soft() const { return has_kept_soft_; }

  // Has helpers mark until halt(). One calls `at_end` if nothing is left to do before the last pause, or if there is no
  // helper.
  void go_on(int helpers, const std::function<void()>& at_end);
  void halt();

 private:
  class Marker;
  class Finisher;

  void forget_settled_references();

  OldSpace& old_;
  const bool clears_soft_;
  std::atomic<bool> has_kept_soft_ = false;
  size_t next_thread_ = 0;
  bool has_visited_threads_ = false;
  SharedWork work_;
  // Guards what follows.
  Mutex lock_{Rank::kCollectorWork};
  // Marked references whose referents were not, when they were read.
  std::vector<Object*> references_;
};

}  // namespace demi
