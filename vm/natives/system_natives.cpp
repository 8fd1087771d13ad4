// What the library asks about the VM and its options: properties, clocks, assertions, and the end of the process.
#include <algorithm>
#include <string>
#include <vector>

#include "runtime/base/clock.h"
#include "runtime/base/concat.h"
#include "runtime/base/machine.h"
#include "runtime/records/names.h"
#include "vm/classfile/format_check.h"
#include "vm/compiler.h"
#include "vm/jni/entry.h"
#include "vm/jni/libraries.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/objects/allocation.h"
#include "vm/objects/arrays.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"
#include "vm/options.h"
#include "vm/reflection/members.h"

namespace demi {
namespace {

// Where Debian's java looks.
constexpr std::string_view kLibraryPath =
    "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:"
    "/usr/lib/jni:/lib:/usr/lib";

// Keys and values in turn. The library lets a later one win.
Array* vm_properties(Thread& thread) {
  const char* user_libraries = std::getenv("LD_LIBRARY_PATH");
  std::string library_path = user_libraries != nullptr ? std::string(user_libraries) + ":" : "";
  std::vector<std::pair<std::string, std::string>> properties{
      {"java.home", vm_options.java_home.empty() ? vm_options.jdk_home : vm_options.java_home},
      {"java.class.path", ""},
      {"java.library.path", library_path.append(kLibraryPath)},
      {"sun.boot.library.path", vm_options.jdk_home + "/lib"},
      // Scripts look for the width and the kind in it, and JMH gives compile commands only to a VM that names OpenJDK.
      {"java.vm.name", concat({kVmName, " 64-Bit Server VM for OpenJDK"})},
      {"java.vm.vendor", std::string(kVmName)},
      {"java.vm.version", std::string(vm_version())},
      {"java.vm.info", the_compiler != nullptr ? "mixed mode" : "interpreted mode"},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", std::to_string(library_release.number)},
      {"jdk.debug", "release"},
  };
  properties.insert(properties.end(), vm_options.properties.begin(), vm_options.properties.end());
  std::vector<std::string> texts;
  for (const auto& [key, value] : properties) texts.insert(texts.end(), {key, value});
  return new_platform_strings(thread, texts);
}

Array* runtime_arguments(Thread& thread) { return new_platform_strings(thread, vm_options.arguments); }

int64_t current_millis() { return wall_clock_ns() / kNanosPerMilli; }

// The time since a moment that is given in seconds, or -1 if that is too far away.
int64_t nanos_since(int64_t seconds) {
  int64_t now = wall_clock_ns();
  constexpr int64_t kFar = int64_t{1} << 32;
  if (seconds <= now / kNanosPerSecond - kFar || seconds >= now / kNanosPerSecond + kFar) return -1;
  return now - seconds * kNanosPerSecond;
}

constexpr std::string_view kPackageMark = "...";

bool is_package_rule(const AssertionRule& rule) { return rule.name.ends_with(kPackageMark); }
std::string_view rule_subject(const AssertionRule& rule) {
  return std::string_view(rule.name).substr(0, rule.name.size() - (is_package_rule(rule) ? kPackageMark.size() : 0));
}

// The class's own rule, or else that of the nearest package around it; of two, the later.
bool wants_assertions(Class& klass) {
  bool fallback = klass.loader->is_boot() ? vm_options.system_assertions : vm_options.user_assertions;
  const auto& rules = vm_options.assertion_rules;
  if (rules.empty()) return fallback;
  std::string name = klass.java_name();
  for (bool is_package = false;; is_package = true) {
    auto rule = std::find_if(rules.rbegin(), rules.rend(), [&](const AssertionRule& candidate) {
      return is_package_rule(candidate) == is_package && rule_subject(candidate) == name;
    });
    if (rule != rules.rend()) return rule->enabled;
    size_t dot = name.rfind('.');
    if (dot == std::string::npos && is_package) return fallback;
    name.resize(dot != std::string::npos ? dot : 0);
  }
}

Object* assertion_directives(Thread& thread) {
  auto& type = jdk::assertion_status_directives;
  Handle directives = new_handle(thread, instantiate(thread, type.get()));
  if (!directives) return nullptr;
  type.deflt.set(directives.get(), vm_options.user_assertions);
  for (int kind : {0, 1}) {
    std::vector<std::string> names;
    std::vector<bool> flags;
    for (const AssertionRule& rule : vm_options.assertion_rules) {
      if (is_package_rule(rule) != (kind == 1)) continue;
      names.emplace_back(rule_subject(rule));
      flags.push_back(rule.enabled);
    }
    Array* name_array = new_platform_strings(thread, names);
    if (name_array == nullptr) return nullptr;
    (kind == 0 ? type.classes : type.packages).set(directives.get(), name_array);
    Array* flag_array = new_array(thread, primitive_array_class(Type::kBoolean), name_array->length);
    if (flag_array == nullptr) return nullptr;
    std::ranges::copy(flags, flag_array->data<bool>());
    (kind == 0 ? type.class_enabled : type.package_enabled).set(directives.get(), flag_array);
  }
  return directives.get();
}

bool is_preview_enabled() { return accepts_preview_classes; }
bool heeds_container() { return machine_options.heeds_container; }
Object* same(Object* object) { return object; }
Object* temporary_folder(Thread& thread) { return new_string(thread, "/tmp"); }

constexpr BuiltinMethod kSystemMethods[] = {
    builtin<do_nothing>("registerNatives"),
    builtin<current_millis>("currentTimeMillis"),
    builtin<monotonic_ns>("nanoTime"),
};
const BuiltinTable kSystem(jdk::system, kSystemMethods);

constexpr BuiltinMethod kVmMethods[] = {
    builtin<do_nothing>("initialize"),
    builtin<nanos_since>("getNanoTimeAdjustment"),
    builtin<runtime_arguments>("getRuntimeArguments"),
};
const BuiltinTable kVm(jdk::vm, kVmMethods);

constexpr BuiltinMethod kPropertyMethods[] = {builtin<vm_properties>("vmProperties")};
const BuiltinTable kProperties(jdk::raw_system_props, kPropertyMethods);
constexpr BuiltinMethod kShutdownMethods[] = {builtin<do_nothing>("beforeHalt"), builtin<halt_vm>("halt0")};
const BuiltinTable kShutdown(jdk::shutdown, kShutdownMethods);
constexpr BuiltinMethod kClassMethods[] = {builtin<wants_assertions>("desiredAssertionStatus0")};
const BuiltinTable kClass(jdk::klass, kClassMethods);
constexpr BuiltinMethod kLoaderMethods[] = {builtin<assertion_directives>("retrieveDirectives")};
const BuiltinTable kLoader(jdk::class_loader, kLoaderMethods);
constexpr BuiltinMethod kAtomicLongMethods[] = {builtin<constant<true>>("VMSupportsCS8").in(until(21))};
const BuiltinTable kAtomicLong(jdk::atomic_long, kAtomicLongMethods);
constexpr BuiltinMethod kCgroupMethods[] = {builtin<heeds_container>("isUseContainerSupport"),
                                            builtin<heeds_container>("isContainerized0").in(since(21))};
const BuiltinTable kCgroup(jdk::cgroup_metrics, kCgroupMethods);
constexpr BuiltinMethod kPreviewMethods[] = {builtin<is_preview_enabled>("isPreviewEnabled")};
const BuiltinTable kPreview(jdk::preview_features, kPreviewMethods);
constexpr BuiltinMethod kSupportMethods[] = {builtin<same>("initAgentProperties"),
                                             builtin<temporary_folder>("getVMTemporaryDirectory")};
const BuiltinTable kSupport(jdk::vm_support, kSupportMethods);

}  // namespace

// libnet times its waits with this.
DEMI_EXPORT jlong JVM_NanoTime() { return monotonic_ns(); }
// RMI asks how long an object may have gone uninspected by the collector, and collects if that is over an hour.
DEMI_EXPORT jlong JVM_MaxObjectInspectionAge() { return uptime_ns() / kNanosPerMilli; }

}  // namespace demi
