// Any loader but the boot loader is asked through its loadClass method (JVMS 5.3).
#include "vm/linker/finding.h"

#include "runtime/records/names.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/monitors.h"
#include "vm/classfile/descriptors.h"
#include "vm/library/jdk.h"
#include "vm/linker/call_target.h"
#include "vm/linker/constraints.h"
#include "vm/linker/defining.h"
#include "vm/linker/errors.h"
#include "vm/loader/boot_path.h"
#include "vm/loader/dormant.h"
#include "vm/loader/mirror.h"
#include "vm/loader/module.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

Class* ask_loader(Thread& thread, Loader& loader, std::string_view name) {
  Method* method = loader.object()->klass->vtable_methods[jdk::class_loader.load_class.get().vtable_index];
  Object* java_name = new_string(thread, dotted(name));
  if (java_name == nullptr) return nullptr;
  Object* mirror = call_java(thread, *method, loader.object(), java_name).as_ref;
  if (thread.has_exception() || mirror == nullptr) return nullptr;
  Class& klass = class_of_mirror(mirror);
  if (klass.name != name || klass.is_primitive() || klass.is_hidden) return nullptr;
  return record_constrained(thread, loader, klass);
}

// A loader that has not registered as parallel capable counts on the VM to lock it.
Class* ask_locked_loader(Thread& thread, Loader& loader, std::string_view name) {
  if (is_stack_exhausted(thread)) return throw_stack_overflow(thread);
  enter_monitor(thread, loader.object());
  Class* klass = loader.find_loaded(name);
  if (klass == nullptr) klass = ask_loader(thread, loader, name);
  exit_monitor(thread, loader.object());
  return klass;
}

// The library draws identity hashes as it reads a class. They come from another sequence, so that the program's own
// are the same whichever classes are saved.
Class* ask_built_in_loader(Thread& thread, Loader& loader, std::string_view name) {
  static std::atomic<uint32_t> count = 0;
  uint32_t hash_state = exchange_hash_state(thread, ++count * 0x85ebca6b | 1);
  Class* klass = load_saved_class != nullptr ? load_saved_class(thread, loader, name) : nullptr;
  if (klass != nullptr) {
    klass = klass->loader == &loader ? klass : record_constrained(thread, loader, *klass);
  } else if (!thread.has_exception()) {
    klass = ask_loader(thread, loader, name);
  }
  exchange_hash_state(thread, hash_state);
  return klass;
}

// Another thread may be first, and so may this one, within a transformer.
Class* define_boot_class(Thread& thread, const Definition& definition) {
  define_class(thread, Loader::boot(), definition);
  Class* klass = Loader::boot().find_loaded(definition.name);
  if (klass != nullptr) take_exception(thread);
  return klass;
}

// These three fail with or without an exception. The first is load_boot_class(), with the agents having their say.
Class* find_library_class(Thread& thread, std::string_view name) {
  if (transform_class == nullptr || Loader::boot().find_loaded(name) != nullptr) return load_boot_class(name);
  auto [bytes, source] = find_library_file(name);
  if (bytes.empty()) return nullptr;
  Class* klass = define_boot_class(thread, {.bytes = bytes, .name = name, .source = source, .is_trusted = true});
  if (!pending_is(thread, jdk::class_circularity_error)) return klass;
  // The library has no cycle: a transformer that was given a supertype needs the class itself.
  take_exception(thread);
  return load_boot_class(name);
}

Class* find_plain_class(Thread& thread, Loader& loader, std::string_view name) {
  if (Class* known = loader.is_boot() ? nullptr : loader.find_loaded(name)) return known;
  // The built-in loaders would only pass the question on.
  if (Class* shared = loader.is_built_in() ? find_library_class(thread, name) : nullptr) {
    return loader.is_boot() && is_reserved_name(name) ? shared : record_constrained(thread, loader, *shared);
  }
  if (thread.has_exception()) return nullptr;
  if (loader.is_boot()) return find_boot_class(thread, name);
  if (loader.is_built_in()) return ask_built_in_loader(thread, loader, name);
  bool is_parallel = jdk::class_loader.parallel_lock_map.get(loader.object()) != nullptr;
  return is_parallel ? ask_loader(thread, loader, name) : ask_locked_loader(thread, loader, name);
}

Class* find_any_class(Thread& thread, Loader& loader, std::string_view name) {
  if (!name.starts_with('[')) return find_plain_class(thread, loader, name);
  if (!is_field_descriptor(name)) return nullptr;
  size_t dimensions = name.find_first_not_of('[');
  std::string_view element = name.substr(dimensions);
  Class* klass = element.size() == 1 ? &primitive_class(type_of_letter(element[0]))
                                     : find_plain_class(thread, loader, class_name_of(element));
  for (; klass != nullptr && dimensions > 0; --dimensions) klass = &array_class_of(*klass);
  return klass;
}

}  // namespace

Class* find_boot_class(Thread& thread, std::string_view name) {
  Class* klass = find_library_class(thread, name);
  if (klass != nullptr || thread.has_exception()) return klass;
  std::optional<ClassOnPath> found = find_appended_class(name);
  if (!found) return nullptr;
  return define_boot_class(thread, {.bytes = found->bytes(), .name = name, .source = found->entry});
}

Class* find_class(Thread& thread, Loader& loader, std::string_view name) {
  Class* klass = find_any_class(thread, loader, name);
  return klass != nullptr || thread.has_exception() ? klass : throw_new(thread, jdk::class_not_found_exception, name);
}

Class* load_class(Thread& thread, Loader& loader, std::string_view name) {
  if (Class* klass = find_any_class(thread, loader, name)) return klass;
  if (!thread.has_exception()) return throw_new(thread, jdk::no_class_def_found_error, name);
  return pending_is(thread, jdk::class_not_found_exception) ? throw_caused(thread, jdk::no_class_def_found_error, name)
                                                            : nullptr;
}

Class* load_class(Thread& thread, Class& context, std::string_view name) {
  Class* klass = load_class(thread, *context.loader, name);
  return klass != nullptr && check_package_access(thread, *context.loader, *klass, context) ? klass : nullptr;
}

Class* load_premise(Thread& thread, Class& context, std::string_view name) {
  Class* klass = load_class(thread, context, name);
  if (klass != nullptr && context.provenance != nullptr) add_premise(context.provenance->premises, *klass);
  return klass;
}

Class* load_type(Thread& thread, Class& context, std::string_view descriptor) {
  if (descriptor.size() == 1) return &primitive_class(type_of_letter(descriptor[0]));
  return load_class(thread, context, class_name_of(descriptor));
}

bool check_package_access(Thread& thread, Loader& loader, const Class& found, const Ref* protection_domain) {
  // The manager's own code must be linked for it to answer.
  static thread_local bool is_asking = false;
  if (loader.is_boot() || protection_domain == nullptr || *protection_domain == nullptr) return true;
  auto& manager = jdk::system.security;
  if (!manager.exists() || manager.get(jdk::system.get().mirror) == nullptr || is_asking) return true;
  const Class* element = &found;
  while (element->is_array()) element = element->component;
  if (element->is_primitive()) return true;
  is_asking = true;
  call_java(thread, jdk::class_loader.check_package_access.get(), loader.object(), element->mirror.get(),
            protection_domain->get());
  is_asking = false;
  return !thread.has_exception();
}

bool check_package_access(Thread& thread, Loader& loader, const Class& found, const Class& user) {
  // A mirror never moves.
  return &found == &user ||
         check_package_access(thread, loader, found, &user.mirror->at<Ref>(jdk::klass.protection_domain.offset()));
}

}  // namespace demi
