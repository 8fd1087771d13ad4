// Deriving a class from the bytes that a loader hands in (JVMS 5.3.5).
#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "runtime/records/names.h"
#include "runtime/threads/lifecycle.h"
#include "vm/classfile/format_check.h"
#include "vm/linker/access.h"
#include "vm/linker/errors.h"
#include "vm/linker/tables.h"
#include "vm/loader/assembly.h"
#include "vm/loader/constraints.h"
#include "vm/loader/image.h"
#include "vm/loader/mirror.h"
#include "vm/loader/module.h"

namespace demi {
namespace {

// A member takes 8 bytes or more of a class file, so this bounds the records that a file can need.
constexpr size_t kRecordBytesPerFileByte = 2 + sizeof(Method) / 8;

// The classes whose supertypes this thread is loading, innermost first.
class Underway {
 public:
  Underway(const Loader& loader, std::string_view name)
      : loader_(loader), name_(name), outer_(std::exchange(innermost_, this)) {}
  ~Underway() { innermost_ = outer_; }
  Underway(const Underway&) = delete;
  Underway& operator=(const Underway&) = delete;

  bool is_circular() const {
    for (const Underway* other = outer_; other != nullptr; other = other->outer_) {
      if (&other->loader_ == &loader_ && other->name_ == name_) return true;
    }
    return false;
  }

 private:
  static inline thread_local const Underway* innermost_ = nullptr;

