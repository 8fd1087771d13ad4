#include "runtime/heap/references.h"

#include "runtime/heap/collector.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/postponed.h"
#include "runtime/threads/safepoint.h"

namespace demi {
namespace {

std::atomic<Ref> pending{nullptr};
// 1 or 0. It changes with `pending`, and is what the Reference Handler sleeps on.
Futex has_pending = 0;

void add_pending(Object* reference) {
  reference->store_ref(reference_layout.discovered, pending.exchange(reference));
  if (has_pending.exchange(1) != 0) return;
  make_postponed_threads_due();
  futex_wake(has_pending);
}

// True if the referent is dead. Otherwise the reference is brought up to date.
bool has_dead_referent(Object* reference, Tracer& tracer) {
  Ref& referent = referent_of(reference);
  if (!tracer.survives(referent)) return true;
  referent.remember_if_young();
  return false;
}

void clear_if_dead(Object* reference, Tracer& tracer) {
  if (!has_dead_referent(reference, tracer)) return;
  referent_of(reference) = nullptr;
  add_pending(reference);
}

bool is_of_kind(Object* reference, ReferenceKind kind) { return reference->klass->reference_kind == kind; }

}  // namespace

void process_references(std::vector<Object*>& found, Tracer& tracer) {
  // Soft and weak references let go before finalization, and phantom ones after it.
  std::vector<Object*> to_finalize;
  for (size_t settled = 0; settled < found.size();) {
    for (; settled < found.size(); ++settled) {
      Object* reference = found[settled];
      if (is_of_kind(reference, ReferenceKind::kPhantom)) continue;
      if (!is_of_kind(reference, ReferenceKind::kFinal)) {
        clear_if_dead(reference, tracer);
      } else if (!is_strong(reference, ReferenceKind::kFinal, false) && has_dead_referent(reference, tracer)) {
        reference->store_ref(reference_layout.next, reference);
        to_finalize.push_back(reference);
      }
    }
    for (Object* reference : std::exchange(to_finalize, {})) {
      tracer.visit(referent_of(reference));
      referent_of(reference).remember_if_young();
      add_pending(reference);
    }
  }
  for (Object* reference : found) {
    if (is_of_kind(reference, ReferenceKind::kPhantom)) clear_if_dead(reference, tracer);
  }
  clear_dead_weak_globals(tracer);
}

void visit_pending_references(RootVisitor& visitor) {
  Ref first = pending;
  visitor.visit(first);
  pending = first;
}

bool has_pending_references() { return has_pending != 0; }

void wait_for_pending_references(Thread& thread) {
  Blocked blocked(thread);
  while (has_pending == 0) futex_wait(has_pending, 0);
}

Object* take_pending_references() {
  has_pending = 0;
  return pending.exchange(nullptr);
}

}  // namespace demi
