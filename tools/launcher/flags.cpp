#include "tools/launcher/flags.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "jit/dispatch/strategy.h"
#include "jit/jit.h"
#include "runtime/base/concat.h"
#include "tools/launcher/flag_values.h"
#include "tools/sampler/sampler.h"

namespace demi {
namespace {

using Text = const std::string&;
using Names = std::vector<std::string_view>;

constexpr size_t kMinCodeCache = 64 * kKiB;
constexpr size_t kHelpColumn = 34;

std::string one_of(std::string_view text, const Names& names) { return std::string(names[parse_choice(text, names)]); }

void refuse(std::string_view feature) { throw UsageError(std::string(feature) + " not supported; run this with java"); }

// The module system reads --add-opens from jdk.module.addopens.0, .1 and so on, and its kin likewise.
void add_module_option(CommandLine& line, Text name, Text value) {
  std::string key = name == "--add-modules" ? "addmods" : name == "--patch-module" ? "patch" : name.substr(2);
  std::erase(key, '-');
  if (key == "enablenativeaccess") key = "enable.native.access";
  key = "jdk.module." + key + ".";
  auto earlier = std::ranges::count_if(line.vm.properties, [&](auto& known) { return known.first.starts_with(key); });
  line.set_property(key + std::to_string(earlier), value);
}

void define_property(CommandLine& line, Text /*name*/, Text definition) {
  size_t equals = std::min(definition.find('='), definition.size());
  std::string key = definition.substr(0, equals);
  std::string value = definition.substr(std::min(equals + 1, definition.size()));
  if (key.starts_with("com.sun.management") && !std::exchange(line.starts_management_agent, true)) {
    add_module_option(line, "--add-modules", "jdk.management.agent");
  }
  if (key == "java.class.path") {
    line.class_path = value;
  } else {
    line.set_property(key, value);
  }
}

void add_patch(CommandLine& line, Text name, Text value) {
  size_t equals = value.find('=');
  if (equals == std::string::npos) throw UsageError("expected a module and a path, as in java.sql=classes:more.jar");
  line.vm.patches.push_back({value.substr(0, equals), split(value.substr(equals + 1), ':')});
  add_module_option(line, name, value);
}

void append_to_boot_path(CommandLine& line, Text /*name*/, Text path) {
  for (Text entry : split(path, ':')) line.vm.boot_path.push_back(entry);
  line.set_property("jdk.boot.class.path.append", join(line.vm.boot_path, ":"));
}

void add_log_option(CommandLine& line, Text /*name*/, Text rest) {
  if (!rest.empty() && !rest.starts_with(':')) throw UsageError("expected -Xlog:TAGS[:OUTPUT[:DECORATIONS]]");
  add_log(line, rest.empty() ? "all" : rest.substr(1));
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
  auto source_line = static_cast<int>(parse_number(value.substr(colon + 1, equals - colon - 1), 1, UINT16_MAX));
  line.jit.dispatch_at.push_back(
      {value.substr(0, colon), source_line, one_of(value.substr(equals + 1), jit::strategy_names())});
}

void set_deopt_stress(CommandLine& line, Text /*name*/, Text rest) {
  if (!rest.empty() && !rest.starts_with('=')) throw UsageError("expected --deopt-stress or --deopt-stress=SEED");
  line.jit.deopt_stress = rest.empty() ? 1 : parse_number(rest.substr(1), 0, UINT64_MAX);
}

void set_sample_rate(CommandLine& line, Text /*name*/, Text rest) {
  if (!rest.empty() && !rest.starts_with('=')) throw UsageError("expected --sample or --sample=HZ");
  line.report.sample_rate =
      rest.empty() ? sampler::kDefaultRate : static_cast<int>(parse_number(rest.substr(1), 1, sampler::kHighestRate));
}

void set_threshold(CommandLine& line, Text /*name*/, Text value) {
  line.jit.threshold = parse_number(value, 1, INT32_MAX);
  if (line.execution == Execution::kCompiled) line.execution = Execution::kMixed;
}

template <VersionForm form>
void ask_for_version(CommandLine& line, Text name, Text /*value*/) {
  if (name.find("show") == std::string::npos) line.action = Action::kVersion;
  line.version_stream = name.starts_with("--") || name.starts_with("-X") ? stdout : stderr;
  line.version_form = form;
}

void ask_for_debugger(CommandLine& line, Text /*name*/, Text options) {
  if (std::exchange(line.debugger, options)) throw UsageError(std::string(kNoDebugger));
}

template <Action action>
void set_action(CommandLine& line, Text /*name*/, Text target) {
  line.action = action;
  line.target = target;
}

void ignore(CommandLine& line, Text name, Text value) { line.ignored_flags.push_back(name + value); }
void accept(CommandLine& /*line*/, Text /*name*/, Text /*value*/) {}

using enum Flag::Form;

constexpr Flag heading(std::string_view text) { return {"", kPlain, "", text}; }

constexpr Flag kFlags[] = {
    heading("What to run"),
    {"-cp -classpath --class-path", kValue, "PATH", "folders and jars, separated by ':'; 'lib/*' is every jar in lib",
     DEMI_APPLY(line.class_path = value)},
    {"-jar", kPlain, "", "the program is a jar: run its Main-Class", DEMI_APPLY(line.is_jar = true)},
    {"-p --module-path", kValue, "PATH", "where modules are", DEMI_APPLY(line.set_property("jdk.module.path", value))},
    {"-m --module", kValue, "MODULE[/CLASS]", "run a module's main class", set_action<Action::kModule>},
    {"--add-modules --add-opens --add-exports --add-reads --enable-native-access", kValue, "VALUE",
     "change the module graph, as for java", add_module_option},
    {"--illegal-native-access", kValue, "allow|warn|deny", "native calls from other modules than those, from Java 25",
     DEMI_APPLY(line.set_property("jdk.module.illegal.native.access", one_of(value, {"allow", "warn", "deny"})))},
    {"--sun-misc-unsafe-memory-access", kValue, "allow|warn|debug|deny", "sun.misc.Unsafe's accesses, from Java 25",
     DEMI_APPLY(line.set_property("sun.misc.unsafe.memory.access", one_of(value, {"allow", "warn", "debug", "deny"})))},
    {"--patch-module", kValue, "MODULE=PATH", "classes that replace a module's, or join them", add_patch},
    {"-Xbootclasspath/a:", kPrefix, "PATH", "more classes for the boot loader", append_to_boot_path},
    {"--limit-modules", kValue, "NAMES", "see only these modules and what they need",
     DEMI_APPLY(line.set_property("jdk.module.limitmods", value))},
    {"--upgrade-module-path", kValue, "PATH", "modules that replace upgradeable ones of the JDK",
     DEMI_APPLY(line.set_property("jdk.module.upgrade.path", value))},
    {"--source", kValue, "VERSION", "treat the file as source, whatever its name",
     DEMI_APPLY(line.is_source_forced = true; line.set_property("jdk.internal.javac.source", value))},
    {"--enable-preview", kPlain, "", "allow the JDK's preview features", DEMI_APPLY(line.enable_preview = true)},
    {"--jdk", kValue, "FOLDER", "the JDK whose class library is used", DEMI_APPLY(line.vm.jdk_home = value)},

    heading("The program's surroundings"),
    {"-D", kPrefix, "NAME=VALUE", "set a system property", define_property},
    {"-esa -enablesystemassertions -dsa -disablesystemassertions", kPlain, "", "assertions in the class library",
     DEMI_APPLY(line.vm.system_assertions = name.starts_with("-e"))},
    {"-ea -enableassertions -da -disableassertions", kPrefix, "[:SCOPE]",
     "assertions: everywhere, in a class, or in a 'package...'", set_assertions},
    {"-Xmx", kPrefix, "SIZE", "the most heap", DEMI_APPLY(line.vm.heap.max_bytes = parse_heap_limit(value))},
    {"-Xms", kPrefix, "SIZE", "the first heap", DEMI_APPLY(line.vm.heap.initial_bytes = parse_size(value))},
    {"-Xss", kPrefix, "SIZE", "each thread's stack", DEMI_APPLY(line.vm.stack_bytes = parse_stack_size(value, 1))},
    {"-javaagent:", kPrefix, "JAR[=OPTIONS]", "start an agent before the program",
     DEMI_APPLY(line.vm.agents.push_back(value))},
    {"-Xrs", kPlain, "", "leave SIGHUP, SIGINT, SIGTERM and SIGQUIT alone",
     DEMI_APPLY(line.vm.takes_shutdown_signals = false)},
    {"-Xnoclassgc -noclassgc", kPlain, "", "never unload classes", DEMI_APPLY(line.vm.may_unload_classes = false)},
    {"--finalization", kValue, "enabled|disabled", "whether finalize() is called",
     DEMI_APPLY(line.vm.finalizes = parse_choice<bool>(value, {"disabled", "enabled"}))},
    {"-noverify -Xverify:none", kPlain, "", "trust class files; a bad one may then crash the VM",
     DEMI_APPLY(line.vm.verify = false)},
    {"-verify -verifyremote -Xverify -Xverify:all -Xverify:remote -Xfuture", kPlain, "", "",
     DEMI_APPLY(line.vm.verify = true)},
    {"--no-cache -Xshare:off", kPlain, "", "neither read nor write the start-up cache",
     DEMI_APPLY(line.use_cache = false)},
    {"--clear-cache", kPlain, "", "empty the start-up cache, and exit", set_action<Action::kClearCache>},
    {"-Xshare:auto -Xshare:on", kPlain, "", "", DEMI_APPLY(line.use_cache = true)},

    heading("Dispatch"),
    {"--dispatch", kValue, "STRATEGY",
     "how compiled code finds a call's target:", DEMI_APPLY(line.jit.dispatch = one_of(value, jit::strategy_names()))},
    {"--dispatch-at", kValue, "FILE:LINE=STRATEGY", "the strategy of the calls on one line", set_site_strategy},
    {"--list-strategies", kPlain, "", "list them for tools, and run nothing", set_action<Action::kListStrategies>},
    {"--pic-size", kValue, "1..8", "the classes that poly caches",
     DEMI_APPLY(line.jit.cache_size = static_cast<int>(parse_number(value, 1, jit::kMaxCacheSize)))},
    {"--ic-miss", kValue, "rebind|table", "what mono does on a miss (default table)",
     DEMI_APPLY(line.jit.cache_miss = parse_choice<jit::CacheMiss>(value, {"rebind", "table"}))},
    {"--devirtualize", kValue, "none|final|cha", "which targets are called directly (default cha)",
     DEMI_APPLY(line.jit.devirtualize = parse_choice<jit::Devirtualize>(value, {"none", "final", "cha"}))},
    {"--inline", kValue, "off|on", "inline known targets (default on)",
     DEMI_APPLY(line.jit.inlining = parse_choice<bool>(value, {"off", "on"}))},

    heading("The compiler"),
    {"-Xint", kPlain, "", "never compile", DEMI_APPLY(line.execution = Execution::kInterpreted)},
    {"-Xmixed", kPlain, "", "compile what is hot (default)", DEMI_APPLY(line.execution = Execution::kMixed)},
    {"-Xcomp", kPlain, "", "compile each method at its first call", DEMI_APPLY(line.execution = Execution::kCompiled)},
    {"--jit-threshold", kValue, "N", "calls before the full compile", set_threshold},
    {"--jit-tier", kValue, "quick|full", "use only one tier",
     DEMI_APPLY(line.jit.only_tier = parse_choice<jit::Tier>(value, {"quick", "full"}))},
    {"--jit-sync -Xbatch", kPlain, "", "compile on the calling thread, so that runs repeat",
     DEMI_APPLY(line.jit.synchronous = true)},
    {"--saved-code", kValue, "off|on", "use and keep profiles and code; by default unless a run is watched or repeats",
     DEMI_APPLY(line.wants_saved_code = parse_choice<bool>(value, {"off", "on"}))},
    {"--disable-pass", kValue, "NAME", "leave out an optimization",
     DEMI_APPLY(for (Text pass
                     : split(value, ','))
                    line.jit.disabled_passes.push_back(one_of(pass, jit::optional_pass_names())))},
    {"--code-cache", kValue, "SIZE", "the most machine code; past it methods are interpreted",
     DEMI_APPLY(line.jit.code_cache_bytes = parse_size(value, kMinCodeCache, kCodeRegion.size()))},

    heading("Thresholds of the compiler, the collector and the rest"),
    {"--list-tunables", kPlain, "", "list their flags, such as --inline-depth=N, with defaults and ranges",
     set_action<Action::kListTunables>},

    heading("Looking inside"),
    {"--log", kValue, "TOPICS", "tell what was done and why: jit, dispatch, deopt, gc, class",
     DEMI_APPLY(for (Text topic
                     : split(value, ',')) line.report.topics.push_back(one_of(topic, report::log_topics())))},
    {"-Xloggc:", kPrefix, "FILE", "-Xlog:gc:FILE", DEMI_APPLY(add_log(line, "gc:file=\"" + value + '"'))},
    {"-Xlog", kPrefix, ":TAGS[:OUTPUT]", "log gc, class+load or jit+compilation, in java's form", add_log_option},
    {"-verbose -verbose:class", kPlain, "", "-Xlog:class+load", DEMI_APPLY(add_log(line, "class+load"))},
    {"-verbose:gc -verbosegc", kPlain, "", "-Xlog:gc", DEMI_APPLY(add_log(line, "gc"))},
    {"--report", kValue, "FILE", "write sites, events and code as JSON at exit", DEMI_APPLY(line.report.file = value)},
    {"--report-code", kValue, "WHERE", "put the code at FILE:LINE or CLASS.METHOD in the report",
     DEMI_APPLY(line.report.code.push_back(value))},
    {"--sample", kPrefix, "[=HZ]", "put samples of where the time goes in the report; 499 a second", set_sample_rate},
    {"--journal", kValue, "FILE", "write each compilation's graphs and code as JSON at exit",
     DEMI_APPLY(line.report.journal = value)},
    {"--journal-limit", kValue, "SIZE", "the most that it holds; cold code is dropped first",
     DEMI_APPLY(line.report.journal_bytes = parse_size(value))},
    {"--journal-keep", kValue, "CLASS.METHOD", "never drop that method's",
     DEMI_APPLY(line.report.journal_keeps.push_back(value))},
    {"--inspect", kValue, "tables|calls", "describe the class in the report, and run nothing",
     DEMI_APPLY(line.report.inspect = one_of(value, {"tables", "calls"}))},
    {"--inspect-receivers", kValue, "FILE", "the classes to try as receivers, one on a line",
     DEMI_APPLY(line.report.receivers_file = value)},
    {"--count-sites", kPlain, "", "count calls, receivers, hits and misses exactly",
     DEMI_APPLY(line.count_sites = true)},
    {"--record-receivers", kValue, "FILE", "write the order of classes at the hottest sites, for demi-lab replay",
     DEMI_APPLY(line.report.recording_file = value)},
    {"--print-ir", kValue, "CLASS.METHOD", "show its graph after each pass", DEMI_APPLY(line.report.print_ir = value)},
    {"--perf-map", kPlain, "", "name compiled code for perf", DEMI_APPLY(line.jit.perf_map = true)},
    {"--gc-stress", kValue, "N", "collect at every Nth allocation, and check the heap",
     DEMI_APPLY(line.vm.heap.stress_interval = parse_number(value, 1, UINT32_MAX))},
    {"--deopt-stress", kPrefix, "[=SEED]", "fail guards at random", set_deopt_stress},

    heading("Other"),
    {"--list-modules", kPlain, "", "name the modules that can be seen, and run nothing",
     DEMI_APPLY(line.query = Query::kListModules)},
    {"-d --describe-module", kValue, "MODULE", "describe it, and run nothing",
     DEMI_APPLY(line.query = Query::kDescribeModule; line.described_module = value)},
    {"--validate-modules", kPlain, "", "check the module path, and run nothing",
     DEMI_APPLY(line.query = Query::kValidateModules; line.set_property("jdk.module.validation", "true"))},
    {"--show-module-resolution", kPlain, "", "tell why each module is resolved",
     DEMI_APPLY(line.set_property("jdk.module.showModuleResolution", "true"))},
    {"--dry-run", kPlain, "", "load the main class, and run nothing", DEMI_APPLY(line.is_dry_run = true)},
    {"--print-launch", kPlain, "", "print what the arguments come to, for tools, and run nothing",
     DEMI_APPLY(line.prints_launch = true)},
    {"-XshowSettings", kPrefix, "[:PART]", "show vm, properties, locale, security or system, and go on",
     DEMI_APPLY(line.shown_settings = name + value)},
    {"-Xdiag", kPlain, "", "show the stack trace if the main class does not load",
     DEMI_APPLY(line.diagnoses = true; line.set_property("sun.java.launcher.diag", "true"))},
    {"--disable-@files -disable-@files", kPlain, "", "expand no later @FILE", DEMI_APPLY(line.expands_files = false)},
    {"--print-home", kPlain, "", "print a folder for JAVA_HOME whose java and javac are demi",
     set_action<Action::kPrintHome>},
    {"--make-home", kValue, "FOLDER", "make such a folder there", set_action<Action::kMakeHome>},
    {"--version", kPlain, "", "print the version, and which JDK is used", ask_for_version<VersionForm::kOwn>},
    {"-version", kPlain, "", "print the version in java's form, on standard error",
     ask_for_version<VersionForm::kJava>},
    {"--show-version", kPlain, "", "as --version, and go on", ask_for_version<VersionForm::kOwn>},
    {"-showversion", kPlain, "", "as -version, and go on", ask_for_version<VersionForm::kJava>},
    {"--full-version -fullversion", kPlain, "", "", ask_for_version<VersionForm::kJavaLine>},
    {"-Xinternalversion", kPlain, "", "", ask_for_version<VersionForm::kOwn>},
    {"--help --help-extra", kPlain, "", "print this", set_action<Action::kHelp>},
    {"-h -? -help -X", kPlain, "", "the same, on standard error", set_action<Action::kHelpOnStderr>},

    {"-agentlib:jdwp=", kPrefix, "", "", ask_for_debugger},
    {"-agentlib -agentpath -Xrun", kPrefix, "", "", DEMI_APPLY(throw UsageError(std::string(kNoDebugger)))},
    {"-XX:StartFlightRecording", kPrefix, "", "",
     DEMI_APPLY(throw UsageError(
         "Java Flight Recorder (JFR) is not supported; profile with demi-lab profile, or run this with java"))},
    {"-Xshare:dump", kPlain, "", "", DEMI_APPLY(refuse("HotSpot's class archives are"))},
    {"-Xbootclasspath", kPrefix, "", "", DEMI_APPLY(throw UsageError("since Java 9 there is only -Xbootclasspath/a:"))},
    // Without a display java shows none either.
    {"-splash:", kPrefix, "", "", DEMI_APPLY(if (std::getenv("DISPLAY") != nullptr) refuse("splash screens are"))},
    {"-server -client -Xdebug -Xnoagent", kPlain, "", "", accept},
    {"-zero -dcevm -Xcheck:jni -verbose:jni -verbose:module", kPlain, "", "", ignore},
    {"-Xmn -Xmaxf -Xminf -Xmaxjitcodesize --illegal-access=", kPrefix, "", "", ignore},
};

std::string help_line(const Flag& flag) {
  if (flag.names.empty()) return "\n" + std::string(flag.help) + ":\n";
  std::string usage = "  " + join(split(flag.names, ' '), ", ");
  if (flag.form == kValue) usage += flag.names.starts_with("--") ? '=' : ' ';
  usage += flag.value_name;
  usage +=
      usage.size() < kHelpColumn ? std::string(kHelpColumn - usage.size(), ' ') : "\n" + std::string(kHelpColumn, ' ');
  return usage.append(flag.help) + "\n";
}

std::string strategy_lines() {
  std::string text;
  for (const jit::Strategy* strategy : jit::Strategy::all()) {
    std::string name =
        concat({"      ", strategy->name(), strategy->name() == jit::Options().dispatch ? " (default) " : " "});
    name.resize(std::max(name.size(), kHelpColumn), ' ');
    text += concat({name, strategy->description(), "\n"});
  }
  return text;
}

}  // namespace

std::span<const Flag> plain_flags() { return kFlags; }

std::string strategies_text() {
  std::string text;
  for (const jit::Strategy* strategy : jit::Strategy::all())
    text += concat({strategy->name(), "\t", strategy->description(), "\t", strategy->forms(), "\n"});
  return text;
}

std::string help_text() {
  std::string text =
      "Usage: demi [flags] Class [arguments]\n"
      "       demi [flags] Program.java [arguments]\n"
      "       demi [flags] -jar FILE [arguments]\n"
      "       demi [flags] -m MODULE[/CLASS] [arguments]\n"
      "An argument @FILE before the program stands for the arguments in that file.\n";
  for (const Flag& flag : kFlags) {
    if (!flag.help.empty()) text += help_line(flag);
    if (flag.names == "--dispatch") text += strategy_lines();
  }
  return text;
}

}  // namespace demi
