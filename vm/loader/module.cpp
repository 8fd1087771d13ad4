// Binds java.lang.Module objects to their records.
#include "vm/loader/module.h"

#include "runtime/base/concat.h"
#include "runtime/objects/roots.h"
#include "runtime/records/arena.h"
#include "vm/library/jdk.h"
#include "vm/library/string_view.h"
#include "vm/loader/mirror.h"

namespace demi {
namespace {

std::string place_of(const Class& klass) {
  return concat({klass.module->description(), " of loader ", klass.loader->description()});
}

}  // namespace

Module& define_module(Object* java_module, bool is_in_image, std::span<const std::string> packages) {
  Loader& loader = Loader::of(jdk::module.loader.get(java_module));
  std::string name = to_modified_utf8(jdk::module.name.get(java_module));
  Module* module = loader.find_module(name);
  if (module == nullptr) {
    Arena& arena = Arena::of(&loader);
    module = arena.make<Module>(Module{&loader, std::move(name), is_in_image, new_global(java_module, arena)});
  } else {
    *module->object = java_module;
    for (Class* klass : loaded_classes()) jdk::klass.module.set(klass->mirror, *klass->module->object);
  }
  loader.add_module(*module, packages);
  return *module;
}

void set_boot_unnamed_module(Object* java_module) { *Loader::boot().unnamed_module().object = java_module; }

std::string describe_place(const Class& klass) { return concat({klass.java_name(), " is in ", place_of(klass)}); }

std::string describe_places(const Class& first, const Class& second) {
  if (first.module != second.module) return concat({describe_place(first), "; ", describe_place(second)});
  return concat({first.java_name(), " and ", second.java_name(), " are in ", place_of(first)});
}

}  // namespace demi
