// The classes that the VM makes without running Java code: those of the JDK's image, arrays and primitives.

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "runtime/base/concat.h"
#include "runtime/base/fatal.h"
#include "runtime/base/locks.h"
#include "runtime/objects/roots.h"
#include "runtime/records/names.h"
#include "vm/library/jdk.h"
#include "vm/loader/assembly.h"
#include "vm/loader/boot_path.h"
#include "vm/loader/dormant.h"
#include "vm/loader/image.h"
#include "vm/loader/layout.h"
#include "vm/loader/mirror.h"
#include "vm/loader/module.h"
#include "vm/loader/tables.h"
#include "vm/upward.h"

namespace demi {
namespace {

// Its holders never poll, block or allocate in the heap.
RecursiveMutex making_lock{Rank::kBootClasses};
// False while java.lang.Class and its supertypes are loaded.
bool can_make_mirrors = false;
// By letter.
std::array<Class*, 'Z' - 'A' + 1> primitive_classes;
std::span<Class*> array_interfaces;
// In the order of their mirrors.
std::vector<Class*> loaded_ahead;
// Those outside java.base. It is constant once Java code runs.
std::unordered_map<std::string_view, Class*> saved_classes;
// Those that the VM wrote and this run has not yet taken, by host. Under making_lock.
std::unordered_map<const Class*, std::vector<Class*>> saved_by_host;

void add_saved_class(Class& klass) {
  if (const Class* host = klass.provenance->host) return saved_by_host[host].push_back(&klass);
  saved_classes.emplace(klass.name, &klass);
}

// Until it is settled, a saved class is in an unnamed module.
bool waits_for_loader(const Class& klass) { return !klass.module->is_named(); }

void note_loaded(Class& klass, std::string_view source) {
  if (is_loading_ahead) loaded_ahead.push_back(&klass);
  if (!is_loading_ahead || !waits_for_loader(klass)) announce_class(klass, source);
}

ClassFile parse_copy(Bytes bytes, bool is_trusted) {
  void* copy = std::memcpy(Arena::permanent().allocate(bytes.size()), bytes.data(), bytes.size());
  return parse_class_file(static_cast<const uint8_t*>(copy), is_trusted, Arena::permanent());
}

void wake(Class& klass) {
  if (!klass.is_dormant.load(std::memory_order_relaxed)) return;
  klass.is_dormant.store(false, std::memory_order_relaxed);
  if (klass.super != nullptr) wake(*klass.super);
  for (Class* interface : klass.interfaces) wake(*interface);
}

Class* use_saved_class(std::string_view name, Bytes bytes) {
  Class* saved = find_saved_class(Loader::boot(), name, bytes, true);
  auto is_loaded = [](const Class* super) { return load_boot_class(super->name) == super; };
  if (saved == nullptr || !std::ranges::all_of(direct_supertypes(*saved), is_loaded)) return nullptr;
  settle_saved_class(*saved, Loader::boot());
  if (!saved->provenance->is_defined.exchange(true)) announce_class(*saved, {});
  return &Loader::boot().record(*saved);
}

Class* load_from_image(std::string_view name) {
  Loader& boot = Loader::boot();
  auto [bytes, source] = find_library_file(name);
  if (bytes.empty()) return nullptr;
  if (Class* saved = use_saved_class(name, bytes)) return saved;
  ClassFile file =
      is_loading_ahead ? parse_copy(bytes, true) : parse_class_file(bytes.data(), true, Arena::permanent());
  std::vector<Class*> supertypes;
  for (std::string_view super_name : supertype_names(file)) {
    supertypes.push_back(load_boot_class(super_name));
    if (supertypes.back() == nullptr) return nullptr;
  }
  Class& klass = assemble_class(file, file.name(), boot.package(package_name(name)), supertypes);
  klass.is_trusted = true;
  if (klass.module->name != "java.base") klass.provenance = Arena::permanent().make<Provenance>(LoaderKind::kBoot);
  if (can_make_mirrors) make_mirror(klass);
  note_loaded(klass, source);
  return &boot.record(klass);
}

// For a class with no class file, which is like `model` in where it belongs.
Class& new_bare_class(std::string_view name, const Class& model, size_t vtable_length) {
  Class& klass = new_class_record(Arena::of(&model), vtable_length);
  klass.name = name;
  klass.access = (model.access & kAccPublic) | kAccFinal | kAccAbstract;
  klass.is_trusted = true;
  klass.loader = model.loader;
  klass.module = model.module;
  klass.package = model.package;
  return klass;
}

void link_bare_class(Class& klass) {
  if (klass.is_array()) link_boot_class(klass);
  klass.state = ClassState::kInitialized;
}

Class& finish_bare_class(Class& klass) {
  make_mirror(klass);
  if (!is_loading_ahead) link_bare_class(klass);
  note_loaded(klass, {});
  return klass;
}

Class& make_primitive_class(Type type) {
  Class& klass = new_bare_class(keep_name(Arena::permanent(), keyword_of(type)), jdk::object.get(), 0);
  klass.type = type;
  build_supers(klass, nullptr, {}, false);
  return finish_bare_class(klass);
}

// JVMS 4.10.1.2: an array is a subtype of the arrays of its component's supertypes.
Class& array_parent(const Class& component, std::vector<Class*>& other_supertypes) {
  if (component.super == nullptr) {
    other_supertypes.assign(array_interfaces.begin(), array_interfaces.end());
    return jdk::object.get();
  }
  std::vector<Class*> others(component.interfaces.begin(), component.interfaces.end());
  Class* parent = component.super;
  if (component.is_array()) parent = &array_parent(*component.component, others);
  for (Class* other : others) other_supertypes.push_back(&array_class_of(*other));
  return array_class_of(*parent);
}

Class& make_array_class(Class& component) {
  Class& object = jdk::object.get();
  Class& klass = new_bare_class(keep_name(Arena::of(&component), "[" + descriptor_of(component)), component,
                                object.vtable_methods.size());
  klass.component = &component;
  klass.element_type = component.type;
  klass.super = &object;
  klass.interfaces = array_interfaces;
  klass.vtable_methods = object.vtable_methods;
  std::vector<Class*> others;
  Class& parent = array_parent(component, others);
  build_supers(klass, &parent, others, component.super_index >= kDisplayDepth);
  return finish_bare_class(klass);
}

void list_array_interfaces() {
  array_interfaces = Arena::permanent().make_array<Class*>(2);
  array_interfaces[0] = &jdk::cloneable.get();
  array_interfaces[1] = &jdk::serializable.get();
}

void make_first_classes() {
  jdk::klass.get();
  for (Class* klass : loaded_classes()) make_mirror(*klass);
  can_make_mirrors = true;
  list_array_interfaces();
  for (char letter : kPrimitiveLetters) primitive_classes[letter - 'A'] = &make_primitive_class(type_of_letter(letter));
}

}  // namespace

std::string initialize_loading(const std::string& java_home) {
  std::string problem = jdk_image.open(java_home);
  if (!problem.empty()) return problem;
  Loader& boot = Loader::boot();
  boot.add_module(*Arena::permanent().make<Module>(Module{&boot, "java.base", true, new_global(nullptr)}), {});
  return {};
}

void load_first_classes() {
  if (!can_make_mirrors) make_first_classes();
  // The VM makes instances of these before any thread could link them.
  link_boot_class(jdk::klass.get());
  link_boot_class(jdk::string.get());
  for (Class* klass : loaded_classes()) {
    if (klass->pool == nullptr) link_bare_class(*klass);
  }
}

void begin_loading_ahead() {
  is_loading_ahead = true;
  make_first_classes();
}

Class& load_ahead(Bytes bytes, LoaderKind loader, Class* host, bool is_trusted, Package& package) {
  ClassFile file = parse_copy(bytes, is_trusted);
  std::vector<Class*> supertypes;
  for (std::string_view name : supertype_names(file)) {
    Class* saved = find_saved_class(name);
    supertypes.push_back(saved != nullptr ? saved : load_boot_class(name));
  }
  Class& klass = assemble_class(file, file.name(), package, supertypes);
  klass.is_trusted = is_trusted;
  klass.provenance = Arena::permanent().make<Provenance>(loader, host);
  klass.provenance->is_saved = true;
  make_mirror(klass);
  note_loaded(klass, {});
  add_saved_class(klass);
  return klass;
}

std::vector<Class*> end_loading_ahead() {
  is_loading_ahead = false;
  for (Class* klass : loaded_ahead) klass->is_dormant = klass->pool != nullptr && !waits_for_loader(*klass);
  return std::move(loaded_ahead);
}

void adopt_classes(std::span<Class* const> classes) {
  Loader& boot = Loader::boot();
  const Package* last_package = nullptr;
  for (Class* klass : classes) {
    if (klass->super_index >= kDisplayDepth) next_hashed_index();
    if (klass->provenance != nullptr) add_saved_class(*klass);
    if (waits_for_loader(*klass)) continue;
    if (std::exchange(last_package, klass->package) != klass->package) boot.add_package(*klass->package);
    if (klass->pool != nullptr) boot.record(*klass);
    if (klass->is_primitive()) primitive_classes[static_cast<char>(klass->type) - 'A'] = klass;
    if (jdk::reference.is(*klass)) note_reference_layout(*klass);
  }
  for (Class* klass : classes) {
    // Steps hold the addresses of mirrors.
    const Object* saved_mirror = klass->mirror;
    make_mirror(*klass);
    DEMI_CHECK(klass->mirror == saved_mirror);
    if (!waits_for_loader(*klass)) announce_class(*klass, {});
  }
  can_make_mirrors = true;
  list_array_interfaces();
}

Class* find_saved_class(std::string_view name) {
  auto found = saved_classes.find(name);
  return found != saved_classes.end() ? found->second : nullptr;
}

Class* take_saved_class(const Class& host, Bytes file, std::span<const std::pair<int, Class*>> named) {
  std::lock_guard guard(making_lock);
  auto found = saved_by_host.find(&host);
  if (found == saved_by_host.end()) return nullptr;
  auto saved = std::ranges::find_if(found->second, [&](const Class* klass) {
    auto is_same = [&](const auto& entry) { return klass->pool->resolved(entry.first) == low_address(entry.second); };
    return std::ranges::equal(class_file_of(*klass), file) && std::ranges::all_of(named, is_same);
  });
  if (saved == found->second.end()) return nullptr;
  Class* klass = *saved;
  found->second.erase(saved);
  return klass;
}

void settle_saved_class(Class& klass, Loader& loader) {
  Package& package = loader.package(package_name(klass.name));
  std::lock_guard guard(making_lock);
  for (Class* each = &klass; each != nullptr && each->package != &package; each = each->array_class) {
    each->loader = &loader;
    each->module = package.module;
    each->package = &package;
    jdk::klass.class_loader.set(each->mirror, loader.object());
    jdk::klass.module.set(each->mirror, *package.module->object);
    if (!each->is_array()) continue;
    link_bare_class(*each);
    announce_class(*each, {});
  }
}

Class* load_boot_class(std::string_view name) {
  if (Class* loaded = Loader::boot().find_loaded(name)) {
    wake(*loaded);
    return loaded;
  }
  std::lock_guard guard(making_lock);
  Class* loaded = Loader::boot().find_loaded(name);
  return loaded != nullptr ? loaded : load_from_image(name);
}

Class& array_class_of(Class& component) {
  if (Class* made = component.array_class) return *made;
  std::lock_guard guard(making_lock);
  if (component.array_class == nullptr) component.array_class = &make_array_class(component);
  return *component.array_class;
}

Class& primitive_class(Type type) { return *primitive_classes[static_cast<char>(type) - 'A']; }

int dimensions_of(const Class& klass) {
  return klass.is_array() ? static_cast<int>(klass.name.find_first_not_of('[')) : 0;
}

}  // namespace demi
