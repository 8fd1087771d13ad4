// The natives of ClassLoader, BootLoader and Module.
#include <algorithm>
#include <set>

#include "runtime/records/arena.h"
#include "runtime/records/names.h"
#include "runtime/threads/stack_walker.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/linker/access.h"
#include "vm/linker/defining.h"
#include "vm/linker/errors.h"
#include "vm/linker/finding.h"
#include "vm/loader/boot_path.h"
#include "vm/loader/module.h"
#include "vm/objects/allocation.h"
#include "vm/objects/buffers.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

// The flags of defineClass0.
constexpr int32_t kNestmate = 1;
constexpr int32_t kHidden = 2;
constexpr int32_t kStrong = 4;

std::string name_of(Object* java_name) { return java_name == nullptr ? "" : slashed(to_modified_utf8(java_name)); }

bool take_bytes(Thread& thread, Array* array, int32_t offset, int32_t length, Definition& definition) {
  if (array == nullptr) {
    throw_null_pointer(thread);
  } else if (offset < 0 || length < 0 || length > array->length - offset) {
    throw_new(thread, jdk::array_index_out_of_bounds_exception);
  } else {
    definition.bytes = {array->data<uint8_t>() + offset, static_cast<size_t>(length)};
  }
  return !thread.has_exception();
}

// Whether the bytes come from such a class of the library, through nothing but the methods that define classes. The
// loader and the lookup class prove nothing: programs can get at both.
bool is_defined_by(const Thread& thread, const KnownClass& definer) {
  for (StackWalker frame(thread); frame.next() && frame.method().holder->is_trusted;) {
    const Method& method = frame.method();
    if (definer.is(*method.holder)) return true;
    if (std::ranges::none_of(jdk::kDefiningPrefixes, [&](auto start) { return method.name.starts_with(start); })) break;
  }
  return false;
}

Class* define(Thread& thread, Object* loader, Object* java_name, Object* java_source, Definition definition) {
  std::string name = name_of(java_name);
  std::string source = java_source == nullptr ? "" : to_utf8(java_source);
  definition.name = name;
  // The code of these two writers breaks the rules on purpose.
  definition.is_trusted =
      is_defined_by(thread, jdk::invoker_bytecode_generator) || is_defined_by(thread, jdk::class_definer);
  definition.is_found = is_defined_by(thread, jdk::builtin_class_loader);
  if (java_source != nullptr) definition.source = source;
  return define_class(thread, Loader::of(loader), definition);
}

Class* define_from_array(Thread& thread, Object* loader, Object* name, Array* bytes, int32_t offset, int32_t length,
                         Handle domain, Object* source) {
  Definition definition{.bytes = {}, .protection_domain = domain.slot()};
  if (!take_bytes(thread, bytes, offset, length, definition)) return nullptr;
  return define(thread, loader, name, source, definition);
}

Class* define_from_buffer(Thread& thread, Object* loader, Object* name, Object* buffer, int32_t offset, int32_t length,
                          Handle domain, Object* source) {
  std::span bytes(at_address<const uint8_t>(jdk::buffer.address.get(buffer) + offset), length);
  return define(thread, loader, name, source, {.bytes = bytes, .protection_domain = domain.slot()});
}

Class* define_for_lookup(Thread& thread, Handle loader, Class& lookup, Handle name, Handle bytes, int32_t offset,
                         int32_t length, Handle domain, bool initialize, int32_t flags, Handle class_data) {
  Definition definition{.bytes = {},
                        .source = lookup.name,
                        .protection_domain = domain.slot(),
                        .class_data = class_data.slot(),
                        .is_hidden = (flags & kHidden) != 0,
                        .arena = (flags & kStrong) != 0 ? &Arena::of(lookup.loader) : nullptr,
                        .nest_host = (flags & kNestmate) != 0 ? nest_host(thread, lookup) : nullptr};
  if (thread.has_exception() || !take_bytes(thread, bytes.array(), offset, length, definition)) return nullptr;
  Class* klass = define(thread, loader.get(), name.get(), nullptr, definition);
  return klass != nullptr && (initialize ? initialize_class : link_class)(thread, *klass) ? klass : nullptr;
}

