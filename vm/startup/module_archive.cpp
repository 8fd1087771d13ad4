#include "vm/startup/module_archive.h"

#include <algorithm>
#include <array>

#include "vm/library/builtins.h"
#include "vm/library/known.h"
#include "vm/loader/module.h"
#include "vm/options.h"
#include "vm/startup/cache.h"
#include "vm/startup/object_graph.h"
#include "vm/upward.h"

namespace demi {
namespace {

constinit KnownMethod init_phase2{system_class, "initPhase2", "(ZZ)I"};
constinit KnownClass loaders_archive{"jdk/internal/loader/ArchivedClassLoaders"};
constinit KnownField<Object*> archived_loaders{loaders_archive, "archivedClassLoaders"};
constinit KnownClass layer_archive{"jdk/internal/module/ArchivedBootLayer"};
constinit KnownField<Object*> archived_layer{layer_archive, "archivedBootLayer"};

// The library checks none of these before it uses an archive.
bool has_usual_modules() {
  constexpr std::array kPrefixes{"jdk.module.", "jdk.system.module.", "jdk.boot.class.path", "java.system.class.loader",
                                 "java.home"};
  return std::ranges::none_of(vm_options.properties, [&](const auto& property) {
    return std::ranges::any_of(kPrefixes, [&](const char* prefix) { return property.first.starts_with(prefix); });
  });
}

const Field* field_named(std::string_view class_name, std::string_view name) {
  std::span<Field> fields = KnownClass(class_name).get().fields;
  return &*std::ranges::find(fields, name, &Field::name);
}

void save(Thread& thread, const CacheEntry& entry) {
  std::array roots{archived_loaders.get(loaders_archive.get().mirror), archived_layer.get(layer_archive.get().mirror)};
  if (std::ranges::count(roots, nullptr) != 0) return;
  GraphLimits limits{
      // The library sets the first two again; the third is the VM's record.
      {field_named("jdk/internal/loader/BuiltinClassLoader", "ucp"),
       field_named("java/lang/ClassLoader", "classLoaderValueMap"), field_named("java/lang/ClassLoader", "vmloader")},
      // These packages take their static fields from the archive.
      [](const Class& klass) {
        return !klass.name.starts_with("jdk/internal/loader/") && !klass.name.starts_with("jdk/internal/module/");
      }};
  std::vector<std::string> parts = save_graph(thread, roots, limits);
  if (!parts.empty()) entry.write(parts);
}

void restore(Thread& thread, const CacheEntry& entry) {
  RestoredGraph graph = restore_graph(thread, entry.parts());
  if (graph.objects == nullptr) return;
  archived_loaders.set(loaders_archive.get().mirror, graph.objects->get(0));
  archived_layer.set(layer_archive.get().mirror, graph.objects->get(1));
  for (int32_t i = 0; i < graph.objects->length; ++i) {
    Object* object = graph.objects->get(i);
    if (object->klass == &module_class.get() && module_name_field.get(object) != nullptr)
      define_module(object, true, {});
  }
  for (Class* klass : graph.classes) {
    if (!initialize_class(thread, *klass)) return;
  }
}

bool no() { return false; }
int64_t no_seed() { return 0; }

// restore() has done what the two hooks ask for, before the library calls them.
constexpr BuiltinMethod kMethods[] = {
    builtin<do_nothing>("initializeFromArchive"),
    builtin<do_nothing>("defineArchivedModules"),
    builtin<no>("isDumpingClassList0"),
    builtin<no>("isDumpingArchive0"),
    builtin<no>("isSharingEnabled0"),
    builtin<no_seed>("getRandomSeedForDumping"),
};
const BuiltinTable kTable("jdk/internal/misc/CDS", kMethods);

bool run_phase2(Thread& thread) {
  return !thread.has_exception() && call_java(thread, init_phase2.get(), true, false).as_int == 0 &&
         !thread.has_exception();
}

}  // namespace

bool start_module_system(Thread& thread) {
  if (vm_options.cache_folder.empty() || !has_usual_modules() || loaders_archive.get().is_initialized())
    return run_phase2(thread);
  CacheEntry entry("modules");
  if (!entry.parts().empty()) restore(thread, entry);
  if (!run_phase2(thread)) return false;
  if (entry.parts().empty()) save(thread, entry);
  return true;
}

}  // namespace demi
