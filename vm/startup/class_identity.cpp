#include "vm/startup/class_identity.h"

#include <array>
#include <unordered_map>

#include "runtime/base/locks.h"
#include "runtime/records/arena.h"
#include "runtime/records/attributes.h"
#include "vm/loader/loader.h"
#include "vm/startup/checksum.h"
#include "vm/startup/parts.h"

namespace demi {
namespace {

// The search for a free identity goes through them all.
constexpr int kMostAlike = 16;

Mutex lock{Rank::kIdentities};
// It has the first so many of the loaded classes.
std::unordered_map<const Class*, ClassIdentity> identities;
std::unordered_map<ClassIdentity, Class*> classes;

const UnloadHook kHook([] {
  std::erase_if(identities, [](const auto& entry) { return is_dying(entry.first); });
  std::erase_if(classes, [](const auto& entry) { return is_dying(entry.second); });
});

ClassIdentity known_identity(const Class& klass) {
  auto found = identities.find(&klass);
  return found != identities.end() ? found->second : ClassIdentity::kNone;
}

ClassIdentity free_identity_for(const Class& klass) {
  if (klass.pool == nullptr) return ClassIdentity::kNone;
  const uint8_t* file = klass.pool->file();
  const uint8_t* end = for_each_attribute(*klass.pool, klass.pool->class_attributes, [](std::string_view, Bytes) {});
  uint64_t sum = checksum(bytes_of_values(Bytes(file, end)));
  auto add = [&](const auto& value) { sum = checksum(bytes_of_value(value), sum); };
  add(std::array{klass.is_hidden, klass.is_trusted, klass.has_finalizer, klass.loader->is_boot()});
  bool has_all = true;
  auto add_supertype = [&](const Class& super) {
    has_all &= known_identity(super) != ClassIdentity::kNone;
    add(known_identity(super));
  };
  if (klass.super != nullptr) add_supertype(*klass.super);
  for (const Class* interface : klass.interfaces) add_supertype(*interface);
  // It decides which package-private methods are overridden.
  for (const Class* super = klass.super; super != nullptr; super = super->super) add(super->loader == klass.loader);
  for (int alike = 0; has_all && alike < kMostAlike; ++alike, add(alike)) {
    if (!classes.contains(ClassIdentity{sum})) return ClassIdentity{sum};
  }
  return ClassIdentity::kNone;
}

}  // namespace

bool identify_next_class() {
  std::lock_guard guard(lock);
  Class* klass = loaded_class(identities.size());
  if (klass == nullptr) return false;
  ClassIdentity identity = free_identity_for(*klass);
  bool is_new = identities.emplace(klass, identity).second;
  DEMI_CHECK(is_new);
  if (identity != ClassIdentity::kNone) classes.emplace(identity, klass);
  return true;
}

ClassIdentity identity_of(const Class& klass) {
  for (;;) {
    if (std::lock_guard guard(lock); identities.contains(&klass)) return known_identity(klass);
    if (!identify_next_class()) return ClassIdentity::kNone;
  }
}

Class* class_with_identity(ClassIdentity identity) {
  std::lock_guard guard(lock);
  auto found = classes.find(identity);
  return found != classes.end() ? found->second : nullptr;
}

}  // namespace demi
