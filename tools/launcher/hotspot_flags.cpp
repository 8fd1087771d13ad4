// The -XX: flags whose effect a program or its user can see. Each is honoured or refused; all others only tune HotSpot.
#include "tools/launcher/compile_commands.h"
#include "tools/launcher/flag_values.h"
#include "tools/launcher/flags.h"

namespace demi {
namespace {

using Text = const std::string&;
using enum Flag::Form;

bool is_on(Text sign) { return sign == "+"; }

// A percentage counts for more than a fraction, whichever comes first.
template <std::optional<double> MachineOptions::*share>
void set_share(CommandLine& line, Text name, Text value) {
  if (name.ends_with("Percentage")) {
    line.machine.*share = parse_percentage(value);
  } else {
    line.fractions.*share = 100.0 / static_cast<double>(parse_number(value, 1, UINT32_MAX));
  }
}

// A later flag may take the request back.
void refuse_if(bool is_asked, CommandLine& line, Text name, Text word) {
  line.refused_flags.erase(name);
  if (is_asked) line.refused_flags[name] = word;
}

void set_processors(CommandLine& line, Text /*name*/, Text value) {
  line.machine.processors = value == "-1" ? 0 : static_cast<int>(parse_number(value, 0, INT32_MAX));
}

// Records hold class files and profiles too, and take up to twice what HotSpot keeps of the same classes. What fits the
// limit there must fit it here.
void set_record_limit(CommandLine& line, Text /*name*/, Text value) {
  line.record_limit = 2 * std::min(parse_size(value), kRecordRegion.size());
}

void set_trace_depth(CommandLine& line, Text /*name*/, Text value) {
  size_t depth = parse_number(value, 0, INT32_MAX / 2);
  line.vm.trace_depth = depth != 0 ? depth : SIZE_MAX;
}

constexpr Flag kFlags[] = {
    {"MaxHeapSize", kSetting, "", "", DEMI_APPLY(line.vm.heap.max_bytes = parse_heap_limit(value))},
    {"InitialHeapSize MinHeapSize", kSetting, "", "", DEMI_APPLY(line.vm.heap.initial_bytes = parse_size(value))},
    {"MaxRAM", kSetting, "", "", DEMI_APPLY(line.machine.memory = parse_size(value))},
    {"MaxRAMPercentage MaxRAMFraction", kSetting, "", "", set_share<&MachineOptions::max_percentage>},
    {"MinRAMPercentage MinRAMFraction", kSetting, "", "", set_share<&MachineOptions::small_percentage>},
    {"InitialRAMPercentage InitialRAMFraction", kSetting, "", "", set_share<&MachineOptions::initial_percentage>},
    {"ErgoHeapSizeLimit", kSetting, "", "", DEMI_APPLY(line.machine.heap_limit = parse_size(value))},
    {"UseContainerSupport", kSwitch, "", "", DEMI_APPLY(line.machine.heeds_container = is_on(value))},
    {"ActiveProcessorCount", kSetting, "", "", set_processors},
    {"CICompilerCount", kSetting, "", "",
     DEMI_APPLY(line.jit.compiler_count = static_cast<int>(parse_number(value, 1, INT32_MAX)))},
    {"ThreadStackSize", kSetting, "", "", DEMI_APPLY(line.vm.stack_bytes = parse_stack_size(value, kKiB))},
    {"MaxMetaspaceSize", kSetting, "", "", set_record_limit},
    {"MaxDirectMemorySize", kSetting, "", "",
     DEMI_APPLY(line.set_property("sun.nio.MaxDirectMemorySize", std::to_string(parse_size(value, 0, INT64_MAX))))},
    {"AutoBoxCacheMax", kSetting, "", "",
     DEMI_APPLY(
         line.set_property("java.lang.Integer.IntegerCache.high", std::to_string(parse_size(value, 0, INT32_MAX))))},
    {"MaxFDLimit", kSwitch, "", "", DEMI_APPLY(line.raises_file_limit = is_on(value))},

    {"ExitOnOutOfMemoryError", kSwitch, "", "", DEMI_APPLY(line.out_of_memory.exits = is_on(value))},
    {"CrashOnOutOfMemoryError", kSwitch, "", "", DEMI_APPLY(line.out_of_memory.aborts = is_on(value))},
    {"OnOutOfMemoryError", kSetting, "", "", DEMI_APPLY(line.out_of_memory.commands.push_back(value))},
    {"HeapDumpOnOutOfMemoryError", kSwitch, "", "", DEMI_APPLY(line.vm.diagnostics.dumps_heap = is_on(value))},
    {"HeapDumpPath", kSetting, "", "", DEMI_APPLY(line.vm.diagnostics.dump_path = value)},
    {"UsePerfData", kSwitch, "", "", DEMI_APPLY(line.vm.diagnostics.is_listed = is_on(value))},
    {"PerfDisableSharedMem", kSwitch, "", "", DEMI_APPLY(if (is_on(value)) line.vm.diagnostics.is_listed = false)},
    {"DisableAttachMechanism", kSwitch, "", "", DEMI_APPLY(line.vm.diagnostics.allows_attaching = !is_on(value))},
    {"StartAttachListener", kSwitch, "", "", DEMI_APPLY(line.vm.diagnostics.listens_at_once = is_on(value))},
    {"EnableDynamicAgentLoading", kSwitch, "", "", DEMI_APPLY(line.vm.diagnostics.allows_late_agents = is_on(value))},
    {"PrintConcurrentLocks", kSwitch, "", "", DEMI_APPLY(line.vm.diagnostics.prints_synchronizers = is_on(value))},
    {"PrintClassHistogram", kSwitch, "", "", DEMI_APPLY(line.vm.diagnostics.prints_histogram = is_on(value))},
    {"DisableExplicitGC", kSwitch, "", "", DEMI_APPLY(line.vm.collects_on_request = !is_on(value))},
    {"ClassUnloading", kSwitch, "", "", DEMI_APPLY(line.vm.may_unload_classes = is_on(value))},
    {"ReduceSignalUsage", kSwitch, "", "", DEMI_APPLY(line.vm.takes_shutdown_signals = !is_on(value))},
    {"BytecodeVerificationRemote", kSwitch, "", "", DEMI_APPLY(line.vm.verify = is_on(value))},
    {"MaxJavaStackTraceDepth", kSetting, "", "", set_trace_depth},
    {"StackTraceInThrowable", kSwitch, "", "", DEMI_APPLY(line.vm.traces_throwables = is_on(value))},
    {"ShowCodeDetailsInExceptionMessages", kSwitch, "", "", DEMI_APPLY(line.vm.explains_nulls = is_on(value))},
    {"BackgroundCompilation", kSwitch, "", "", DEMI_APPLY(line.jit.synchronous = !is_on(value))},
    {"CompileCommand", kSetting, "", "", DEMI_APPLY(add_compile_commands(line, value))},
    {"CompileCommandFile", kSetting, "", "", DEMI_APPLY(add_compile_command_file(line, value))},
    {"UseSharedSpaces", kSwitch, "", "", DEMI_APPLY(line.use_cache = is_on(value))},
    {"PrintGC PrintGCDetails", kSwitch, "", "", DEMI_APPLY(add_log(line, is_on(value) ? "gc" : "gc=off"))},
    {"IgnoreUnrecognizedVMOptions", kSwitch, "", "", DEMI_APPLY(line.ignores_unknown_flags = is_on(value))},
    {"Flags", kSetting, "", "", DEMI_APPLY(line.flags_file = value)},
    // They only open the way for other flags.
    {"UnlockDiagnosticVMOptions UnlockExperimentalVMOptions", kSwitch, "", "", DEMI_APPLY()},

    {"AggressiveHeap AllowParallelDefineClass AlwaysLockClassLoader CriticalJNINatives DisplayVMOutputToStderr "
     "DumpSharedSpaces FlightRecorder HeapDumpAfterFullGC HeapDumpBeforeFullGC "
     "ManagementServer PerfDataSaveToFile PreserveAllAnnotations PrintCommandLineFlags "
     "PrintCompilation PrintFlagsFinal PrintFlagsInitial PrintFlagsRanges PrintVMOptions "
     "RelaxAccessControlCheck RestoreMXCSROnJNICalls ShowHiddenFrames ShowMessageBoxOnError",
     kSwitch, "", "", DEMI_APPLY(refuse_if(is_on(value), line, name, "-XX:+" + name))},
    {"RegisterFinalizersAtInit RestrictReservedStack", kSwitch, "", "",
     DEMI_APPLY(refuse_if(!is_on(value), line, name, "-XX:-" + name))},
    {"AllocateHeapAt ArchiveClassesAtExit DumpLoadedClassList FlightRecorderOptions OnError PerfDataSaveFile "
     "SelfDestructTimer",
     kSetting, "", "", DEMI_APPLY(refuse_if(!value.empty(), line, name, "-XX:" + name))},

    {"-XX:", kPrefix, "", "", DEMI_APPLY(line.ignored_flags.push_back(name + value))},
};

}  // namespace

std::span<const Flag> hotspot_flags() { return kFlags; }

}  // namespace demi
