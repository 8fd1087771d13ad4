// What --gc-stress and --check-heap check after a collection. Garbage is overwritten as it is freed, so a reference
// that a marking or a young collection has missed leads to no object here.
#include <algorithm>
#include <string>

#include "runtime/base/fatal.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/old_space.h"

namespace demi {
namespace {

// As a class or a reference, this lies in kNullRegion.
constexpr uint32_t kPoison = 0x00badba8;

class Checker final : public RootVisitor {
 public:
  Checker(const OldSpace& old, Region survivors) : RootVisitor(kAll), old_(old), survivors_(survivors) {}

  void visit(Ref& slot) override {
    if (slot != nullptr && !is_object(slot)) fail("a root or a static field", slot, "is no object");
  }

  void check_fields(Object* object) {
    auto check = [&](Ref& slot) {
      if (slot == nullptr) return;
      bool lacks_card = is_young(slot) && !is_young(object) && !slot.is_remembered();
      if (is_object(slot) && !lacks_card) return;
      std::string offset = std::to_string(address_of(&slot) - address_of(object));
      fail("offset " + offset + " of a " + std::string(object->klass->name), slot,
           lacks_card ? "is young, on a clean card" : "is no object");
    };
    for_each_reference(object, *object->klass, check);
    if (object->klass->reference_kind != ReferenceKind::kNone) check(referent_of(object));
  }

  void check_cards(Object* object) {
    Region place = place_of(object);
    if (!old_.extent().contains(place.begin) || !old_.objects().has(place.begin)) return;
    for (uintptr_t card = align_up(place.begin, kCardSize); card < place.end; card += kCardSize) {
      if (!old_.objects().has(card) || old_.card(card, old_.objects()).first_object != object)
        fail("the table of cards", object, "is not the first object of its card");
    }
  }

 private:
  bool is_object(Ref reference) const {
    uintptr_t address = reference.address();
    bool is_in_place = old_.extent().contains(address)
                           ? old_.objects().has(address) || fate_of(reference) == Fate::kPromoteInPlace
                           : survivors_.contains(address) || kMirrorRegion.contains(address);
    if (!is_in_place) return false;
    Low<Class> klass = reference->klass;
    return kRecordRegion.contains(klass.bits()) && klass->super_index < klass->supers.size() &&
           klass->is_subtype_of(*klass);
  }

  [[noreturn]] static void fail(const std::string& holder, Ref value, const char* fault) {
    fatal("heap check: " + holder + " holds " + std::to_string(value.address()) + ", which " + fault);
  }

  const OldSpace& old_;
  Region survivors_;
};

}  // namespace

void check_heap(const OldSpace& old, Region survivors, const ObjectWalk& for_each_object) {
  Checker checker(old, survivors);
  visit_all_roots(checker);
  for_each_object([&](Object* object) {
    checker.check_fields(object);
    checker.check_cards(object);
  });
}

void poison(Region region) { std::fill(at_address<uint32_t>(region.begin), at_address<uint32_t>(region.end), kPoison); }

void poison_unmarked(const OldSpace& old) {
  old.objects().for_each_run(old.extent(), true, [&](Region run) { old.marks().for_each_run(run, false, poison); });
}

}  // namespace demi