Class* find_bootstrap_class(Thread& thread, Object* name) { return find_boot_class(thread, name_of(name)); }
Class* find_loaded_class(Object* loader, Object* name) {
  const Loader* known = Loader::known(loader);
  return known != nullptr ? known->find_loaded(name_of(name)) : nullptr;
}

// Empty for those of proxies, which the library could not describe.
std::string location_of_boot_package(std::string_view name) {
  const Module* module = Loader::boot().module_of_package(name);
  return module != nullptr && module->is_in_image ? "jrt:/" + module->name
                                                  : appended_package_location(std::string(name));
}

std::set<std::string_view> boot_packages() {
  std::set<std::string_view> names;
  for (const Class* klass : loaded_classes()) {
    if (klass->loader->is_boot() && !klass->is_dormant) names.insert(klass->package->name);
  }
  std::erase_if(names, [](std::string_view name) { return location_of_boot_package(name).empty(); });
  return names;
}

Object* boot_package_names(Thread& thread) {
  std::set<std::string_view> names = boot_packages();
  auto count = static_cast<int32_t>(names.size());
  Handle array = new_handle(thread, new_array(thread, array_class_of(jdk::string.get()), count));
  int32_t index = 0;
  for (std::string_view name : names) {
    Object* string = array ? new_string(thread, name) : nullptr;
    if (string == nullptr) return nullptr;
    array.array()->set(index++, string);
  }
  return array.get();
}

Object* boot_package_location(Thread& thread, Object* name) {
  std::string location = location_of_boot_package(name_of(name));
  return location.empty() ? nullptr : new_string(thread, location);
}

void define_named_module(Thread& thread, Object* module, bool /*is_open*/, Object* /*version*/, Object* location,
                         Array* java_packages) {
  Loader& loader = Loader::of(jdk::module.loader.get(module));
  std::string name = to_modified_utf8(jdk::module.name.get(module));
  bool is_in_image = loader.is_built_in() && location != nullptr && to_utf8(location) == "jrt:/" + name;
  if (Module* known = loader.find_module(name); known != nullptr && *known->object != nullptr) {
    fail(thread, jdk::illegal_state_exception, {"Module ", name, " is already defined"});
    return;
  }
  std::vector<std::string> packages;
  bool are_packages_known = is_in_image && !is_patched(name);
  for (int32_t i = 0; !are_packages_known && java_packages != nullptr && i < java_packages->length; ++i) {
    const Module* other = loader.module_of_package(packages.emplace_back(name_of(java_packages->get(i))));
    if (other == nullptr || other->name == name) continue;
    fail(thread, jdk::illegal_state_exception,
         {"Package ", dotted(packages.back()), " for module ", name, " is already in the class loader's ",
          other->description()});
    return;
  }
  define_module(module, is_in_image, packages);
}

constexpr BuiltinMethod kLoaderMethods[] = {
    builtin<do_nothing>("registerNatives"),
    builtin<define_for_lookup>("defineClass0"),
    builtin<define_from_array>("defineClass1"),
    builtin<define_from_buffer>("defineClass2"),
    builtin<find_bootstrap_class>("findBootstrapClass"),
    builtin<find_loaded_class>("findLoadedClass0"),
};
const BuiltinTable kLoaderTable(jdk::class_loader, kLoaderMethods);

constexpr BuiltinMethod kBootLoaderMethods[] = {
    builtin<boot_package_names>("getSystemPackageNames"),
    builtin<boot_package_location>("getSystemPackageLocation"),
    builtin<set_boot_unnamed_module>("setBootLoaderUnnamedModule0"),
};
const BuiltinTable kBootLoaderTable(jdk::boot_loader, kBootLoaderMethods);

// The library records reads and exports in the Module objects too, which is where the access check looks.
constexpr BuiltinMethod kModuleMethods[] = {
    builtin<define_named_module>("defineModule0"),
    builtin<do_nothing>("addReads0"),
    builtin<do_nothing>("addExports0"),
    builtin<do_nothing>("addExportsToAll0"),
    builtin<do_nothing>("addExportsToAllUnnamed0"),
};
const BuiltinTable kModuleTable(jdk::module, kModuleMethods);

}  // namespace
}  // namespace demi
