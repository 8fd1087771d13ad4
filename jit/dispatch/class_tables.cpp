#include "jit/dispatch/class_tables.h"

#include <algorithm>
#include <atomic>

#include "runtime/base/fatal.h"

namespace demi::jit {
namespace {

constinit PointerTable* first_in_use = nullptr;

}  // namespace

const UnloadHook PointerTable::kHook(forget_dying_records);

Low<const void>* PointerTable::slots() {
  if (slots_ == nullptr) {
    slots_ = static_cast<Low<const void>*>(reserve_anywhere(size_ * sizeof *slots_, "a dispatch strategy's table"));
    next_in_use_ = std::exchange(first_in_use, this);
  }
  return slots_;
}

void* PointerTable::load(size_t index) {
  DEMI_CHECK(index < size_);
  return at_address<void>(slots()[index].bits());
}

void PointerTable::store(size_t index, const void* record) {
  DEMI_CHECK(index < size_ && kRecordRegion.contains(reinterpret_cast<uintptr_t>(record)));
  used_ = std::max(used_, index + 1);
  std::atomic_ref(slots()[index]).store(record, std::memory_order_release);
}

// No thread stops within a stub or a miss, so none holds a pointer that it has read.
void PointerTable::forget_dying_records() {
  for (PointerTable* table = first_in_use; table != nullptr; table = table->next_in_use_) {
    for (Low<const void>& slot : std::span(table->slots_, table->used_)) {
      if (slot != nullptr && is_dying(slot)) slot = nullptr;
    }
  }
}

}  // namespace demi::jit
