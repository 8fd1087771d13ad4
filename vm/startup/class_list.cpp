// The list says only what has succeeded, of classes that are all in it. So doing it again needs no check.
#include "vm/startup/class_list.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "runtime/records/arena.h"
#include "runtime/records/names.h"
#include "vm/bytecode/subroutines.h"
#include "vm/interpreter/translation.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/loader/assembly.h"
#include "vm/loader/boot_path.h"
#include "vm/loader/dormant.h"
#include "vm/loader/image.h"
#include "vm/loader/module.h"
#include "vm/options.h"
#include "vm/startup/parts.h"
#include "vm/upward.h"

namespace demi {
namespace {

// Each class has a Row, and the next so many of each other part.
enum Part : uint8_t { kRows, kText, kEntries, kMethods, kPartCount };

enum class Place : uint8_t { kBase, kImage, kClassPath, kElsewhere, kWritten };

struct Row {
  Place place;
  LoaderKind loader;
  uint16_t is_verified;
  int32_t source;
  // Of text. For one that the VM wrote, the name is its host's. A zero byte ends the name of each premise.
  uint32_t name_size;
  uint32_t premises_size;
  // Among the files. Only a class outside the image has one.
  uint32_t file_size;
  uint16_t entry_count;
  uint16_t method_count;
};

struct Entry {
  uint16_t index;
  // See resolved_invocations().
  uint8_t invocations;
  // Else a later run must resolve it afresh.
  bool can_repeat;
};

const Class& element_of(const Class& klass) { return klass.is_array() ? element_of(*klass.component) : klass; }

bool is_in_base(const Class& klass) {
  return klass.module == jdk::object.get().module && klass.is_trusted && !klass.is_hidden;
}

const Class* host_of(const Class& klass) { return klass.provenance != nullptr ? klass.provenance->host : nullptr; }

bool is_listable(const Class& klass) {
  auto is_found = [](const Class* type) { return type->provenance != nullptr || is_in_base(*type); };
  if (klass.provenance == nullptr) return is_in_base(klass);
  return is_listable(*klass.super) && std::ranges::all_of(klass.hashed_supers, is_found);
}

// The program has defined it in place of the library's, which must therefore not be loaded ahead.
bool is_substitute(const Class* klass) {
  return klass->loader->is_boot() && !klass->is_trusted && !find_library_file(klass->name).bytes.empty();
}

class Lister {
 public:
  explicit Lister(const OpenClassPath& path) : path_(path) {}

  // After its supertypes.
  void admit(const Class& klass) {
    Row row{Place::kBase, loader_kind(klass), 0, Shelf::kImage, 0, 0, 0, 0, 0};
    if (klass.provenance != nullptr &&
        !std::ranges::all_of(direct_supertypes(klass), [&](const Class* super) { return has(*super); }))
      return;
    if (host_of(klass) != nullptr) {
      if (!has(*host_of(klass)) || !has_all_named_by(klass)) return;
      row.place = Place::kWritten;
    } else if (klass.provenance != nullptr) {
      if (!klass.is_trusted) row.source = path_.source_of(klass);
      row.place = klass.is_trusted ? Place::kImage : row.source >= 0 ? Place::kClassPath : Place::kElsewhere;
      bool is_unused = klass.provenance->is_saved && !klass.provenance->is_defined;
      if (is_unused && (klass.is_trusted ? !is_image_of_saved_classes : row.source < 0)) return;
      if (!others_.emplace(klass.name, &klass).second) return;
    }
    admitted_.emplace_back(&klass, row);
  }

  ClassList finish() {
    std::vector<std::string_view> files;
    for (auto& [klass, row] : admitted_) {
      row.name_size = add_text((row.place == Place::kWritten ? host_of(*klass) : klass)->name);
      if (row.place > Place::kImage) row.file_size = files.emplace_back(bytes_of_values(class_file_of(*klass))).size();
      if (!klass->is_trusted) add_premises(*klass, row);
      add_entries(*klass, row);
      if (klass->is_trusted || row.is_verified != 0) add_methods(*klass, row);
      parts_[kRows] += bytes_of_value(row);
    }
    return {std::move(parts_), std::move(files)};
  }

 private:
  bool has(const Class& klass) const {
    const Class& element = element_of(klass);
    if (element.provenance == nullptr) return is_in_base(element);
    auto found = others_.find(element.name);
    return found != others_.end() && found->second == &element;
  }