  const Loader& loader_;
  std::string_view name_;
  const Underway* outer_;
};

// The accessors that reflection generates break the rules on purpose. Only the JDK can make their loader.
bool is_reflection_loader(const Loader& loader) {
  if (loader.is_boot()) return false;
  const Class& klass = *loader.object()->klass;
  return klass.loader->is_boot() && klass.name == "jdk/internal/reflect/DelegatingClassLoader";
}

bool is_trusted(const Loader& loader, const Definition& definition) {
  if (definition.is_trusted || is_reflection_loader(loader)) return true;
  if (!loader.is_built_in() || !definition.source.starts_with("jrt:/")) return false;
  const Module* module = loader.module_of_package(package_name(definition.name));
  return module != nullptr && module->is_in_image;
}

// Returns the same bytes, in memory that lasts for ever.
const uint8_t* accept_bytes(Thread& thread, const Definition& definition, bool is_checked) {
  Bytes bytes = definition.bytes;
  if (!is_checked && jdk_image.holds(bytes.data())) return bytes.data();
  // Another thread could change the original after the check.
  std::vector<uint8_t> copy;
  if (is_checked) {
    copy.assign(bytes.begin(), bytes.end());
    bytes = copy;
    if (auto fault = check_format(bytes, definition.name)) return throw_new(thread, fault->error, fault->message);
  }
  if (!records_have_room(std::min(bytes.size() * kRecordBytesPerFileByte, bytes.size() + 32 * kMiB))) {
    return throw_out_of_memory(thread, "Metaspace");
  }
  auto* kept = static_cast<uint8_t*>(allocate_record(bytes.size()));
  std::ranges::copy(bytes, kept);
  return kept;
}

bool load_supertypes(Thread& thread, Loader& loader, const ClassFile& file, std::vector<Class*>& supertypes) {
  Underway underway(loader, file.name());
  if (underway.is_circular()) return fail(thread, "java/lang/ClassCircularityError", {file.name()});
  for (std::string_view name : supertype_names(file)) {
    Class* super = load_class(thread, loader, name);
    if (super == nullptr) return false;
    auto refuse = [&](std::string_view before, std::string_view after) {
      return fail(thread, kIncompatibleClassChangeError,
                  {"class ", dotted(file.name()), before, super->java_name(), after});
    };
    if (supertypes.empty() && super->is_interface()) return refuse(" has interface ", " as super class");
    if (supertypes.empty() && super->is_final()) return refuse(" cannot inherit from final class ", "");
    if (!supertypes.empty() && !super->is_interface()) {
      return refuse(" can not implement ", concat({", because it is not an interface (", describe_place(*super), ")"}));
    }
    if (super->hashed_supers.size() >= kMaxSupertypes) {
      return fail(thread, kLinkageError,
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
      return fail(thread, kIncompatibleClassChangeError,
                  {"class ", klass.java_name(), super->is_interface() ? verb : " cannot inherit from", " sealed ",
                   super->is_interface() ? "interface " : "class ", super->java_name()});
    }
    if (!check_supertype_access(thread, klass, *super)) return false;
  }
  Method* overridden = find_overridden_final(klass);
  if (overridden == nullptr) return true;
  return fail(
      thread, kIncompatibleClassChangeError,
      {"class ", klass.java_name(), " overrides final method ", overridden->java_name(), overridden->descriptor});
}

void hide(Class& klass, Class* nest_host) {
  std::array<char, sizeof "+0x0123456789abcdef"> suffix{};
  std::snprintf(suffix.data(), suffix.size(), "+0x%016" PRIx32, low_address(&klass));
  klass.name = keep_name(concat({klass.name, suffix.data()}));
  klass.is_hidden = true;
  klass.nest_host = nest_host != nullptr ? nest_host : &klass;
  for (Method& method : klass.methods) method.traits |= kHiddenFrame;
  for (Field& field : klass.fields) {
    if (field.is_final()) field.traits |= kTrustedFinal;
  }
}

bool check_name(Thread& thread, const Loader& loader, const Definition& definition, std::string_view name) {
  if (!definition.name.empty() && name != definition.name) {
    return fail(thread, kNoClassDefFoundError, {definition.name, " (wrong name: ", name, ")"});
  }
  if (!name.starts_with("java/") || loader.is_boot() || loader.module_of_package(package_name(name)) != nullptr) {
    return true;
  }
  return fail(thread, "java/lang/SecurityException", {"Prohibited package name: ", dotted(package_name(name))});
}

Class* refuse_duplicate(Thread& thread, const Loader& loader, const Class& first) {
  return fail(thread, kLinkageError,
              {"loader ", loader.description(), " attempted duplicate ", kind_of(first), " definition for ",
               first.java_name(), ". (", describe_place(first), ")"});
}

}  // namespace

Class* define_class(Thread& thread, Loader& loader, const Definition& definition) {
  if (is_stack_exhausted(thread)) return throw_stack_overflow(thread);
  bool trusted = is_trusted(loader, definition);
  const uint8_t* bytes = accept_bytes(thread, definition, !trusted);
  if (bytes == nullptr) return nullptr;
  ClassFile file = parse_class_file(bytes, trusted);
  std::string_view name = definition.is_hidden && !definition.name.empty() ? definition.name : file.name();
  std::vector<Class*> supertypes;
  if (!check_name(thread, loader, definition, name) || !load_supertypes(thread, loader, file, supertypes)) {
    return nullptr;
  }
  if (Class* first = definition.is_hidden ? nullptr : loader.find_loaded(name)) {
    return refuse_duplicate(thread, loader, *first);
  }

  Class& klass = assemble_class(file, name, loader, supertypes);
  klass.is_trusted = trusted;
  if (definition.is_hidden) hide(klass, definition.nest_host);
  if (!trusted && !check_supertypes(thread, klass, supertypes)) return nullptr;
  make_mirror(klass);
  if (definition.protection_domain != nullptr)
    mirror_protection_domain.set(klass.mirror, *definition.protection_domain);
  if (definition.class_data != nullptr) mirror_class_data.set(klass.mirror, *definition.class_data);
  Class* recorded = klass.is_hidden ? &klass : record_constrained(thread, loader, klass);
  if (recorded == nullptr) return nullptr;
  if (recorded != &klass) return refuse_duplicate(thread, loader, *recorded);
  announce_class(klass, definition.source);
  return &klass;
}

}  // namespace demi
