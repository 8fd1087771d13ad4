// The java.lang.Class objects. They hold the static fields, never move and never die, so they are roots.
#include <algorithm>
#include <mutex>
#include <vector>

#include "runtime/base/immortal.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/heap.h"

namespace demi {
namespace {

// Taken by the collector too, since a thread that is not running may load a class.
std::mutex mirrors_lock;
uintptr_t mirrors_top = kMirrorRegion.begin;
// Ascending.
Immortal<std::vector<Ref>> mirrors;

void visit_mirror(Object* mirror, Region part, RootVisitor& visitor) {
  for (auto offsets : {mirror->klass->reference_offsets, class_of_mirror(mirror).static_reference_offsets}) {
    for (uint32_t offset : offsets) {
      Ref& slot = mirror->at<Ref>(offset);
      if (slot == nullptr || !part.contains(low_address(&slot))) continue;
      visitor.visit(slot);
      if (is_young(slot)) dirty_card(&slot);
    }
  }
}

void visit_part(Region part, RootVisitor& visitor) {
  auto mirror =
      std::partition_point(mirrors->begin(), mirrors->end(), [&](Ref one) { return one.bits() <= part.begin; });
  for (--mirror; mirror != mirrors->end() && mirror->bits() < part.end; ++mirror) visit_mirror(*mirror, part, visitor);
}

}  // namespace

Object* allocate_mirror(Class& class_class, Class& mirrored, size_t bytes) {
  std::lock_guard guard(mirrors_lock);
  bytes = align_up(bytes, kObjectAlignment);
  if (mirrors_top + bytes > kMirrorRegion.end) return nullptr;
  auto* mirror = at_address<Object>(std::exchange(mirrors_top, mirrors_top + bytes));
  mirror->klass = &class_class;
  mirror->at<Low<Class>>(kMirrorClassOffset) = &mirrored;
  mirrored.mirror = mirror;
  mirrors->emplace_back(mirror);
  return mirror;
}

void visit_mirrors(RootVisitor& visitor) {
  std::lock_guard guard(mirrors_lock);
  Region all{kMirrorRegion.begin, mirrors_top};
  if (visitor.is_young_only()) {
    for_each_dirty_card(all, [&](Region card) { visit_part(card, visitor); });
  } else {
    for (Object* mirror : *mirrors) visit_mirror(mirror, all, visitor);
  }
}

}  // namespace demi
