// The natives behind HotSpotDiagnosticMXBean's options.
#include "vm/diagnostics/vm_flags.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/natives/management/beans.h"
#include "vm/objects/boxing.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"

namespace demi {
namespace {

Object* new_value(Thread& thread, const VmFlag& flag) {
  if (const auto* text = std::get_if<std::string>(&flag.value)) return new_string(thread, *text);
  if (const auto* is_on = std::get_if<bool>(&flag.value)) return box(thread, Type::kBoolean, *is_on ? 1 : 0);
  return box(thread, Type::kLong, std::get<int64_t>(flag.value));
}

// None can be set while the VM runs.
Object* new_flag(Thread& thread, const VmFlag& flag) {
  auto& origins = jdk::vm_option_origin;
  if (origins.initialized(thread) == nullptr) return nullptr;
  Handle origin =
      new_handle(thread, (flag.is_given() ? origins.at_creation : origins.by_default).get(origins.get().mirror));
  Handle name = new_handle(thread, new_string(thread, flag.name));
  Handle value = new_handle(thread, name ? new_value(thread, flag) : nullptr);
  return construct(thread, jdk::management_flag.init, name, value, false, true, origin);
}

// The library asks for one name, or with null for all.
int32_t find_flags(Thread& thread, Handle names, Handle found, int32_t room) {
  std::string wanted = names ? to_utf8(names.array()->get(0)) : "";
  int32_t count = 0;
  for (const VmFlag& flag : vm_flags()) {
    if (count == room || (names && flag.name != wanted)) continue;
    Object* made = new_flag(thread, flag);
    if (made == nullptr) break;
    found.array()->set(count++, made);
  }
  return count;
}

Array* flag_names(Thread& thread) {
  std::vector<VmFlag> flags = vm_flags();
  return new_filled_array(thread, jdk::string.get(), flags.size(),
                          [&](int i) { return new_string(thread, flags[i].name); });
}

int32_t flag_count() { return static_cast<int32_t>(vm_flags().size()); }

constexpr BuiltinMethod kMethods[] = {
    builtin<flag_names>("getAllFlagNames"),
    builtin<find_flags>("getFlags", "([*[*I)I"),
    builtin<flag_count>("getInternalFlagCount"),
};
const BuiltinTable kTable(jdk::management_flag, kMethods);

}  // namespace
}  // namespace demi
