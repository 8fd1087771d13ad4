#include "tools/launcher/flags.h"

#include <algorithm>
#include <charconv>

#include "jit/jit.h"
#include "runtime/threads/lifecycle.h"
#include "tools/launcher/argument_text.h"

namespace demi {
namespace {

using Text = const std::string&;
using Names = std::vector<std::string_view>;

constexpr size_t kMinHeap = 2 * kMiB;
constexpr size_t kMinStack = 64 * kKiB;
constexpr size_t kMinCodeCache = 64 * kKiB;
constexpr size_t kHelpColumn = 34;

uint64_t number(std::string_view text, uint64_t least, uint64_t most) {
  uint64_t value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || value < least || value > most) {
    throw UsageError("expected a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return value;
}

size_t size(std::string_view text, size_t least, size_t most = SIZE_MAX) {
  size_t value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  size_t unit = text.end() - end == 1 ? std::string_view("kKmMgGtT").find(*end) : std::string_view::npos;
  size_t shift = unit != std::string_view::npos ? 10 * (unit / 2 + 1) : 0;
  if (error != std::errc() || (end != text.end() && shift == 0) || value > SIZE_MAX >> shift) {
    throw UsageError("expected a size, such as 512k, 64m or 2g");
  }
  value <<= shift;
  if (value < least) throw UsageError("the least allowed is " + std::to_string(least / kKiB) + "k");
  if (value > most) throw UsageError("the most allowed is " + std::to_string(most / kMiB) + "m");
  return value;
}

template <typename Choice = size_t>
Choice choice(std::string_view text, const Names& names) {
  auto found = std::ranges::find(names, text);
  if (found == names.end()) throw UsageError("expected one of " + join(names, ", "));
  return static_cast<Choice>(found - names.begin());
}

std::string one_of(std::string_view text, const Names& names) { return std::string(names[choice(text, names)]); }

void set_property(CommandLine& line, Text key, Text value) { line.vm.properties.emplace_back(key, value); }

void define_property(CommandLine& line, Text /*name*/, Text definition) {
  size_t equals = std::min(definition.find('='), definition.size());
  std::string key = definition.substr(0, equals);
  std::string value = definition.substr(std::min(equals + 1, definition.size()));
  if (key == "java.class.path") {
    line.class_path = value;
  } else {
    set_property(line, key, value);
  }
}

// The module system reads --add-opens from jdk.module.addopens.0, .1 and so on, and its kin likewise.
void add_module_option(CommandLine& line, Text name, Text value) {
  std::string key = name == "--add-modules" ? "addmods" : name == "--patch-module" ? "patch" : name.substr(2);
  std::erase(key, '-');
  if (key == "enablenativeaccess") key = "enable.native.access";
  key = "jdk.module." + key + ".";
  auto earlier = std::ranges::count_if(line.vm.properties, [&](auto& known) { return known.first.starts_with(key); });
  set_property(line, key + std::to_string(earlier), value);
}

void set_assertions(CommandLine& line, Text name, Text scope) {
  bool enabled = name.starts_with("-e");
  if (scope.empty()) {
    line.vm.user_assertions = enabled;
  } else if (scope.starts_with(':')) {
    line.vm.assertion_rules.push_back({scope.substr(1), enabled});
  } else {
    throw UsageError("expected " + name + ", " + name + ":Class or " + name + ":package...");
  }
}

void set_site_strategy(CommandLine& line, Text /*name*/, Text value) {
  size_t equals = value.rfind('=');
  size_t colon = value.rfind(':', equals);
  if (equals == std::string::npos || colon == std::string::npos || colon == 0) {
    throw UsageError("expected a file, a line and a strategy, as in Zoo.java:21=vtable");
  }
  auto source_line = static_cast<int>(number(value.substr(colon + 1, equals - colon - 1), 1, UINT16_MAX));
  line.jit.dispatch_at.push_back(
      {value.substr(0, colon), source_line, one_of(value.substr(equals + 1), jit::strategy_names())});
}

void set_deopt_stress(CommandLine& line, Text /*name*/, Text rest) {
  if (!rest.empty() && !rest.starts_with('=')) throw UsageError("expected --deopt-stress or --deopt-stress=SEED");
  line.jit.deopt_stress = rest.empty() ? 1 : number(rest.substr(1), 0, UINT64_MAX);
}

template <Action action>
void set_action(CommandLine& line, Text /*name*/, Text target) {
  line.action = action;
  line.target = target;
}

void ignore(CommandLine& line, Text name, Text value) { line.ignored_flags.push_back(name + value); }
void accept(CommandLine& /*line*/, Text /*name*/, Text /*value*/) {}

void refuse(std::string_view feature) { throw UsageError(std::string(feature) + " not supported; run this with java"); }

#define DEMI_APPLY(...) \
  []([[maybe_unused]] CommandLine& line, [[maybe_unused]] Text name, [[maybe_unused]] Text value) { __VA_ARGS__; }

using enum Flag::Form;

constexpr Flag heading(std::string_view text) { return {"", kPlain, "", text}; }

// The first row that matches is taken.
constexpr Flag kFlags[] = {
    heading("What to run"),
    {"-cp -classpath --class-path", kValue, "PATH", "folders and jars, separated by ':'; 'lib/*' is every jar in lib",
     DEMI_APPLY(line.class_path = value)},
    {"-jar", kValue, "FILE", "run a jar's Main-Class", set_action<Action::kJar>},
    {"-p --module-path", kValue, "PATH", "where modules are", DEMI_APPLY(set_property(line, "jdk.module.path", value))},
    {"-m --module", kValue, "MODULE[/CLASS]", "run a module's main class", set_action<Action::kModule>},
    {"--add-modules --add-opens --add-exports --add-reads --patch-module --enable-native-access", kValue, "VALUE",
     "change the module graph, as for java", add_module_option},
    {"--limit-modules", kValue, "NAMES", "see only these modules and what they need",
     DEMI_APPLY(set_property(line, "jdk.module.limitmods", value))},
    {"--upgrade-module-path", kValue, "PATH", "modules that replace upgradeable ones of the JDK",
     DEMI_APPLY(set_property(line, "jdk.module.upgrade.path", value))},
    {"--source", kValue, "VERSION", "treat the file as source, whatever its name",
     DEMI_APPLY(line.is_source_forced = true; set_property(line, "jdk.internal.javac.source", value))},
    {"--enable-preview", kPlain, "", "allow Java 17's preview features", DEMI_APPLY(line.enable_preview = true)},
    {"--jdk", kValue, "FOLDER", "the JDK 17 whose class library is used", DEMI_APPLY(line.vm.jdk_home = value)},

    heading("The program's surroundings"),
    {"-D", kPrefix, "NAME=VALUE", "set a system property", define_property},
    {"-esa -enablesystemassertions -dsa -disablesystemassertions", kPlain, "", "assertions in the class library",
     DEMI_APPLY(line.vm.system_assertions = name.starts_with("-e"))},
    {"-ea -enableassertions -da -disableassertions", kPrefix, "[:SCOPE]",
     "assertions: everywhere, in a class, or in a 'package...'", set_assertions},
    {"-Xmx", kPrefix, "SIZE", "the most heap", DEMI_APPLY(line.vm.heap.max_bytes = size(value, kMinHeap))},
    {"-Xms", kPrefix, "SIZE", "the first heap", DEMI_APPLY(line.vm.heap.initial_bytes = size(value, 0))},
    {"-Xss", kPrefix, "SIZE", "each thread's stack",
     DEMI_APPLY(line.vm.stack_bytes = size(value, kMinStack, kMaxStackSize))},
    {"-noverify -Xverify:none", kPlain, "", "trust class files; a bad one may then crash the VM",
     DEMI_APPLY(line.vm.verify = false)},
    {"--no-cache -Xshare:off", kPlain, "", "neither read nor write the start-up cache",
     DEMI_APPLY(line.use_cache = false)},

    heading("Dispatch"),
    {"--dispatch", kValue, "STRATEGY", "lookup, vtable, mono, poly or adaptive (default)",
     DEMI_APPLY(line.jit.dispatch = one_of(value, jit::strategy_names()))},
    {"--dispatch-at", kValue, "FILE:LINE=STRATEGY", "the strategy of the calls on one line", set_site_strategy},
    {"--pic-size", kValue, "1..8", "the classes that poly caches",
     DEMI_APPLY(line.jit.cache_size = static_cast<int>(number(value, 1, jit::kMaxCacheSize)))},
    {"--ic-miss", kValue, "rebind|table", "what mono does on a miss (default table)",
     DEMI_APPLY(line.jit.cache_miss = choice<jit::CacheMiss>(value, {"rebind", "table"}))},
    {"--devirtualize", kValue, "none|final|cha", "which targets are called directly (default cha)",
     DEMI_APPLY(line.jit.devirtualize = choice<jit::Devirtualize>(value, {"none", "final", "cha"}))},
    {"--inline", kValue, "off|on", "inline known targets (default on)",
     DEMI_APPLY(line.jit.inlining = choice<bool>(value, {"off", "on"}))},

    heading("The compiler"),
    {"-Xint", kPlain, "", "never compile", DEMI_APPLY(line.interpret_only = true)},
    {"--jit-threshold", kValue, "N", "calls before the full compile",
     DEMI_APPLY(line.jit.threshold = number(value, 1, INT32_MAX))},
    {"--jit-tier", kValue, "quick|full", "use only one tier",
     DEMI_APPLY(line.jit.only_tier = choice<jit::Tier>(value, {"quick", "full"}))},
    {"--jit-sync -Xbatch", kPlain, "", "compile on the calling thread, so that runs repeat",
     DEMI_APPLY(line.jit.synchronous = true)},
    {"--disable-pass", kValue, "NAME", "leave out an optimization",
     DEMI_APPLY(for (Text pass
                     : split(value, ','))
                    line.jit.disabled_passes.push_back(one_of(pass, jit::optional_pass_names())))},
    {"--code-cache", kValue, "SIZE", "the most machine code; past it methods are interpreted",
     DEMI_APPLY(line.jit.code_cache_bytes = size(value, kMinCodeCache, kCodeRegion.size()))},

    heading("Looking inside"),
    {"--log", kValue, "TOPICS", "tell what was done and why: jit, dispatch, deopt, gc, class",
     DEMI_APPLY(for (Text topic
                     : split(value, ',')) line.report.topics.push_back(one_of(topic, report::log_topics())))},
    {"-verbose -verbose:class", kPlain, "", "name each class on standard output as it is loaded",
     DEMI_APPLY(line.list_classes = true)},
    {"-verbose:gc", kPlain, "", "--log=gc", DEMI_APPLY(line.report.topics.emplace_back("gc"))},
    {"--report", kValue, "FILE", "write sites, events and code as JSON at exit", DEMI_APPLY(line.report.file = value)},
    {"--report-code", kValue, "WHERE", "put the code at FILE:LINE or CLASS.METHOD in the report",
     DEMI_APPLY(line.report.code.push_back(value))},
    {"--inspect", kValue, "tables|calls", "describe the class in the report, and run nothing",
     DEMI_APPLY(line.report.inspect = one_of(value, {"tables", "calls"}))},
    {"--inspect-receivers", kValue, "FILE", "the classes to try as receivers, one on a line",
     DEMI_APPLY(line.report.receivers_file = value)},
    {"--count-sites", kPlain, "", "count calls, receivers, hits and misses exactly",
     DEMI_APPLY(line.count_sites = true)},
    {"--print-ir", kValue, "CLASS.METHOD", "show its graph after each pass", DEMI_APPLY(line.jit.print_ir = value)},
    {"--perf-map", kPlain, "", "name compiled code for perf", DEMI_APPLY(line.jit.perf_map = true)},
    {"--gc-stress", kValue, "N", "collect at every Nth allocation, and check the heap",
     DEMI_APPLY(line.vm.heap.stress_interval = number(value, 1, UINT32_MAX))},
    {"--deopt-stress", kPrefix, "[=SEED]", "fail guards at random", set_deopt_stress},

    heading("Other"),
    {"--version", kPlain, "", "print the version", set_action<Action::kVersion>},
    {"-version", kPlain, "", "the same, on standard error", set_action<Action::kVersionOnStderr>},
    {"-showversion --show-version", kPlain, "", "the same, and go on", DEMI_APPLY(line.show_version = true)},
    {"-h -? -help --help", kPlain, "", "print this", set_action<Action::kHelp>},

    {"-javaagent", kPrefix, "", "", DEMI_APPLY(refuse("Java agents are"))},
    {"-agentlib -agentpath -Xrun", kPrefix, "", "", DEMI_APPLY(refuse("JVMTI agents and debuggers are"))},
    {"-XX:StartFlightRecording -XX:+FlightRecorder -XX:FlightRecorderOptions", kPrefix, "", "",
     DEMI_APPLY(refuse("Java Flight Recorder (JFR) is"))},
    {"-Xbootclasspath", kPrefix, "", "", DEMI_APPLY(refuse("changing the boot class path is"))},
    {"-server -client -Xmixed -Xshare:auto -Xshare:on -Xverify -Xverify:all -Xverify:remote", kPlain, "", "", accept},
    {"-XX: -Xmn --illegal-access=", kPrefix, "", "", ignore},
};

#undef DEMI_APPLY

std::string help_line(const Flag& flag) {
  if (flag.names.empty()) return "\n" + std::string(flag.help) + ":\n";
  std::string usage = "  " + join(split(flag.names, ' '), ", ");
  if (flag.form == kValue) usage += flag.names.starts_with("--") ? '=' : ' ';
  usage += flag.value_name;
  usage +=
      usage.size() < kHelpColumn ? std::string(kHelpColumn - usage.size(), ' ') : "\n" + std::string(kHelpColumn, ' ');
  return usage.append(flag.help) + "\n";
}

}  // namespace

std::span<const Flag> all_flags() { return kFlags; }

std::string help_text() {
  std::string text =
      "Usage: demi [flags] Class [arguments]\n"
      "       demi [flags] Program.java [arguments]\n"
      "       demi [flags] -jar FILE [arguments]\n"
      "       demi [flags] -m MODULE[/CLASS] [arguments]\n"
      "An argument @FILE before the program stands for the arguments in that file.\n";
  for (const Flag& flag : kFlags) {
    if (!flag.help.empty()) text += help_line(flag);
  }
  return text;
}

}  // namespace demi
