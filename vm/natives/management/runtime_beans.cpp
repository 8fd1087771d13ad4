// The beans for the VM as a whole: uptime, arguments, classes and compilation. A native of java.lang.management
// that is no builtin in this folder reaches the table of JVM_GetManagement, and is refused there.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include "runtime/base/clock.h"
#include "runtime/base/concat.h"
#include "runtime/base/machine.h"
#include "vm/compiler.h"
#include "vm/jni/entry.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"
#include "vm/natives/management/beans.h"
#include "vm/natives/management/verbosity.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/options.h"

namespace demi {
namespace {

void declare_support() {
  auto& vm = jdk::vm_management_impl;
  for (auto* support :
       {&vm.comp_time_monitoring_support, &vm.thread_contention_monitoring_support, &vm.current_thread_cpu_time_support,
        &vm.other_thread_cpu_time_support, &vm.object_monitor_usage_support, &vm.synchronizer_usage_support,
        &vm.thread_allocated_memory_support, &vm.remote_diagnostic_commands_support}) {
    support->set(vm.get().mirror, true);
  }
}

Array* vm_arguments(Thread& thread) {
  const std::vector<std::string>& arguments = vm_options.arguments;
  return new_filled_array(thread, jdk::string.get(), arguments.size(),
                          [&](int i) { return new_string(thread, arguments[i]); });
}

int32_t process_id() { return getpid(); }
int64_t uptime_millis() { return uptime_ns() / kNanosPerMilli; }
int64_t start_millis() { return (wall_clock_ns() - uptime_ns()) / kNanosPerMilli; }

int64_t unloaded_count() { return static_cast<int64_t>(unloaded_class_count()); }

int64_t class_count() {
  std::vector<Class*> classes = loaded_classes();
  return unloaded_count() + std::count_if(classes.begin(), classes.end(),
                                          [](Class* one) { return one->pool != nullptr && !one->is_dormant; });
}

// Without a name there is no bean.
Object* compiler_name(Thread& thread) {
  return the_compiler != nullptr ? new_string(thread, concat({kVmName, " Tiered Compiler"})) : nullptr;
}
int64_t compilation_millis() { return the_compiler->time_spent_ns() / kNanosPerMilli; }

template <EventKind kind>
bool is_verbose() {
  return verbosity.is_on(kind);
}

constexpr BuiltinMethod kVmMethods[] = {
    builtin<declare_support>("initOptionalSupportFields"),
    builtin<class_count>("getTotalClassCount"),
    builtin<unloaded_count>("getUnloadedClassCount"),
    builtin<is_verbose<EventKind::kClassLoaded>>("getVerboseClass"),
    builtin<is_verbose<EventKind::kCollected>>("getVerboseGC"),
    builtin<vm_arguments>("getVmArguments0"),
    builtin<process_id>("getProcessId"),
    builtin<start_millis>("getStartupTime"),
    builtin<uptime_millis>("getUptime0"),
    builtin<available_processors>("getAvailableProcessors"),
    builtin<compiler_name>("getCompilerName"),
    builtin<compilation_millis>("getTotalCompileTime"),
};
const BuiltinTable kVmTable(jdk::vm_management_impl, kVmMethods);

void set_verbose_classes(bool on) { verbosity.turn(EventKind::kClassLoaded, on); }

constexpr BuiltinMethod kClassLoadingMethods[] = {builtin<set_verbose_classes>("setVerboseClass")};
const BuiltinTable kClassLoadingTable(jdk::class_loading_impl, kClassLoadingMethods);

// Every function of the interface takes a JNIEnv first, and returns no more than a register holds.
using ManagementFunction = int64_t (*)(JNIEnv*);
constexpr size_t kManagementFunctions = 64;
constexpr size_t kGetVersionIndex = 2;

// The one that the library has asked for.
std::atomic<jint> interface_version = 0;

int64_t management_version(JNIEnv* /*env*/) { return interface_version; }

int64_t refuse(JNIEnv* env) {
  VmEntry vm(env);
  throw_new(vm.thread, jdk::unsupported_operation_exception,
            vm.thread.top_frame->method->java_name() + " is not supported");
  return 0;
}

constexpr auto kManagementInterface = [] {
  std::array<ManagementFunction, kManagementFunctions> functions{};
  functions.fill(refuse);
  functions[kGetVersionIndex] = management_version;
  return functions;
}();

}  // namespace

DEMI_EXPORT const void* JVM_GetManagement(jint version) {
  interface_version = version;
  return kManagementInterface.data();
}

}  // namespace demi
