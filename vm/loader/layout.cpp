// Places fields in the order of their declaration, and fills the gaps that alignment leaves with later, smaller ones.
#include "vm/loader/layout.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "runtime/heap/references.h"
#include "runtime/records/arena.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"

namespace demi {
namespace {

constexpr std::pair<const KnownClass*, ReferenceKind> kReferenceClasses[] = {
    {&jdk::soft_reference, ReferenceKind::kSoft},
    {&jdk::weak_reference, ReferenceKind::kWeak},
    {&jdk::final_reference, ReferenceKind::kFinal},
    {&jdk::phantom_reference, ReferenceKind::kPhantom},
};

class Packer {
 public:
  explicit Packer(uint32_t start) : end_(start) {}

  void place(Field& field) {
    field.offset = take(size_shift(field.type()));
    if (field.type() == Type::kRef) references_.push_back(field.offset);
  }
  void leave_out(uint32_t reference) { std::erase(references_, reference); }

  uint32_t size() const { return align_up(end_, kObjectAlignment); }

  std::span<const uint32_t> references_after(Arena& arena, std::span<const uint32_t> inherited) {
    if (references_.empty()) return inherited;
    std::ranges::sort(references_);
    std::span<uint32_t> all = arena.make_array<uint32_t>(inherited.size() + references_.size());
    std::ranges::copy(references_, std::ranges::copy(inherited, all.begin()).out);
    return all;
  }

 private:
  uint32_t take(size_t shift) {
    for (size_t larger = shift; larger < gaps_.size(); ++larger) {
      uint32_t offset = std::exchange(gaps_[larger], 0);
      if (offset == 0) continue;
      for (size_t rest = shift; rest < larger; ++rest) gaps_[rest] = offset + (1U << rest);
      return offset;
    }
    for (size_t gap = 0; (gap = std::countr_zero(end_)) < shift; end_ += 1U << gap) gaps_[gap] = end_;
    return std::exchange(end_, end_ + (1U << shift));
  }

  uint32_t end_;
  // There is at most one of 1, of 2 and of 4 bytes. Zero is none.
  std::array<uint32_t, 3> gaps_{};
  std::vector<uint32_t> references_;
};

uint32_t end_of_fields(const Class* klass) {
  uint32_t end = kHeaderSize;
  for (; klass != nullptr && klass->instance_size > kHeaderSize && end == kHeaderSize; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (!field.is_static()) end = std::max(end, field.offset + (1U << size_shift(field.type())));
    }
  }
  return end;
}

// The collector treats the referent by the kind of reference, and not as a plain field.
void note_reference_class(Class& klass, Packer& packer) {
  // The class is not bound yet.
  for (auto [known, kind] : kReferenceClasses) {
    if (klass.name == known->class_name()) klass.reference_kind = kind;
  }
  if (klass.name != jdk::reference.class_name()) return;
  note_reference_layout(klass);
  packer.leave_out(reference_layout.referent);
}

}  // namespace

void note_reference_layout(const Class& reference) {
  auto offset_of = [&](const KnownFieldBase& field) {
    return static_cast<const Field*>(field.find_in(reference))->offset;
  };
  reference_layout = {offset_of(jdk::reference.referent), offset_of(jdk::reference.next),
                      offset_of(jdk::reference.discovered)};
}

void lay_out_instances(Class& klass) {
  Packer packer(end_of_fields(klass.super));
  // The injected ones come first, which puts a mirror's class at kMirrorClassOffset.
  for (bool is_injected : {true, false}) {
    for (Field& field : klass.fields) {
      if (!field.is_static() && field.has(kInjected) == is_injected) packer.place(field);
    }
  }
  klass.instance_size = packer.size();
  if (klass.super == nullptr) return;
  klass.reference_kind = klass.super->reference_kind;
  if (klass.loader->is_boot()) note_reference_class(klass, packer);
  klass.reference_offsets = packer.references_after(Arena::of(&klass), klass.super->reference_offsets);
}

uint32_t lay_out_statics(Class& klass, uint32_t start) {
  Packer packer(start);
  for (Field& field : klass.fields) {
    if (field.is_static()) packer.place(field);
  }
  klass.static_reference_offsets = packer.references_after(Arena::of(&klass), {});
  return packer.size();
}

}  // namespace demi
