#include "vm/startup/class_list.h"

#include <algorithm>

#include "runtime/base/fatal.h"
#include "runtime/records/names.h"
#include "vm/interpreter/translation.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/linker/lookup.h"
#include "vm/loader/boot_path.h"
#include "vm/loader/module.h"
#include "vm/startup/parts.h"
#include "vm/upward.h"

namespace demi {
namespace {

// A zero byte ends each class's name. Each has two runs of indexes, both ended by kEnd: its resolved entries, and its
// methods that ran.
enum Part : uint8_t { kNames, kIndexes, kPartCount };
using Index = uint16_t;
constexpr Index kEnd = UINT16_MAX;

struct Uses {
  Class& klass;
  std::span<const Index> resolved_entries;
  std::span<const Index> run_methods;
};

bool is_in_base(const Class& klass) {
  const Class* element = &klass;
  while (element->is_array()) element = element->component;
  return element->module == jdk::object.get().module && element->is_trusted && !element->is_hidden;
}

// The program has defined it in place of the library's, which must therefore not be loaded ahead.
bool is_substitute(const Class* klass) {
  return klass->loader->is_boot() && !klass->is_trusted && !find_library_file(klass->name).bytes.empty();
}

void add_index(std::string& part, size_t index) { part += bytes_of_values(std::array{static_cast<Index>(index)}); }

// Any other entry resolves to an object, or takes Java code to resolve.
bool names_record(Tag tag) {
  return tag == Tag::kClass || tag == Tag::kFieldRef || tag == Tag::kMethodRef || tag == Tag::kInterfaceMethodRef;
}

void add_uses(std::string& indexes, const Class& klass) {
  const ConstantPool& pool = *klass.pool;
  for (int index = 1; index < pool.size(); ++index) {
    if (pool.resolved(index).load(std::memory_order_relaxed) != 0 && names_record(pool.tag(index))) {
      add_index(indexes, index);
    }
  }
  add_index(indexes, kEnd);
  for (const Method& method : klass.methods) {
    if (method.translation.load(std::memory_order_relaxed) != nullptr && !method.bytecode.empty()) {
      add_index(indexes, &method - klass.methods.data());
    }
  }
  add_index(indexes, kEnd);
}

std::vector<Uses> load_listed(std::string_view names, std::span<const Index> indexes) {
  auto next_run = [&] {
    std::span<const Index> run(indexes.begin(), std::ranges::find(indexes, kEnd));
    indexes = indexes.subspan(run.size() + 1);
    return run;
  };
  std::vector<Uses> all;
  for (size_t end = 0; (end = names.find('\0')) != std::string_view::npos; names.remove_prefix(end + 1)) {
    std::span<const Index> entries = next_run();
    std::span<const Index> methods = next_run();
    if (Class* klass = load_boot_class(names.substr(0, end))) all.push_back({*klass, entries, methods});
  }
  return all;
}

// Until the boot layer exists, the boot loader finds only the classes of java.base.
bool can_load(std::string_view name) {
  if (!name.starts_with('[')) return load_boot_class(name) != nullptr;
  std::string_view element = name.substr(name.find_first_not_of('['));
  return element.size() == 1 || can_load(class_name_of(element));
}

// The entry has resolved before, so it does again, unless that took another module or Java code.
bool resolves_alone(const ConstantPool& pool, int index) {
  if (pool.tag(index) == Tag::kClass) return can_load(pool.text(index));
  std::string_view named = pool.member_class_name(index);
  if (!can_load(named)) return false;
  bool has_polymorphic_methods = named == jdk::method_handle.class_name() || named == jdk::var_handle.class_name();
  if (pool.tag(index) == Tag::kFieldRef || !has_polymorphic_methods) return true;
  auto [name, descriptor] = pool.member(index);
  return !is_signature_polymorphic(*lookup_method(*load_boot_class(named), name, descriptor));
}

void resolve_uses(Thread& thread, const Uses& uses) {
  Class& klass = uses.klass;
  std::vector<bool> is_wanted(klass.pool->size());
  for (Index index : uses.resolved_entries) is_wanted[index] = true;
  for (Index number : uses.run_methods) {
    Method& method = klass.methods[number];
    for (const Instruction& instruction : Instructions(method.bytecode)) {
      if (!names_pool_entry(instruction.opcode) || !is_wanted[instruction.operand]) continue;
      if (is_resolved(method, instruction) || !resolves_alone(*klass.pool, instruction.operand)) continue;
      bool has_resolved = resolve(thread, method, instruction);
      DEMI_CHECK(has_resolved);
    }
  }
}

void translate_uses(const Uses& uses) {
  for (Index number : uses.run_methods) {
    Method& method = uses.klass.methods[number];
    // Its translation would hold an address in the executable, and depend on the processor.
    if (match_builtin(method) == nullptr) translate_ahead(method, Translation::of(method));
  }
}

}  // namespace

std::vector<Class*> loaded_base_classes() {
  std::vector<Class*> classes = loaded_classes();
  if (std::ranges::any_of(classes, is_substitute)) return {};
  std::erase_if(classes, [](const Class* klass) { return klass->pool == nullptr || !is_in_base(*klass); });
  return classes;
}

std::vector<std::string> list_uses(std::span<Class* const> classes) {
  std::vector<std::string> parts(kPartCount);
  for (const Class* klass : classes) {
    parts[kNames].append(klass->name).push_back('\0');
    add_uses(parts[kIndexes], *klass);
  }
  return parts;
}

void prepare_listed(Thread& thread, std::span<const std::string_view> list) {
  std::vector<Uses> all = load_listed(list[kNames], values_in<Index>(list[kIndexes]));
  for (const Uses& uses : all) resolve_uses(thread, uses);
  for (const Uses& uses : all) translate_uses(uses);
}

}  // namespace demi
