#include "vm/startup/module_archive.h"

#include <algorithm>
#include <array>

#include "runtime/base/memory_limits.h"
#include "runtime/records/arena.h"
#include "vm/compiler.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/loader/module.h"
#include "vm/options.h"
#include "vm/startup/cache.h"
#include "vm/startup/cold_calls.h"
#include "vm/startup/object_graph.h"
#include "vm/startup/saved_classes.h"
#include "vm/upward.h"

namespace demi {
namespace {

// The library checks none of these before it uses an archive.
bool has_usual_modules() {
  constexpr std::array kPrefixes{"jdk.module.", "jdk.system.module.", "jdk.boot.class.path", "java.system.class.loader",
                                 "java.home"};
  return std::ranges::none_of(vm_options.properties, [&](const auto& property) {
    return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return property.first.starts_with(prefix); });
  });
}

const Field* field_of(const KnownFieldBase& field) {
  return static_cast<const Field*>(field.find_in(field.holder().get()));
}

void save(Thread& thread, const CacheEntry& entry) {
  auto& layer = jdk::archived_boot_layer;
  // Not every library offers its layer unasked.
  if (layer.archived_boot_layer.get(layer.get().mirror) == nullptr) {
    call_java(thread, layer.archive.get(), jdk::system.boot_layer.get(jdk::system.get().mirror));
  }
  std::array roots{jdk::archived_class_loaders.archived_class_loaders.get(jdk::archived_class_loaders.get().mirror),
                   layer.archived_boot_layer.get(layer.get().mirror)};
  if (std::ranges::count(roots, nullptr) != 0) return;
  GraphLimits limits{
      // The library sets the first two again; the third is the VM's record.
      {field_of(jdk::builtin_class_loader.ucp), field_of(jdk::class_loader.class_loader_value_map),
       field_of(jdk::class_loader.vmloader)},

      [](const Class& klass) {
        return std::ranges::none_of(jdk::kArchivedPackages, [&](auto start) { return klass.name.starts_with(start); });
      }};
  std::vector<std::string> parts = save_graph(thread, roots, limits);
  if (!parts.empty() && entry.write(parts, Basis::kLoadedClasses)) postpone_saving_classes();
}

void restore(Thread& thread, const CacheEntry& entry) {
  RestoredGraph graph = restore_graph(thread, entry.parts());
  if (graph.objects == nullptr) return;
  jdk::archived_class_loaders.archived_class_loaders.set(jdk::archived_class_loaders.get().mirror,
                                                         graph.objects->get(0));
  jdk::archived_boot_layer.archived_boot_layer.set(jdk::archived_boot_layer.get().mirror, graph.objects->get(1));
  for (int32_t i = 0; i < graph.objects->length; ++i) {
    Object* object = graph.objects->get(i);
    if (jdk::module.is(*object->klass) && jdk::module.name.get(object) != nullptr) define_module(object, true, {});
  }
  for (Class* klass : graph.classes) {
    if (!initialize_class(thread, *klass)) return;
  }
}

// It decides the order in Set.of() and Map.of(). For zero the library takes the time.
int64_t seed_of_collections() { return runs_repeat ? 1 : 0; }

// restore() has done what the two hooks ask for, before the library calls them.
constexpr BuiltinMethod kMethods[] = {
    builtin<do_nothing>("initializeFromArchive"),
    builtin<do_nothing>("defineArchivedModules"),
    builtin<constant<false>>("isDumpingClassList0").in(until(21)),
    builtin<constant<false>>("isDumpingArchive0").in(until(21)),
    builtin<constant<false>>("isSharingEnabled0").in(until(21)),
    builtin<constant<0>>("getCDSConfigStatus").in(since(25)),
    builtin<seed_of_collections>("getRandomSeedForDumping"),
};
const BuiltinTable kTable(jdk::cds, kMethods);

bool run_phase2(Thread& thread) {
  return !thread.has_exception() && call_java(thread, jdk::system.init_phase2.get(), true, false).as_int == 0 &&
         !thread.has_exception();
}

}  // namespace

bool start_module_system(Thread& thread) {
  if (vm_options.cache_folder.empty() || !has_usual_modules() || jdk::archived_class_loaders.get().is_initialized())
    return run_phase2(thread);
  // The kernel cannot read into what is not yet mapped.
  CacheEntry entry("modules", maps_on_demand() ? nullptr : &Arena::permanent());
  ColdCalls briefly;
  if (!entry.parts().empty()) {
    restore(thread, entry);
    return run_phase2(thread);
  }
  if (!run_phase2(thread)) return false;
  save(thread, entry);
  return true;
}

}  // namespace demi
