// What each loader knows: its classes, packages and modules.
#include "vm/loader/loader.h"

#include <list>
#include <unordered_map>

#include "runtime/base/locks.h"
#include "runtime/heap/immovables.h"
#include "runtime/objects/roots.h"
#include "runtime/records/names.h"
#include "vm/library/jdk.h"
#include "vm/library/string_view.h"
#include "vm/loader/assembly.h"
#include "vm/loader/dormant.h"
#include "vm/loader/image.h"
#include "vm/loader/module.h"
#include "vm/options.h"

namespace demi {
namespace {

// For the tables of all loaders. Its holders do nothing else.
Mutex tables_lock{Rank::kLoaderTables};

template <typename T>
using Table = std::unordered_map<std::string_view, T*>;

template <typename T>
T* find_in(const Table<T>& table, std::string_view name) {
  std::lock_guard guard(tables_lock);
  auto found = table.find(name);
  return found == table.end() ? nullptr : found->second;
}

// Returns the entry that was first.
template <typename T>
T& add_to(Table<T>& table, T& entry) {
  std::lock_guard guard(tables_lock);
  return *table.emplace(entry.name, &entry).first->second;
}

// Resolving asks it all the time, so a search takes no lock, and reads no record but the one that it finds.
class ClassTable {
 public:
  Class* find(std::string_view name) const {
    const Slots* slots = current_.load(std::memory_order_acquire);
    if (slots == nullptr) return nullptr;
    uint32_t hash = hash_of(name);
    for (size_t index = hash;; ++index) {
      Slot slot = (*slots)[index & (slots->size() - 1)].load(std::memory_order_acquire);
      if (slot.klass == nullptr || (slot.hash == hash && slot.klass->name == name)) return slot.klass;
    }
  }

  // Under tables_lock.
  void add(Class& klass) {
    if (versions_.empty() || 2 * ++count_ > versions_.back().size()) grow();
    place({hash_of(klass.name), &klass});
  }

 private:
  struct alignas(uint64_t) Slot {
    uint32_t hash;
    Low<Class> klass;
  };
  using Slots = std::vector<std::atomic<Slot>>;
  static constexpr size_t kFirstSize = 16;

  static uint32_t hash_of(std::string_view name) { return std::hash<std::string_view>()(name); }

  void place(Slot slot) {
    Slots& slots = versions_.back();
    size_t index = slot.hash;
    while (slots[index & (slots.size() - 1)].load(std::memory_order_relaxed).klass != nullptr) ++index;
    slots[index & (slots.size() - 1)].store(slot, std::memory_order_release);
  }

  void grow() {
    const Slots* old = current_;
    versions_.emplace_back(old != nullptr ? 4 * old->size() : kFirstSize);
    for (size_t index = 0; old != nullptr && index < old->size(); ++index) {
      if (Slot slot = (*old)[index]; slot.klass != nullptr) place(slot);
    }
    current_.store(&versions_.back(), std::memory_order_release);
  }

  // A search may still be in an old one.
  std::list<Slots> versions_;
  std::atomic<const Slots*> current_ = nullptr;
  size_t count_ = 0;
};

Package& new_package(std::string_view name, Module& module) {
  Arena& arena = Arena::of(module.loader);
  return *arena.make<Package>(keep_name(arena, name), &module);
}

bool is_built_in_loader(const Class& klass) {
  return jdk::app_class_loader.is(klass) || jdk::platform_class_loader.is(klass);
}

}  // namespace

struct Loader::Tables {
  Module unnamed_module;
  ClassTable classes{};
  Table<Package> packages{};
  Table<Module> modules{};
};

Loader::Loader(Object* java_loader)
    : global_(java_loader == nullptr ? nullptr : new_global(java_loader, Arena::of(this))),
      tables_(Arena::of(this).make<Tables>(Module{this})),
      is_built_in_(java_loader == nullptr || is_built_in_loader(*java_loader->klass)) {
  tables_->unnamed_module.object =
      new_global(is_boot() ? nullptr : jdk::class_loader.unnamed_module.get(java_loader), Arena::of(this));
  if (!is_built_in_) return;
  LoaderKind kind = is_boot()                                       ? LoaderKind::kBoot
                    : jdk::app_class_loader.is(*java_loader->klass) ? LoaderKind::kApplication
                                                                    : LoaderKind::kPlatform;
  std::atomic<Loader*>& first = built_in_loaders[static_cast<size_t>(kind)];
  if (first == nullptr) first = this;
}

Loader& Loader::boot() {
  static Loader& loader = *new (Arena::permanent().allocate(sizeof(Loader))) Loader(nullptr);
  return loader;
}

Loader* Loader::known(Object* java_loader) {
  if (java_loader == nullptr) return &boot();
  Object* token = jdk::class_loader.vmloader.get(java_loader);
  return token != nullptr ? record_of<Loader>(token) : nullptr;
}

Loader& Loader::of(Object* java_loader) {
  if (Loader* loader = known(java_loader)) return *loader;
  static Mutex creation_lock{Rank::kLoaderCreation};
  std::lock_guard guard(creation_lock);
  if (Loader* loader = known(java_loader)) return *loader;
  bool is_collectable = vm_options.may_unload_classes && !is_built_in_loader(*java_loader->klass);
  Arena& arena = is_collectable ? Arena::create() : Arena::permanent();
  auto* made = new (arena.allocate(sizeof(Loader))) Loader(java_loader);
  Object* token = allocate_token(jdk::object.get(), made);
  std::atomic_thread_fence(std::memory_order_release);
  jdk::class_loader.vmloader.set(java_loader, token);
  return *made;
}

std::string Loader::description() const {
  if (is_boot()) return "'bootstrap'";
  Object* name = jdk::class_loader.name_and_id.get(object());
  return name == nullptr ? object()->klass->java_name() : to_utf8(name);
}

Class* Loader::find_loaded(std::string_view name) const { return tables_->classes.find(name); }

Class& Loader::record(Class& klass) {
  if (Class* first = find_loaded(klass.name)) return *first;
  keep_loaded(klass, Arena::of(this));
  KnownClass* known = is_boot() ? jdk::find(klass.name) : nullptr;
  std::lock_guard guard(tables_lock);
  if (Class* first = find_loaded(klass.name)) return *first;
  if (known != nullptr) known->bind(klass);
  tables_->classes.add(klass);
  return klass;
}

Module& Loader::unnamed_module() { return tables_->unnamed_module; }

Module* Loader::find_module(std::string_view name) const { return find_in(tables_->modules, name); }

void Loader::add_module(Module& module, std::span<const std::string> packages) {
  add_to(tables_->modules, module);
  for (const std::string& name : packages) add_to(tables_->packages, new_package(name, module));
}

Module* Loader::module_of_package(std::string_view name) const {
  if (Package* known = find_in(tables_->packages, name)) return known->module;
  Module* listed = is_built_in_ ? find_module(jdk_image.module_of(name)) : nullptr;
  return listed != nullptr && listed->is_in_image ? listed : nullptr;
}

Package& Loader::package(std::string_view name) {
  if (Package* known = find_in(tables_->packages, name)) return *known;
  Module* module = module_of_package(name);
  return add_to(tables_->packages, new_package(name, module != nullptr ? *module : unnamed_module()));
}

void Loader::add_package(Package& package) { add_to(tables_->packages, package); }

Loader& application_loader() { return Loader::of(jdk::class_loader.scl.get(jdk::class_loader.get().mirror)); }

}  // namespace demi
