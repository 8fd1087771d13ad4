// It copies depth first, so an object ends up next to what it refers to. Two workers may copy one object at once; the
// copy that counts is the one that first gets into the object's header.
#include "runtime/heap/scavenger.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "runtime/heap/collector.h"
#include "runtime/heap/crew.h"
#include "runtime/heap/work.h"

namespace demi {
namespace {

// An object's first word. Once it has been copied, it has no class, and its lock word refers to the copy.
struct alignas(kHeaderSize) Header {
  Low<Class> klass;
  Ref copy;
};
std::atomic_ref<Header> header_of(Object* object) { return std::atomic_ref(object->at<Header>(0)); }

// An item of work is the address of a slot, or that of a run of slots with their size in its upper bits.
constexpr int kRunSizeShift = 40;

constexpr size_t kSurvivorBufferBytes = 64 * kKiB;
// An atomic update waits for the stores before it, so their memory is fetched in good time.
constexpr size_t kWrittenAhead = 8 * kCacheLine;

bool is_moved(Fate fate) { return fate == Fate::kCopy || fate == Fate::kPromote; }

// A hole has no room to spare, so a short object is copied as two parts that overlap.
[[gnu::always_inline]] inline void copy_object(Object* to, Object* from, size_t bytes) {
  auto copy_ends = [&](size_t part) {
    std::memcpy(address_in(to, 0), from, part);
    std::memcpy(address_in(to, bytes - part), address_in(from, bytes - part), part);
  };
  if (bytes >= 16 && bytes <= 32) return copy_ends(16);
  if (bytes > 32 && bytes <= 64) return copy_ends(32);
  std::memcpy(address_in(to, 0), from, bytes);
}

// What the workers have in common.
struct Job {
  std::span<const Card> cards;
  Region to_space;
  bool is_shared;
  std::atomic<uintptr_t> to_top = to_space.begin;
  std::atomic<size_t> next_card = 0;
  SharedWork work{};
};

class alignas(2 * kCacheLine) Scavenger final : public Tracer {
 public:
  Scavenger(Job& job, Promoter& promoter) : Tracer(kYoung), job_(job), promoter_(promoter) {}

  void visit(Ref& slot) override {
    if (!is_young(slot)) return;
    slot = evacuate(slot, work_);
    drain();
  }

  bool survives(Ref& slot) override {
    Fate fate = fate_of(slot);
    if (!is_moved(fate)) return fate <= Fate::kSurvivor;
    Header header = header_of(slot);
    if (header.klass != nullptr) return false;
    slot = header.copy;
    return true;
  }

  // It has joined the work.
  void work() {
    for (size_t first = 0; (first = job_.next_card.fetch_add(kCardsAtOnce)) < job_.cards.size(); drain())
      scan_cards(job_.cards.subspan(first, std::min(kCardsAtOnce, job_.cards.size() - first)));
    while (job_.work.take(work_)) drain();
  }

  void finish(Scavenged& total) {
    promoter_.finish();
    if (uintptr_t end = buffer_.end; job_.to_top.compare_exchange_strong(end, buffer_.begin)) buffer_ = {};
    drop_buffer();
    total.copied_bytes += copied_bytes_;
    total.aged_bytes += aged_bytes_;
  }

  // Those whose referents are left to process_references().
  std::vector<Object*> references;

 private:
  void drop_buffer() {
    if (buffer_.size() != 0) std::memset(at_address<void>(buffer_.begin), 0, buffer_.size());
  }

  [[gnu::noinline]] bool refill_buffer(size_t bytes) {
    uintptr_t top = job_.to_top;
    size_t wanted = job_.is_shared ? std::max(bytes, kSurvivorBufferBytes) : job_.to_space.size();
    uintptr_t end = 0;
    do {
      end = std::min(top + wanted, job_.to_space.end);
      has_survivor_room_ = top + bytes <= end;
    } while (has_survivor_room_ && !job_.to_top.compare_exchange_weak(top, end));
    if (!has_survivor_room_) return false;
    drop_buffer();
    buffer_ = {top, end};
    return true;
  }

  // `distance` leads to the same slot of a copy, which the processor would be slow to read so soon.
  [[gnu::always_inline]] static void push(Ref& slot, WorkStack& work, uintptr_t distance = 0) {
    if (!is_young(slot)) return;
    __builtin_prefetch(slot.get());
    __builtin_prefetch(address_in(slot, kCacheLine / 2));
    work.push(address_of(&slot) + distance);
  }

  [[gnu::always_inline]] void scan(Object* object, Object* copy, const Class& klass, WorkStack& work) {
    uintptr_t distance = address_of(copy) - address_of(object);
    for_each_reference(
        object, klass, [&](Ref & slot) __attribute__((always_inline)) { push(slot, work, distance); });
    if (klass.reference_kind != ReferenceKind::kNone && !is_set_aside(copy)) push(referent_of(copy), work);
  }

