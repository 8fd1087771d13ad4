#include "vm/natives/management/vm_flags.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/base/concat.h"
#include "runtime/base/machine.h"
#include "runtime/heap/heap.h"
#include "vm/compiler.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/natives/management/beans.h"
#include "vm/objects/boxing.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/options.h"

namespace demi {
namespace {

int64_t number(size_t count) { return static_cast<int64_t>(count); }

// Some flags reach the library as properties.
int64_t property_or(std::string_view key, int64_t otherwise) {
  for (const auto& [name, value] : vm_options.properties) {
    if (name == key) otherwise = std::strtoll(value.c_str(), nullptr, 10);
  }
  return otherwise;
}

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

bool VmFlag::is_given() const {
  return std::ranges::any_of(vm_options.arguments, [&](const std::string& word) {
    return word == concat({"-XX:+", name}) || word == concat({"-XX:-", name}) ||
           word.starts_with(concat({"-XX:", name, "="})) || (!alias.empty() && word.starts_with(alias));
  });
}

std::vector<VmFlag> vm_flags() {
  const VmOptions& options = vm_options;
  size_t most_heap = java_heap.usage().max;
  size_t first_heap = options.heap.initial_bytes != 0
                          ? options.heap.initial_bytes
                          : std::min(default_initial_heap_bytes(machine_options), most_heap);
  return {
      {"ActiveProcessorCount", int64_t{machine_options.processors != 0 ? machine_options.processors : -1}},
      {"AutoBoxCacheMax", property_or("java.lang.Integer.IntegerCache.high", INT8_MAX + 1)},
      {"BytecodeVerificationRemote", options.verify, "-Xverify"},
      {"ClassUnloading", options.may_unload_classes, "-Xnoclassgc"},
      {"CompactStrings", true},
      {"DisableExplicitGC", !options.collects_on_request},
      {"InitialHeapSize", number(first_heap), "-Xms"},
      {"MaxDirectMemorySize", property_or("sun.nio.MaxDirectMemorySize", 0)},
      {"MaxHeapSize", number(most_heap), "-Xmx"},
      {"MaxJavaStackTraceDepth", number(options.trace_depth != SIZE_MAX ? options.trace_depth : 0)},
      {"ObjectAlignmentInBytes", number(kObjectAlignment)},
      {"ReduceSignalUsage", !options.takes_shutdown_signals, "-Xrs"},
      {"ShowCodeDetailsInExceptionMessages", options.explains_nulls},
      {"StackTraceInThrowable", options.traces_throwables},
      {"ThreadStackSize", number(options.stack_bytes / kKiB), "-Xss"},
      // A header has 8 bytes, and a class and a reference have 4.
      {"UseCompactObjectHeaders", true},
      {"UseCompiler", the_compiler != nullptr, "-Xint"},
      {"UseCompressedClassPointers", true},
      {"UseCompressedOops", true},
      {"UseContainerSupport", machine_options.heeds_container},
      {"UseG1GC", false},
      {"UseParallelGC", false},
      {"UseSerialGC", false},
      {"UseShenandoahGC", false},
      {"UseZGC", false},
  };
}

}  // namespace demi