  bool has_all_named_by(const Class& klass) const {
    for (int index = 1; index < klass.pool->size(); ++index) {
      const Class* named = klass.pool->tag(index) == Tag::kClass ? resolved_class(*klass.pool, index) : &klass;
      if (named != &klass && (named == nullptr || named->is_primitive() || !has(*named))) return false;
    }
    return true;
  }

  uint32_t add_text(std::string_view text) {
    parts_[kText] += text;
    return text.size();
  }

  void add_premises(const Class& klass, Row& row) {
    const Provenance& provenance = *klass.provenance;
    bool is_verified_now = vm_options.verify && klass.state != ClassState::kLoaded;
    if (!is_verified_now && !provenance.was_verified) return;
    std::string names;
    for (const Premise* premise = is_verified_now ? provenance.premises : provenance.saved_premises; premise != nullptr;
         premise = premise->next) {
      if (!has(*premise->klass)) return;
      names.append(premise->klass->name).push_back('\0');
    }
    row.premises_size = add_text(names);
    row.is_verified = 1;
  }

  void add_entries(const Class& klass, Row& row) {
    const ConstantPool& pool = *klass.pool;
    auto can_repeat = [&](int index) {
      const Class* named = presumed_class(pool, index);
      if (named == &klass) return true;
      return named != nullptr && has(*named) && (klass.provenance != nullptr || is_in_base(element_of(*named)));
    };
    for (int index = 1; index < pool.size(); ++index) {
      if (pool.resolved(index).load(std::memory_order_relaxed) == 0) continue;
      Tag tag = pool.tag(index);
      if (tag == Tag::kString) continue;
      bool is_method = tag == Tag::kMethodRef || tag == Tag::kInterfaceMethodRef;
      Entry entry{
          static_cast<uint16_t>(index), is_method ? resolved_invocations(pool, index) : uint8_t{0},
          is_method || tag == Tag::kFieldRef ? can_repeat(pool.first(index)) : tag == Tag::kClass && can_repeat(index)};
      parts_[kEntries] += bytes_of_value(entry);
      ++row.entry_count;
    }
  }

  void add_methods(const Class& klass, Row& row) {
    for (const Method& method : klass.methods) {
      if (method.translation.load(std::memory_order_relaxed) == nullptr || method.bytecode.empty()) continue;
      parts_[kMethods] += bytes_of_value(static_cast<uint16_t>(&method - klass.methods.data()));
      ++row.method_count;
    }
  }

  const OpenClassPath& path_;
  std::vector<std::pair<const Class*, Row>> admitted_;
  // Those outside java.base.
  std::unordered_map<std::string_view, const Class*> others_;
  std::vector<std::string> parts_{kPartCount};
};

struct Uses {
  Class& klass;
  std::string_view premises;
  std::span<const Entry> entries;
  std::span<const uint16_t> run_methods;
};

template <typename T>
std::span<const T> take(std::string_view& part, size_t count) {
  std::span<const T> values = values_in<T>(part).first(count);
  part.remove_prefix(values.size_bytes());
  return values;
}

Class& listed_class(std::string_view name) {
  if (name.starts_with('[')) {
    return array_class_of(name.size() == 2 ? primitive_class(type_of_letter(name[1]))
                                           : listed_class(class_name_of(name.substr(1))));
  }
  Class* saved = find_saved_class(name);
  return saved != nullptr ? *saved : *load_boot_class(name);
}

class Shelving {
 public:
  Class& load(const Row& row, std::string_view name, Bytes file) {
    if (row.place == Place::kBase) return *load_boot_class(name);
    std::string_view package = package_name(name);
    if (row.place == Place::kImage) file = jdk_image.find_class(jdk_image.module_of(package), name);
    Arena& arena = Arena::permanent();
    Class* host = row.place == Place::kWritten ? &listed_class(name) : nullptr;
    Package*& stand_in = packages_[{row.loader, package}];
    if (stand_in == nullptr)
      stand_in = arena.make<Package>(keep_name(arena, package), &Loader::boot().unnamed_module());
    Class& klass = load_ahead(file, row.loader, host, row.place == Place::kImage || host != nullptr, *stand_in);
    klass.provenance->was_verified = row.is_verified != 0;
    if (row.place > Place::kClassPath) return klass;
    Shelf*& shelf = shelves_[{stand_in, row.source}];
    if (shelf == nullptr) shelf = arena.make<Shelf>(nullptr, row.source);
    klass.provenance->shelf = shelf;
    return klass;
  }

