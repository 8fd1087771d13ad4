// For each name, the loaders that must agree on it form disjoint sets, which constraints merge.
#include "vm/linker/constraints.h"

#include <map>

#include "runtime/base/locks.h"
#include "runtime/records/names.h"
#include "vm/classfile/descriptors.h"
#include "vm/library/jdk.h"
#include "vm/linker/errors.h"
#include "vm/loader/assembly.h"
#include "vm/loader/module.h"

namespace demi {
namespace {

struct Agreement {
  // Set once any of the loaders has the class.
  Class* klass = nullptr;
  Agreement* merged_into = nullptr;

  Agreement& root() {
    Agreement* node = this;
    for (; node->merged_into != nullptr; node = node->merged_into) {
      if (node->merged_into->merged_into != nullptr) node->merged_into = node->merged_into->merged_into;
    }
    return *node;
  }
};

Mutex agreements_lock{Rank::kConstraints};
// An agreement and its name lie in the loader's arena.
std::map<std::pair<Loader*, std::string_view>, Agreement*> agreements;

// The loaders that remain still have to agree, though on no class if that has gone.
const UnloadHook kHook([] {
  std::lock_guard guard(agreements_lock);
  std::erase_if(agreements, [](const auto& entry) { return is_dying(entry.second); });
  for (const auto& [key, agreement] : agreements) {
    Agreement* root = &agreement->root();
    if (is_dying(root)) {
      *agreement = *root;
      root = root->merged_into = agreement;
    }
    if (root != agreement) agreement->merged_into = root;
    if (is_dying(root->klass)) root->klass = nullptr;
  }
});

Agreement& agreement_on(std::string_view name, Loader& loader) {
  auto found = agreements.find({&loader, name});
  if (found == agreements.end()) {
    Arena& arena = Arena::of(&loader);
    found = agreements.emplace(std::pair(&loader, keep_name(arena, name)), arena.make<Agreement>()).first;
  }
  Agreement& agreement = found->second->root();
  if (agreement.klass == nullptr) agreement.klass = loader.find_loaded(name);
  return agreement;
}

bool agree_on(std::string_view name, Loader& one, Loader& other) {
  std::lock_guard guard(agreements_lock);
  Agreement& first = agreement_on(name, one);
  Agreement& second = agreement_on(name, other);
  if (&first == &second) return true;
  if (first.klass != nullptr && second.klass != nullptr && first.klass != second.klass) return false;
  if (second.klass == nullptr) second.klass = first.klass;
  first.merged_into = &second;
  return true;
}

}  // namespace

bool constrain_loaders(Thread& thread, const Class& user, const Member& member, std::string_view action) {
  Loader& holder_loader = *member.holder->loader;
  if (user.loader == &holder_loader) return true;
  std::string_view disputed;
  for_each_class_name(member.descriptor, [&](std::string_view name) {
    if (!is_reserved_name(name) && !agree_on(name, *user.loader, holder_loader)) disputed = name;
  });
  if (disputed.empty()) return true;
  return fail(
      thread, jdk::linkage_error,
      {"loader constraint violation: when ", action, " ", member.holder->java_name(), ".", member.name,
       ", the class loader ", user.loader->description(), " of ", user.java_name(), " and the class loader ",
       holder_loader.description(), " of ", member.holder->java_name(), " have different Class objects for the type ",
       dotted(disputed), " used in the signature (", describe_places(user, *member.holder), ")"});
}

Class* record_constrained(Thread& thread, Loader& loader, Class& klass) {
  std::unique_lock guard(agreements_lock);
  auto found = agreements.find({&loader, klass.name});
  if (found == agreements.end()) return &loader.record(klass);
  Class*& agreed = found->second->root().klass;
  // The boot loader records a class as it reads it, whatever has been agreed.
  Class* first = loader.find_loaded(klass.name);
  if (agreed == nullptr || agreed == (first != nullptr ? first : &klass)) return agreed = &loader.record(klass);
  Loader& other = *agreed->loader;
  guard.unlock();
  return fail(thread, jdk::linkage_error,
              {"loader constraint violation: loader ", loader.description(), " wants to load ", kind_of(klass), " ",
               klass.java_name(), ". A different ", kind_of(klass), " with the same name was previously loaded by ",
               other.description(), "."});
}

}  // namespace demi
