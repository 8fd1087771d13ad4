// Fills in a class's record, for the boot loader and the others alike.
#include "vm/loader/assembly.h"

#include <algorithm>

#include "vm/library/jdk.h"
#include "vm/loader/layout.h"
#include "vm/loader/module.h"
#include "vm/loader/tables.h"
#include "vm/options.h"

namespace demi {
namespace {

template <typename T, typename Range>
std::span<T> keep(Arena& arena, const Range& range) {
  std::span<T> copy = arena.make_array<T>(range.size());
  std::copy(range.begin(), range.end(), copy.begin());
  return copy;
}

void adopt_members(Class& klass) {
  bool is_record = klass.super != nullptr && jdk::record.is(*klass.super);
  for (Field& field : klass.fields) {
    field.holder = &klass;
    if (field.has(kInjected)) {
      field.name = keep_name(Arena::of(&klass), field.name);
      field.descriptor = keep_name(Arena::of(&klass), field.descriptor);
    }
    if (field.is_final() && (field.is_static() || is_record)) field.traits |= kTrustedFinal;
  }
  klass.has_finalizer = klass.super != nullptr && klass.super->has_finalizer;
  for (Method& method : klass.methods) {
    method.holder = &klass;
    if (method.is_static()) continue;
    klass.declares_final_method |= method.is_final();
    klass.declares_concrete_method |= !method.is_abstract();
    // One that only returns is not worth running.
    if (method.name == jdk::object.finalize.name() && method.descriptor == jdk::object.finalize.descriptor())
      klass.has_finalizer = vm_options.finalizes && method.bytecode.size() != 1;
  }
}

}  // namespace

Class& new_class_record(Arena& arena, size_t vtable_length) {
  Class& klass = *new (arena.allocate(kVtableOffset + vtable_length * sizeof(uint64_t))) Class;
  klass.is_collectable = arena.is_collectable();
  return klass;
}

Class& assemble_class(const ClassFile& file, std::string_view name, Package& package,
                      std::span<Class* const> supertypes) {
  // The record ends in the vtable, whose length must be known first.
  Class draft;
  draft.access = file.access;
  draft.super = supertypes.empty() ? nullptr : supertypes.front();
  draft.methods = file.methods;
  draft.package = &package;
  std::vector<Method*> vtable = lay_out_vtable(draft);

  Arena& arena = Arena::of(file.pool);
  Class& klass = new_class_record(arena, vtable.size());
  klass.access = file.access;
  klass.super = draft.super;
  klass.methods = file.methods;
  klass.method_index = draft.method_index.load();
  klass.package = draft.package;
  klass.vtable_methods = keep<Low<Method>>(arena, vtable);
  klass.name = name;
  klass.major_version = file.major_version;
  klass.fields = file.fields;
  klass.loader = package.module->loader;
  klass.module = klass.package->module;
  klass.pool = file.pool;
  klass.attributes = file.attributes;
  if (!supertypes.empty()) klass.interfaces = keep<Class*>(arena, supertypes.subspan(1));
  Bytes source_file = find_attribute(klass, "SourceFile");
  if (!source_file.empty()) klass.source_file = file.pool->utf8(read_u2(source_file.data()));
  // A hidden class has no other way to name itself.
  file.pool->resolved(file.this_index) = low_address(&klass);

  adopt_members(klass);
  build_supers(klass, klass.super, klass.interfaces, klass.is_interface());
  lay_out_instances(klass);
  return klass;
}

std::vector<std::string_view> supertype_names(const ClassFile& file) {
  std::vector<std::string_view> names;
  if (file.super_index != 0) names.push_back(file.pool->text(file.super_index));
  for (int i = 0; i < file.interfaces.size(); ++i) names.push_back(file.pool->text(file.interfaces[i]));
  return names;
}

std::string_view keep_name(Arena& arena, std::string_view name) {
  return {keep<char>(arena, name).data(), name.size()};
}

}  // namespace demi
