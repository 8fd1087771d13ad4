// Builds the tables of supertypes and the vtable.
//
// A slot starts with one method, and holds in each subclass the nearest method that overrides it (JVMS 5.4.5). Once a
// public or protected method has held the slot, any method of that name and descriptor overrides it, if only
// transitively; until then, only those of the first one's package do. So a method can be called through a slot that it
// takes over, unless it is package-private and the slot is open to all: then it starts a slot of its own as well.
#include "vm/linker/tables.h"

#include <algorithm>

namespace demi {
namespace {

uint32_t next_hashed_index() {
  static std::atomic<uint32_t> count = 0;
  return kDisplayDepth + count++ % kHashedSupers;
}

void add_hashed(Class& klass, const Class& super) {
  uint32_t& slot = klass.supers[super.super_index];
  slot = slot == 0 || slot == low_address(&super) ? low_address(&super) : kSupersCollide;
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

void build_supers(Class& klass, const Class* parent, std::span<Class* const> others, bool is_interface_like) {
  uint32_t depth = 0;
  if (parent != nullptr) {
    klass.supers = parent->supers;
    klass.hashed_supers = parent->hashed_supers;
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
  for (Class* other : others) added.insert(added.end(), other->hashed_supers.begin(), other->hashed_supers.end());
  std::erase_if(added, [&](Class* super) { return klass.has_hashed_super(*super); });
  if (added.empty()) return;

  std::ranges::sort(added);
  added.erase(std::unique(added.begin(), added.end()), added.end());
  for (Class* super : added) add_hashed(klass, *super);
  std::span<Class*> all = new_records<Class*>(klass.hashed_supers.size() + added.size());
  std::ranges::merge(klass.hashed_supers, added, all.begin());
  klass.hashed_supers = all;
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

}  // namespace demi