 private:
  std::map<std::pair<LoaderKind, std::string_view>, Package*> packages_;
  std::map<std::pair<Package*, int32_t>, Shelf*> shelves_;
};

std::vector<Uses> load_listed(std::span<const std::string_view> list, std::string_view files) {
  std::string_view text = list[kText];
  std::string_view entries = list[kEntries];
  std::string_view methods = list[kMethods];
  Shelving shelving;
  std::vector<Uses> all;
  for (const Row& row : values_in<Row>(list[kRows])) {
    std::string_view name = bytes_of_values(take<char>(text, row.name_size));
    Class& klass = shelving.load(row, name, take<uint8_t>(files, row.file_size));
    all.push_back({klass, bytes_of_values(take<char>(text, row.premises_size)), take<Entry>(entries, row.entry_count),
                   take<uint16_t>(methods, row.method_count)});
  }
  return all;
}

void resolve_uses(Thread& thread, const Uses& uses) {
  Class& klass = uses.klass;
  const ConstantPool& pool = *klass.pool;
  std::string_view names = uses.premises;
  for (size_t end = 0; (end = names.find('\0')) != std::string_view::npos; names.remove_prefix(end + 1))
    add_premise(klass.provenance->saved_premises, listed_class(names.substr(0, end)));
  for (Entry entry : uses.entries) {
    if (entry.can_repeat && pool.tag(entry.index) == Tag::kClass && resolved_class(pool, entry.index) == nullptr)
      pool.resolved(entry.index) = low_address(&listed_class(pool.text(entry.index)));
  }
  for (Entry entry : uses.entries) {
    if (!entry.can_repeat) continue;
    if (pool.tag(entry.index) == Tag::kFieldRef) resolve_field_again(klass, entry.index);
    for (int kind = 0; entry.invocations >> kind != 0; ++kind) {
      if ((entry.invocations >> kind & 1) != 0)
        resolve_call_again(thread, klass, entry.index, static_cast<uint8_t>(Opcode::kInvokevirtual) + kind);
    }
  }
}

void translate_uses(const Uses& uses) {
  Class& klass = uses.klass;
  // It may have builtins, which are known only once it is defined.
  if (klass.provenance != nullptr && jdk::find(klass.name) != nullptr) return;
  std::vector<bool> was_resolved(klass.pool->size());
  for (Entry entry : uses.entries) was_resolved[entry.index] = true;
  for (uint16_t number : uses.run_methods) {
    Method& method = klass.methods[number];
    // A builtin's translation would hold an address in the executable, and depend on the processor. Linking rewrites
    // a method that has subroutines.
    if (match_builtin(method) == nullptr && !has_subroutines(method))
      translate_ahead(method, Translation::of(method), was_resolved);
  }
}

void mark_presumptions(const Uses& uses) {
  const ConstantPool& pool = *uses.klass.pool;
  for (Entry entry : uses.entries) {
    if (entry.can_repeat && pool.tag(entry.index) == Tag::kClass &&
        is_presumed(uses.klass, *resolved_class(pool, entry.index)))
      pool.resolved(entry.index) += kPresumed;
  }
}

}  // namespace

std::vector<Class*> listable_classes() {
  std::vector<Class*> classes = loaded_classes();
  if (std::ranges::any_of(classes, is_substitute)) return {};
  std::erase_if(classes, [](const Class* klass) { return klass->pool == nullptr || !is_listable(*klass); });
  return classes;
}

ClassList list_uses(std::span<Class* const> classes, std::span<Class* const> saved, const OpenClassPath& path) {
  Lister lister(path);
  for (const Class* klass : classes) lister.admit(*klass);
  for (const Class* klass : saved) {
    if (klass->provenance != nullptr && !klass->provenance->is_defined) lister.admit(*klass);
  }
  return lister.finish();
}

void prepare_listed(Thread& thread, std::span<const std::string_view> list, std::string_view files) {
  for (const Uses& uses : load_listed(list, files)) {
    resolve_uses(thread, uses);
    translate_uses(uses);
    mark_presumptions(uses);
  }
}

}  // namespace demi