  [[gnu::always_inline]] Object* evacuate(Object* object, WorkStack& work) {
    Fate fate = fate_of(object);
    if (!is_moved(fate)) [[unlikely]] {
      if (fate > Fate::kSurvivor) work = keep_in_place(object, fate, std::move(work));
      return object;
    }
    Header header = header_of(object).load(std::memory_order_acquire);
    if (header.klass == nullptr) return header.copy;
    const Class& klass = *header.klass;
    size_t bytes = size_of(object, klass);
    bool stays_young = fate == Fate::kCopy && (bytes <= buffer_.size() || (has_survivor_room_ && refill_buffer(bytes)));
    uintptr_t& top = stays_young ? buffer_.begin : promoter_.room_for(bytes);
    Object* copy = object_at(top);
    __builtin_prefetch(address_in(copy, kWrittenAhead));
    copy_object(copy, object, bytes);
    if (!job_.is_shared) {
      header_of(object).store({nullptr, copy}, std::memory_order_relaxed);
    } else if (!header_of(object).compare_exchange_strong(header, {nullptr, copy})) {
      return header.copy;
    }
    top += bytes;
    if (!stays_young) promoter_.note_object({address_of(copy), address_of(copy) + bytes});
    copied_bytes_ += bytes;
    aged_bytes_ += fate == Fate::kPromote ? bytes : 0;
    scan(object, copy, klass, work);
    return copy;
  }

  // The elements of a large array are shared out in runs.
  [[gnu::noinline]] WorkStack keep_in_place(Object* object, Fate fate, WorkStack work) {
    Fate next = fate == Fate::kKeepInPlace && job_.to_space.size() != 0 ? Fate::kSurvivor : Fate::kOld;
    if (!std::atomic_ref(fate_of(object)).compare_exchange_strong(fate, next)) return work;
    if (object->klass->element_type != Type::kRef) {
      scan(object, object, *object->klass, work);
      return work;
    }
    Ref* elements = as_array(object)->data<Ref>();
    uintptr_t end = address_of(elements + as_array(object)->length);
    for (uintptr_t run = address_of(elements); run < end; run += kBlockSize)
      work.push(run | std::min(kBlockSize, end - run) << kRunSizeShift);
    copied_bytes_ += size_of(object);
    return work;
  }

  void drain() {
    WorkStack work = std::move(work_);
    for (uint32_t steps = steps_; !work.is_empty(); steps_ = ++steps) {
      uintptr_t item = work.pop();
      if (size_t run_bytes = item >> kRunSizeShift; run_bytes != 0) [[unlikely]] {
        Ref* first = at_address<Ref>(item ^ run_bytes << kRunSizeShift);
        for (Ref* slot = first + run_bytes / sizeof(Ref); slot != first;) push(*--slot, work);
      } else {
        Ref* slot = at_address<Ref>(item);
        slot->relocate(evacuate(*slot, work));
      }
      if (steps % kStepsBetweenSharing == 0) [[unlikely]]
        work = job_.work.share(std::move(work));
    }
    work_ = std::move(work);
  }

  [[gnu::noinline]] bool is_set_aside(Object* reference) {
    if (survives(referent_of(reference)) || is_strong(reference, reference->klass->reference_kind, false)) return false;
    references.push_back(reference);
    return true;
  }

  void scan_cards(std::span<const Card> cards) {
    WorkStack work = std::move(work_);
    for_each_slot(
        cards, [&](Ref & slot) __attribute__((always_inline)) { push(slot, work); },
        [&](Object* reference) { return is_set_aside(reference); }, [](const Class&) {});
    work_ = std::move(work);
  }

  Job& job_;
  Promoter& promoter_;
  // What is left of its part of the survivor space.
  Region buffer_{};
  bool has_survivor_room_ = true;
  WorkStack work_;
  uint32_t steps_ = 0;
  size_t copied_bytes_ = 0;
  size_t aged_bytes_ = 0;
};

}  // namespace

Scavenged scavenge(std::span<const Card> cards, std::span<Promoter> promoters, Region to_space) {
  Job job{cards, to_space, promoters.size() > 1};
  std::deque<Scavenger> workers;
  for (Promoter& promoter : promoters) workers.emplace_back(job, promoter);
  Scavenger& first = workers.front();

  job.work.join();
  run_job(static_cast<int>(workers.size()), [&](int worker) {
    if (worker == 0) {
      visit_mirrors(first);
      visit_roots(first);
    } else {
      job.work.join();
    }
    workers[worker].work();
  });

  job.is_shared = false;
  for (Scavenger& other : workers) {
    if (&other != &first)
      first.references.insert(first.references.end(), other.references.begin(), other.references.end());
  }
  process_references(first.references, first);
  Scavenged total{};
  for (Scavenger& worker : workers) worker.finish(total);
  total.survivors = {to_space.begin, job.to_top};
  return total;
}

}  // namespace demi
