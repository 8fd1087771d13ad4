// Builds the tables of supertypes and the vtable.
//
// A slot starts with one method, and holds in each subclass the nearest method that overrides it (JVMS 5.4.5). Once a
// public or protected method has held the slot, any method of that name and descriptor overrides it, if only
// transitively; until then, only those of the first one's package do. So a method can be called through a slot that it
// takes over, unless it is package-private and the slot is open to all: then it starts a slot of its own as well.
#include "vm/loader/tables.h"

#include <algorithm>
#include <mutex>

#include "runtime/code/entry_points.h"
#include "runtime/records/arena.h"

namespace demi {
namespace {

void add_hashed(Class& klass, const Class& super) {
  uint32_t& slot = klass.supers[super.super_index];
  slot = slot == 0 || slot == low_address(&super) ? low_address(&super) : kSupersCollide;
}

// A list lies in an array with free, null places after it, and then one that is never free. The first subtype to add
// only itself takes the next place, so a chain of subtypes needs memory in proportion to its length.
std::span<Class*> extend(Arena& arena, std::span<Class*> list, std::span<Class* const> added) {
  size_t size = list.size() + added.size();
  if (added.size() == 1 && !list.empty() && list.back() < added.front()) {
    Class* free = nullptr;
    std::atomic_ref<Class*> next(list.data()[list.size()]);
    if (next.compare_exchange_strong(free, added.front())) return {list.data(), size};
  }
  size_t capacity = size + size / 4;
  auto* array = arena.make_array<Class*>(capacity + 1).data();
  std::ranges::merge(list, added, array);
  array[capacity] = added.front();
  return {array, size};
}

bool is_open_to_all(const Class* klass, size_t slot) {
  for (; klass != nullptr && slot < klass->vtable_methods.size(); klass = klass->super) {
    if (!is_package_private(*klass->vtable_methods[slot])) return true;
  }
  return false;
}

Method* virtual_method_like(const Class& klass, const Method& other) {
  Method* method = klass.declared_method(other.name, other.descriptor);
  return method != nullptr && is_virtual(*method) ? method : nullptr;
}

}  // namespace

uint32_t next_hashed_index() {
  static std::atomic<uint32_t> count = 0;
  return kDisplayDepth + count++ % kHashedSupers;
}

void build_supers(Class& klass, const Class* parent, std::span<Class* const> others, bool is_interface_like) {
  std::vector<const Class*> direct(others.begin(), others.end());
  uint32_t depth = 0;
  if (parent != nullptr) {
    direct.push_back(parent);
    // Start from the longest list, which may be shared.
    auto longest = std::ranges::max_element(direct, {}, [](const Class* super) { return super->hashed_supers.size(); });
    klass.hashed_supers = (*longest)->hashed_supers;
    klass.supers = (*longest)->supers;
    direct.erase(longest);
    std::copy_n(parent->supers.begin(), kDisplayDepth, klass.supers.begin());
    depth = parent->super_index + 1;
  }
  std::vector<Class*> added;
  if (depth < kDisplayDepth && !is_interface_like) {
    klass.super_index = depth;
    klass.supers[depth] = low_address(&klass);
  } else {
    klass.super_index = next_hashed_index();
    added.push_back(&klass);
  }
  for (const Class* super : direct) added.insert(added.end(), super->hashed_supers.begin(), super->hashed_supers.end());
  std::erase_if(added, [&](Class* super) { return klass.has_hashed_super(*super); });
  std::ranges::sort(added);
  added.erase(std::unique(added.begin(), added.end()), added.end());
  for (Class* super : added) add_hashed(klass, *super);
  if (!added.empty()) klass.hashed_supers = extend(Arena::of(&klass), klass.hashed_supers, added);
}

std::vector<Method*> lay_out_vtable(const Class& draft) {
  std::vector<Method*> vtable;
  if (draft.is_interface()) return vtable;
  if (draft.super != nullptr) vtable.assign(draft.super->vtable_methods.begin(), draft.super->vtable_methods.end());
  for (size_t slot = 0; slot < vtable.size(); ++slot) {
    Method* method = virtual_method_like(draft, *vtable[slot]);
    if (method == nullptr) continue;
    bool is_open = is_open_to_all(draft.super, slot);
    if (!is_open && vtable[slot]->holder->package != draft.package) continue;
    vtable[slot] = method;
    bool can_share = !is_open || !is_package_private(*method);
    if (can_share && method->vtable_index == kNoSlot) method->vtable_index = static_cast<int32_t>(slot);
  }
  for (Method& method : draft.methods) {
    if (method.vtable_index != kNoSlot || method.is_final() || !is_virtual(method)) continue;
    method.vtable_index = static_cast<int32_t>(vtable.size());
    vtable.push_back(&method);
  }
  return vtable;
}

Method* find_overridden_final(const Class& klass) {
  for (const Class* super = klass.super; super != nullptr; super = super->super) {
    if (!super->declares_final_method) continue;
    for (Method& method : super->methods) {
      if (!method.is_final() || !is_virtual(method)) continue;
      if (is_package_private(method) && super->package != klass.package) continue;
      if (virtual_method_like(klass, method) != nullptr) return &method;
    }
  }
  return nullptr;
}

void publish_vtable_once(Class& klass) {
  if (klass.is_interface()) return;
  std::lock_guard guard(hierarchy_lock());
  if (!klass.is_published) publish_vtable(klass);
}

void mark_linked(Class& klass) {
  klass.is_dormant.store(false, std::memory_order_relaxed);
  ClassState loaded = ClassState::kLoaded;
  klass.state.compare_exchange_strong(loaded, ClassState::kLinked);
}

void link_boot_class(Class& klass) {
  if (klass.state != ClassState::kLoaded) return;
  if (klass.super != nullptr) link_boot_class(*klass.super);
  for (Class* interface : klass.interfaces) link_boot_class(*interface);
  publish_vtable_once(klass);
  mark_linked(klass);
}

}  // namespace demi
