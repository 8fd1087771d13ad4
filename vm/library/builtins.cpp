#include "vm/library/builtins.h"

#include "vm/library/jdk.h"

namespace demi {

bool fits_pattern(std::string_view descriptor, std::string_view pattern) {
  for (char wanted : pattern) {
    if (!descriptor.starts_with(wanted == '*' ? 'L' : wanted)) return false;
    descriptor.remove_prefix(wanted == '*' ? descriptor.find(';') + 1 : 1);
  }
  return true;
}

const BuiltinMethod* match_builtin(const Method& method) {
  const KnownClass* holder = jdk::find(method.holder->name);
  if (holder == nullptr || !holder->is(*method.holder)) return nullptr;
  for (const BuiltinTable* table = holder->builtins; table != nullptr; table = table->next()) {
    for (const BuiltinMethod& entry : table->methods()) {
      if (entry.name != method.name || (entry.needs_native && !method.is_native())) continue;
      if (fits_pattern(method.descriptor, entry.descriptor)) return &entry;
    }
  }
  return nullptr;
}

const BuiltinMethod* find_builtin(const Method& method) {
  // What an agent has written in its place is what must run.
  if (method.successor != nullptr || method.revision != nullptr) return nullptr;
  const BuiltinMethod* builtin = match_builtin(method);
  return builtin != nullptr && processor_has(builtin->needed) ? builtin : nullptr;
}

}  // namespace demi
