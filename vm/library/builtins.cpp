#include "vm/library/builtins.h"

#include "vm/upward.h"

namespace demi {
namespace {

// Every method that runs is looked for, and most classes come to an empty list.
const BuiltinTable*& first_table(std::string_view class_name) {
  static constinit std::array<const BuiltinTable*, 256> lists{};
  return lists[(7 * class_name.size() + class_name.back()) % lists.size()];
}

}  // namespace

BuiltinTable::BuiltinTable(std::string_view class_name, std::span<const BuiltinMethod> methods) noexcept
    : class_name_(class_name), methods_(methods), next_(std::exchange(first_table(class_name), this)) {}

const BuiltinMethod* find_builtin(const Method& method) {
  for (const BuiltinTable* table = first_table(method.holder->name); table != nullptr; table = table->next_) {
    if (table->class_name_ != method.holder->name || load_boot_class(table->class_name_) != method.holder) continue;
    for (const BuiltinMethod& entry : table->methods_) {
      if (entry.name == method.name && (entry.descriptor.empty() || entry.descriptor == method.descriptor))
        return processor_has(entry.needed) ? &entry : nullptr;
    }
  }
  return nullptr;
}

}  // namespace demi
