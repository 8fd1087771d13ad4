#include "runtime/heap/immovables.h"

#include <cstring>
#include <set>

#include "runtime/base/fatal.h"
#include "runtime/base/locks.h"
#include "runtime/base/ranges.h"
#include "runtime/heap/collector.h"

namespace demi {
namespace {

// Taken by the collector too, since a thread that is not running may load a class.
Mutex immovables_lock{Rank::kImmovables};

struct Immovables {
  Ranges ranges{kMirrorRegion};
  std::set<Object*> mirrors;
};

Immovables& immovables() {
  static Immovables instance;
  return instance;
}

// Destroyed with its arena.
class Occupancy {
 public:
  explicit Occupancy(Region place) : place_(place) {}
  Occupancy(const Occupancy&) = delete;
  Occupancy& operator=(const Occupancy&) = delete;

  ~Occupancy() {
    std::lock_guard guard(immovables_lock);
    immovables().mirrors.erase(object_at(place_.begin));
    std::memset(at_address<void>(place_.begin), 0, place_.size());
    immovables().ranges.give_back(place_);
  }

 private:
  Region place_;
};

Object* allocate_immovable(Class& klass, const void* record, size_t bytes) {
  bytes = align_up(bytes, kObjectAlignment);
  uintptr_t start = immovables().ranges.take(bytes);
  // An arena is over four times the size of its immovable objects, so the records' region fills first.
  DEMI_CHECK(start != 0);
  if (Arena& arena = Arena::of(record); arena.is_collectable()) arena.make<Occupancy>(Region{start, start + bytes});
  Object* object = object_at(start);
  object->klass = &klass;
  object->at<Low<const void>>(kMirrorClassOffset) = record;
  return object;
}

void visit_mirror(Object* mirror, Region part, RootVisitor& visitor) {
  if (visitor.pass == RootVisitor::kYoung) Arena::of(&class_of_mirror(mirror)).has_changed = true;
  for (auto offsets : {mirror->klass->reference_offsets, class_of_mirror(mirror).static_reference_offsets}) {
    for (uint32_t offset : offsets) {
      Ref& slot = mirror->at<Ref>(offset);
      if (slot == nullptr || !part.contains(address_of(&slot))) continue;
      visitor.visit(slot);
      slot.remember_if_young();
    }
  }
}

void visit_part(Region part, RootVisitor& visitor) {
  const std::set<Object*>& mirrors = immovables().mirrors;
  auto mirror = mirrors.upper_bound(object_at(part.begin));
  if (mirror != mirrors.begin()) --mirror;
  for (; mirror != mirrors.end() && address_of(*mirror) < part.end; ++mirror) visit_mirror(*mirror, part, visitor);
}

}  // namespace

Object* allocate_mirror(Class& class_class, Class& mirrored, size_t bytes) {
  std::lock_guard guard(immovables_lock);
  mirrored.mirror = allocate_immovable(class_class, &mirrored, bytes);
  immovables().mirrors.insert(immovables().mirrors.end(), mirrored.mirror);
  Arena::of(&mirrored).mirrors.push_back(mirrored.mirror);
  return mirrored.mirror;
}

Object* allocate_token(Class& object_class, const void* record) {
  std::lock_guard guard(immovables_lock);
  return allocate_immovable(object_class, record, kMirrorClassOffset + sizeof(Low<void>));
}

void keep_loaded(const Class& klass, Arena& owner) {
  if (klass.is_collectable && &Arena::of(&klass) != &owner) new_global(klass.mirror, owner);
}

void visit_mirrors(RootVisitor& visitor) {
  std::lock_guard guard(immovables_lock);
  if (visitor.pass == RootVisitor::kYoung) {
    Cards::clean(immovables().ranges.touched(), [&](Region card) { visit_part(card, visitor); });
  } else {
    visit_part(kMirrorRegion, visitor);
  }
}

void visit_mirrors_of(const Arena& arena, RootVisitor& visitor) {
  std::lock_guard guard(immovables_lock);
  for (Object* mirror : arena.mirrors) visit_mirror(mirror, kMirrorRegion, visitor);
}

}  // namespace demi
