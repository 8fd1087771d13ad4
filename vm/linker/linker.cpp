// Linking. Several threads may link one class at once: each step is either repeatable or done under a lock.

#include <algorithm>

#include "runtime/code/entry_points.h"
#include "runtime/threads/lifecycle.h"
#include "vm/bytecode/subroutines.h"
#include "vm/classfile/descriptors.h"
#include "vm/compiler.h"
#include "vm/linker/constraints.h"
#include "vm/linker/errors.h"
#include "vm/linker/finding.h"
#include "vm/linker/selection.h"
#include "vm/loader/dormant.h"
#include "vm/loader/tables.h"
#include "vm/options.h"
#include "vm/upward.h"

namespace demi {
namespace {

void modernize(Class& klass) {
  if (klass.major_version >= kFirstVersionWithoutSubroutines) return;
  std::lock_guard guard(hierarchy_lock());
  for (Method& method : klass.methods) inline_subroutines(method);
}

bool constrain_overrides(Thread& thread, const Class& klass) {
  std::span<Low<Method>> inherited = klass.super->vtable_methods;
  for (size_t slot = 0; slot < inherited.size(); ++slot) {
    bool is_replaced = klass.vtable_methods[slot] != inherited[slot];
    if (is_replaced && !constrain_loaders(thread, klass, *inherited[slot], "overriding")) return false;
  }
  return true;
}

bool can_be_disputed(const Method& method) {
  if (!is_virtual(method)) return false;
  bool found = false;
  for_each_class_name(method.descriptor, [&](std::string_view name) { found |= !is_reserved_name(name); });
  return found;
}

bool constrain_implementations(Thread& thread, const Class& klass) {
  auto is_foreign = [&](const Class* type) {
    return type->loader != klass.loader && std::ranges::any_of(type->methods, can_be_disputed);
  };
  bool is_mixed = std::ranges::any_of(klass.hashed_supers, is_foreign);
  for (const Class* super = klass.super; super != nullptr; super = super->super) is_mixed |= is_foreign(super);
  if (!is_mixed) return true;
  for (const Class* interface : klass.hashed_supers) {
    if (!interface->is_interface()) continue;
    for (Method& method : interface->methods) {
      if (!can_be_disputed(method)) continue;
      const Method* selected = search_hierarchy(method, klass);
      if (selected != nullptr && !constrain_loaders(thread, *selected->holder, method, "implementing")) return false;
    }
  }
  return true;
}

// If an earlier run has verified it, this loads what the verifier would, for as long as it gets the same answers.
bool verify_unless_known(Thread& thread, Class& klass) {
  if (klass.provenance == nullptr || !klass.provenance->was_verified) return verify_class(thread, klass);
  for (const Premise* premise = klass.provenance->saved_premises; premise != nullptr; premise = premise->next) {
    Class* loaded = load_premise(thread, klass, premise->klass->name);
    if (loaded != premise->klass) return loaded != nullptr && verify_class(thread, klass);
  }
  return true;
}

// JVMS 5.4.1 and 5.4.2. Trust in a class's code says nothing of what its loader means by a name.
bool check_class(Thread& thread, Class& klass) {
  if (!klass.is_trusted && vm_options.verify && !verify_unless_known(thread, klass)) return false;
  if (klass.is_interface() || klass.loader->is_boot()) return true;
  return constrain_overrides(thread, klass) && constrain_implementations(thread, klass);
}

}  // namespace

bool link_class(Thread& thread, Class& klass) {
  if (klass.state != ClassState::kLoaded) return true;
  if (is_stack_exhausted(thread)) {
    throw_stack_overflow(thread);
    return false;
  }
  if (klass.super != nullptr && !link_class(thread, *klass.super)) return false;
  if (!std::ranges::all_of(klass.interfaces, [&](Class* super) { return link_class(thread, *super); })) return false;
  if (!check_class(thread, klass)) return false;
  modernize(klass);
  publish_vtable_once(klass);
  if (the_compiler != nullptr && !klass.is_interface()) the_compiler->class_linked(thread, klass);
  mark_linked(klass);
  return true;
}

}  // namespace demi
