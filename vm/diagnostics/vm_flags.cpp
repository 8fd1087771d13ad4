#include "vm/diagnostics/vm_flags.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/base/concat.h"
#include "runtime/base/machine.h"
#include "runtime/heap/heap.h"
#include "vm/compiler.h"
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
      {"DisableAttachMechanism", !options.diagnostics.allows_attaching},
      {"DisableExplicitGC", !options.collects_on_request},
      {"EnableDynamicAgentLoading", options.diagnostics.allows_late_agents.value_or(true)},
      {"HeapDumpOnOutOfMemoryError", options.diagnostics.dumps_heap},
      {"HeapDumpPath", options.diagnostics.dump_path},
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
      {"UsePerfData", options.diagnostics.is_listed},
      {"UseSerialGC", false},
      {"UseShenandoahGC", false},
      {"UseZGC", false},
  };
}

}  // namespace demi
