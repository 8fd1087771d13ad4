#include "vm/linker/defining.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <optional>

#include "runtime/heap/heap.h"
#include "runtime/heap/immovables.h"
#include "runtime/records/names.h"
#include "runtime/threads/handles.h"
#include "runtime/threads/lifecycle.h"
#include "vm/classfile/format_check.h"
#include "vm/library/jdk.h"
#include "vm/linker/access.h"
#include "vm/linker/circularity.h"
#include "vm/linker/constraints.h"
#include "vm/linker/errors.h"
#include "vm/linker/finding.h"
#include "vm/loader/assembly.h"
#include "vm/loader/dormant.h"
#include "vm/loader/image.h"
#include "vm/loader/mirror.h"
#include "vm/loader/module.h"
#include "vm/loader/tables.h"
#include "vm/options.h"

namespace demi {
namespace {

// A member takes 8 bytes or more of a class file, so this bounds the records that a file can need.
constexpr size_t kRecordBytesPerFileByte = 2 + sizeof(Method) / 8;

// The image's own copy, if the bytes are those of a class that it has for this loader. Anyone can claim a name or a
// source.
Bytes find_in_image(const Loader& loader, const Definition& definition) {
  const Module* module = loader.is_built_in() ? loader.module_of_package(package_name(definition.name)) : nullptr;
  if (module == nullptr || !module->is_in_image) return {};
  Bytes own = jdk_image.find_class(module->name, definition.name);
  return own.data() == definition.bytes.data() || std::ranges::equal(own, definition.bytes) ? own : Bytes();
}

// The bytes are checked in a copy, for another thread could change the original, and a collection could move it.
bool accept_bytes(Thread& thread, const Definition& definition, bool is_checked, std::vector<uint8_t>& copy) {
  copy.assign(definition.bytes.begin(), definition.bytes.end());
  if (auto fault = is_checked ? check_format(copy, definition.name) : std::nullopt) {
    return fail(thread, fault->error, {fault->message});
  }
  return find_room(thread, copy.size());
}

// A new one is kept alive until the scope ends.
Arena& arena_for(Loader& loader, const Definition& definition, HandleScope& scope) {
  if (definition.arena != nullptr) return *definition.arena;
  if (!definition.is_hidden || !vm_options.may_unload_classes) return Arena::of(&loader);
  Arena& own = Arena::create();
  scope.keep(allocate_token(jdk::object.get(), &own));
  return own;
}

Class* load_supertype(Thread& thread, Loader& loader, const Definition& definition, std::string_view subtype,
                      std::string_view name) {
  // Nothing can extend a hidden class, and it may extend its namesake.
  std::optional<Underway> underway;
  if (!definition.is_hidden && underway.emplace(thread, loader, subtype, name).is_circular()) {
    return fail(thread, jdk::class_circularity_error, {subtype});
  }
  Class* super = load_class(thread, loader, name);
  return super != nullptr && check_package_access(thread, loader, *super, definition.protection_domain) ? super
                                                                                                        : nullptr;
}

bool load_supertypes(Thread& thread, Loader& loader, const Definition& definition, const ClassFile& file,
                     std::vector<Class*>& supertypes) {
  for (std::string_view name : supertype_names(file)) {
    Class* super = load_supertype(thread, loader, definition, file.name(), name);
    if (super == nullptr) return false;
    auto refuse = [&](std::string_view before, std::string_view after) {
      return fail(thread, jdk::incompatible_class_change_error,
                  {"class ", dotted(file.name()), before, super->java_name(), after});
    };
    if (supertypes.empty() && super->is_interface()) return refuse(" has interface ", " as super class");
    if (supertypes.empty() && super->is_final()) return refuse(" cannot inherit from final class ", "");
    if (!supertypes.empty() && !super->is_interface()) {
      return refuse(" can not implement ", concat({", because it is not an interface (", describe_place(*super), ")"}));
    }
    if (super->hashed_supers.size() >= kMaxSupertypes) {
      return fail(thread, jdk::linkage_error,
                  {"class ", dotted(file.name()), " inherits from over ", std::to_string(kMaxSupertypes), " types"});
    }
    supertypes.push_back(super);
  }
  return true;
}

bool permits(const Class& super, const Class& klass) {
  const uint8_t* attribute = find_attribute(super, "PermittedSubclasses").data();
  if (attribute == nullptr) return true;
  if (super.module != klass.module) return false;
  if ((klass.access & kAccPublic) == 0 && super.package != klass.package) return false;
  IndexList permitted(attribute);
  for (int i = 0; i < permitted.size(); ++i) {
    if (super.pool->text(permitted[i]) == klass.name) return true;
  }
  return false;
}

bool check_supertypes(Thread& thread, Class& klass, std::span<Class* const> supertypes) {
  for (Class* super : supertypes) {
    if (!permits(*super, klass)) {
      std::string_view verb = klass.is_interface() ? " cannot extend" : " cannot implement";
      return fail(thread, jdk::incompatible_class_change_error,
                  {"class ", klass.java_name(), super->is_interface() ? verb : " cannot inherit from", " sealed ",
                   super->is_interface() ? "interface " : "class ", super->java_name()});
    }
    if (!check_supertype_access(thread, klass, *super)) return false;
  }
  if (klass.provenance != nullptr && klass.provenance->is_saved) return true;
  Method* overridden = find_overridden_final(klass);
  if (overridden == nullptr) return true;
  return fail(
      thread, jdk::incompatible_class_change_error,
      {"class ", klass.java_name(), " overrides final method ", overridden->java_name(), overridden->descriptor});
}

void hide(Class& klass, Class* nest_host) {
  std::array<char, sizeof "+0x0123456789abcdef"> suffix{};
  std::snprintf(suffix.data(), suffix.size(), "+0x%016" PRIx32, low_address(&klass));
  klass.name = keep_name(Arena::of(&klass), concat({klass.name, suffix.data()}));
  klass.is_hidden = true;
  klass.nest_host = nest_host != nullptr ? nest_host : &klass;
  keep_loaded(*klass.nest_host, Arena::of(&klass));
  for (Method& method : klass.methods) method.traits |= kHiddenFrame;
  for (Field& field : klass.fields) {
    if (field.is_final()) field.traits |= kTrustedFinal;
  }
}

bool check_name(Thread& thread, const Loader& loader, const Definition& definition, std::string_view name) {
  if (!definition.name.empty() && name != definition.name) {
    return fail(thread, jdk::no_class_def_found_error, {definition.name, " (wrong name: ", name, ")"});
  }
  if (!is_reserved_name(name) || loader.is_boot() || loader.module_of_package(package_name(name)) != nullptr) {
    return true;
  }
  return fail(thread, jdk::security_exception, {"Prohibited package name: ", dotted(package_name(name))});
}

Class* refuse_duplicate(Thread& thread, const Loader& loader, const Class& first) {
  return fail(thread, jdk::linkage_error,
              {"loader ", loader.description(), " attempted duplicate ", kind_of(first), " definition for ",
               first.java_name(), ". (", describe_place(first), ")"});
}

// `transformed` is null unless agents have changed the bytes.
Class* derive_class(Thread& thread, Loader& loader, Definition definition, const Transformation* transformed) {
  Bytes in_image = definition.is_hidden ? Bytes() : find_in_image(loader, definition);
  bool trusted = definition.is_trusted || !in_image.empty();
  std::optional<LoaderKind> finder =
      definition.is_found && transformed == nullptr ? built_in_kind(loader) : std::nullopt;
  if (Class* saved = finder ? find_saved_class(loader, definition.name, definition.bytes, trusted) : nullptr) {
    // The caller's may move.
    definition.bytes = class_file_of(*saved);
    Class* klass = define_saved_class(thread, loader, *saved, definition);
    if (klass != nullptr || thread.has_exception()) return klass;
  }
  std::vector<uint8_t> copy;
  if (in_image.empty() && !accept_bytes(thread, definition, !trusted || transformed != nullptr, copy)) return nullptr;
  HandleScope scope(thread);
  Arena& arena = arena_for(loader, definition, scope);
  ClassFile file = parse_class_file(in_image.empty() ? keep_bytes(arena, copy) : in_image.data(), trusted, arena);
  std::string_view name = definition.is_hidden && !definition.name.empty() ? definition.name : file.name();
  std::vector<Class*> supertypes;
  if (!check_name(thread, loader, definition, name) || !load_supertypes(thread, loader, definition, file, supertypes)) {
    return nullptr;
  }
  if (Class* first = definition.is_hidden ? nullptr : loader.find_loaded(name)) {
    return refuse_duplicate(thread, loader, *first);
  }

  Class& klass = assemble_class(file, name, loader.package(package_name(name)), supertypes);
  klass.is_trusted = trusted;
  if (finder) klass.provenance = arena.make<Provenance>(*finder);
  if (definition.is_hidden) hide(klass, definition.nest_host);
  if (!trusted && !check_supertypes(thread, klass, supertypes)) return nullptr;
  if (transformed != nullptr && !transformed->untransformed.empty())
    keep_untransformed(klass, transformed->untransformed);
  make_mirror(klass);
  if (definition.protection_domain != nullptr)
    jdk::klass.protection_domain.set(klass.mirror, *definition.protection_domain);
  if (definition.class_data != nullptr) jdk::klass.class_data.set(klass.mirror, *definition.class_data);
  Class* recorded = klass.is_hidden ? &klass : record_constrained(thread, loader, klass);
  if (recorded == nullptr) return nullptr;
  if (recorded != &klass) return refuse_duplicate(thread, loader, *recorded);
  announce_class(klass, definition.source);
  return &klass;
}

}  // namespace

Class* define_class(Thread& thread, Loader& loader, const Definition& definition) {
  if (is_stack_exhausted(thread)) return throw_stack_overflow(thread);
  if (transform_class == nullptr || definition.is_hidden) return derive_class(thread, loader, definition, nullptr);
  Transformation file{loader,
                      definition.name,
                      definition.protection_domain,
                      nullptr,
                      {definition.bytes.begin(), definition.bytes.end()}};
  transform_class.load()(thread, file);
  Definition transformed = definition;
  transformed.bytes = file.bytes;
  return derive_class(thread, loader, transformed, file.is_changed ? &file : nullptr);
}

Class* define_saved_class(Thread& thread, Loader& loader, Class& saved, const Definition& definition) {
  if (is_stack_exhausted(thread)) return throw_stack_overflow(thread);
  std::vector<Class*> supertypes = direct_supertypes(saved);
  for (const Class* super : supertypes) {
    if (load_supertype(thread, loader, definition, saved.name, super->name) != super) return nullptr;
  }
  if (Class* first = loader.find_loaded(saved.name)) {
    return first == &saved ? first : refuse_duplicate(thread, loader, *first);
  }
  settle_saved_class(saved, loader);
  if (!saved.is_trusted && !check_supertypes(thread, saved, supertypes)) return nullptr;
  if (definition.protection_domain != nullptr)
    jdk::klass.protection_domain.set(saved.mirror, *definition.protection_domain);
  Class* recorded = record_constrained(thread, loader, saved);
  if (recorded == nullptr) return nullptr;
  if (recorded != &saved) return refuse_duplicate(thread, loader, *recorded);
  if (!saved.provenance->is_defined.exchange(true)) announce_class(saved, definition.source);
  if (Shelf* shelf = saved.provenance->shelf; shelf != nullptr && shelf->first == nullptr) shelf->first = &saved;
  return &saved;
}

Class* define_written_class(Thread& thread, Class& host, Bytes file, std::string_view name,
                            std::span<const std::pair<int, Class*>> named, Class* nest_host) {
  // A mirror never moves.
  Ref* domain = &host.mirror->at<Ref>(jdk::klass.protection_domain.offset());
  Definition definition{.bytes = file,
                        .name = name,
                        .source = host.name,
                        .protection_domain = domain,
                        .is_hidden = true,
                        .arena = &Arena::of(&host),
                        .nest_host = nest_host,
                        .is_trusted = true};
  if (Class* saved = take_saved_class(host, file, named)) {
    // The loader is asked for them all the same.
    for (const Class* super : direct_supertypes(*saved)) {
      if (load_supertype(thread, *host.loader, definition, name, super->name) == nullptr) return nullptr;
    }
    settle_saved_class(*saved, *host.loader);
    saved->name = name;
    hide(*saved, nest_host);
    jdk::klass.protection_domain.set(saved->mirror, *domain);
    saved->provenance->is_defined = true;
    announce_class(*saved, host.name);
    return saved;
  }
  Class* klass = define_class(thread, *host.loader, definition);
  if (klass == nullptr) return nullptr;
  for (auto [index, target] : named) klass->pool->resolved(index) = low_address(target);
  if (!klass->is_collectable) klass->provenance = Arena::permanent().make<Provenance>(loader_kind(host), &host);
  return klass;
}

const uint8_t* keep_bytes(Arena& arena, Bytes bytes) {
  return static_cast<uint8_t*>(std::memcpy(arena.allocate(bytes.size()), bytes.data(), bytes.size()));
}

void keep_untransformed(Class& klass, Bytes bytes) {
  Arena& arena = Arena::of(&klass);
  const Bytes* known = klass.untransformed;
  if (known == nullptr || !std::ranges::equal(*known, bytes))
    klass.untransformed = arena.make<Bytes>(keep_bytes(arena, bytes), bytes.size());
}

bool find_room(Thread& thread, size_t file_bytes) {
  size_t bytes = std::min(file_bytes * kRecordBytesPerFileByte, file_bytes + 32 * kMiB);
  if (java_heap.collect_for_records(thread, bytes)) return true;
  throw_out_of_memory(thread, "Metaspace");
  return false;
}

}  // namespace demi
