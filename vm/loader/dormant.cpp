#include "vm/loader/dormant.h"

#include <algorithm>

#include "runtime/records/arena.h"
#include "runtime/records/constant_pool.h"

namespace demi {

std::optional<LoaderKind> built_in_kind(const Loader& loader) {
  for (size_t kind = 0; kind < built_in_loaders.size(); ++kind) {
    if (built_in_loaders[kind] == &loader) return static_cast<LoaderKind>(kind);
  }
  return std::nullopt;
}

void add_premise(std::atomic<Premise*>& list, Class& klass) {
  for (std::atomic<Premise*>* link = &list;;) {
    Premise* premise = link->load(std::memory_order_acquire);
    if (premise == nullptr && link->compare_exchange_strong(premise, Arena::permanent().make<Premise>(&klass))) return;
    if (premise->klass == &klass) return;
    link = &premise->next;
  }
}

Bytes class_file_of(const Class& klass) {
  return {klass.pool->file(), for_each_attribute(*klass.pool, klass.attributes, [](std::string_view, Bytes) {})};
}

Class* find_saved_class(const Loader& loader, std::string_view name, Bytes file, bool is_trusted) {
  Class* saved = find_saved_class(name);
  if (saved == nullptr || saved->is_trusted != is_trusted || built_in_kind(loader) != loader_kind(*saved))
    return nullptr;
  return (is_trusted && is_image_of_saved_classes) || std::ranges::equal(class_file_of(*saved), file) ? saved : nullptr;
}

std::vector<Class*> direct_supertypes(const Class& klass) {
  std::vector<Class*> supertypes{klass.super};
  supertypes.insert(supertypes.end(), klass.interfaces.begin(), klass.interfaces.end());
  return supertypes;
}

}  // namespace demi
