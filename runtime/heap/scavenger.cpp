// The young collection. It copies depth first, so an object ends up next to what it refers to. An object's age is its
// address: what survives in eden goes to a survivor space, and what survives there goes to the old space.
#include <algorithm>
#include <cstring>

#include "runtime/heap/collector.h"

namespace demi {
namespace {

// Every object is copied as if it had so many bytes, two vectors, which spares a loop for most.
constexpr size_t kShortCopy = 32;

// In place of the class of an object that has been copied. Its lock word then refers to the copy.
constexpr uint32_t kForwarded = 1;

uint32_t& class_word(Object* object) { return object->at<uint32_t>(0); }

class Scavenger final : public Tracer {
 public:
  Scavenger(OldSpace& old, Region condemned, Region to_space)
      : Tracer(kYoung),
        old_(old),
        condemned_(condemned),
        to_space_(to_space),
        to_top_(to_space.begin),
        work_(work_memory()) {}

  Region run() {
    Cards::clean(old_.objects(), [&](Region card) { scan_card(card); });
    visit_mirrors(*this);
    visit_strong_roots(*this);
    process_references(references_, *this);
    return {to_space_.begin, to_top_};
  }

  void visit(Ref& slot) override {
    if (!is_condemned(slot)) return;
    slot = evacuate(slot, work_);
    drain();
  }

  bool survives(Ref& slot) override {
    if (!is_condemned(slot)) return true;
    if (class_word(slot) != kForwarded) return false;
    slot = slot->at<Ref>(kLockWordOffset);
    return true;
  }

 private:
  // A slot is pushed once, when its object is copied.
  static void* work_memory() {
    static void* memory = reserve_anywhere(2 * kYoungRegion.size(), "the collector");
    return memory;
  }

  bool is_condemned(Ref reference) const { return condemned_.contains(reference.address()); }

  uintptr_t place_for(const Object* object, size_t bytes) {
    if (!kEdenRegion.contains(address_of(object)) || to_top_ + bytes > to_space_.end) return old_.take(bytes);
    return std::exchange(to_top_, to_top_ + bytes);
  }

  [[gnu::always_inline]] Object* evacuate(Object* object, WorkStack<Ref*>& work) {
    uint32_t word = class_word(object);
    if (word == kForwarded) return object->at<Ref>(kLockWordOffset);
    const Class& klass = *at_address<Class>(word);
    size_t bytes = size_of(object, klass);
    Object* copy = object_at(place_for(object, bytes));
    if (bytes <= kShortCopy) {
      std::memcpy(static_cast<void*>(copy), object, kShortCopy);
    } else {
      std::memcpy(static_cast<void*>(copy), object, bytes);
    }
    class_word(object) = kForwarded;
    object->at<Ref>(kLockWordOffset) = copy;
    auto push = [&, condemned = condemned_](Ref& slot) {
      if (!condemned.contains(slot.address())) return;
      __builtin_prefetch(slot.get(), 1);
      work.push(&slot);
    };
    for_each_reference(copy, klass, push);
    if (klass.reference_kind != ReferenceKind::kNone && !is_set_aside(copy)) push(referent_of(copy));
    return copy;
  }

  void drain() {
    // A copy, so that it stays in registers.
    WorkStack<Ref*> work = work_;
    while (!work.is_empty()) {
      Ref* slot = work.pop();
      slot->relocate(evacuate(*slot, work));
    }
    work_ = work;
  }

  // Whether a Reference's referent is left to process_references().
  [[gnu::noinline]] bool is_set_aside(Object* reference) {
    if (!is_condemned(referent_of(reference)) || is_strong(reference, reference->klass->reference_kind, false))
      return false;
    references_.push_back(reference);
    return true;
  }

  void visit_old_slot(Ref& slot) {
    if (!is_young(slot)) return;
    visit(slot);
    slot.remember_if_young();
  }

  // The last card may also cover objects that were promoted a moment ago. Visiting them again does no harm.
  void scan_card(Region card) {
    for_each_object({old_.first_object(card), std::min(card.end, old_.objects().end)}, [&](Object* object) {
      const Class& klass = *object->klass;
      if (klass.element_type == Type::kRef) return scan_elements(as_array(object), card);
      for_each_reference(object, klass, [&](Ref& slot) { visit_old_slot(slot); });
      if (klass.reference_kind != ReferenceKind::kNone && !is_set_aside(object)) visit_old_slot(referent_of(object));
    });
  }

  void scan_elements(Array* array, Region card) {
    Ref* end = std::min(array->data<Ref>() + array->length, at_address<Ref>(card.end));
    for (Ref* slot = std::max(array->data<Ref>(), at_address<Ref>(card.begin)); slot < end; ++slot)
      visit_old_slot(*slot);
  }

  OldSpace& old_;
  Region condemned_;
  Region to_space_;
  uintptr_t to_top_;
  WorkStack<Ref*> work_;
  std::vector<Object*> references_;
};

}  // namespace

Region scavenge(OldSpace& old, Region survivors, size_t survivor_capacity) {
  bool is_low = survivors.begin == kLowSurvivorRegion.begin;
  Region condemned = is_low ? Region{kYoungRegion.begin, kEdenRegion.end} : Region{kEdenRegion.begin, kYoungRegion.end};
  uintptr_t to_space = (is_low ? kHighSurvivorRegion : kLowSurvivorRegion).begin;
  size_t capacity = std::min(survivor_capacity, kLargestSurvivorSpace - kShortCopy);
  return Scavenger(old, condemned, {to_space, to_space + capacity}).run();
}

}  // namespace demi
