#include "vm/diagnostics/commands.h"

#include <algorithm>
#include <set>

#include "runtime/base/clock.h"
#include "runtime/heap/heap.h"
#include "runtime/records/arena.h"
#include "vm/agents/agent.h"
#include "vm/diagnostics/formatting.h"
#include "vm/diagnostics/heap_dump.h"
#include "vm/diagnostics/histogram.h"
#include "vm/diagnostics/listing.h"
#include "vm/diagnostics/thread_dump.h"
#include "vm/diagnostics/vm_flags.h"
#include "vm/linker/errors.h"
#include "vm/options.h"
#include "vm/upward.h"

namespace demi {

struct CommandArguments {
  // Those that are on.
  std::set<std::string> options;
  std::string operand;
};

namespace {

using Given = const CommandArguments&;

std::string refuse(Thread& thread, std::initializer_list<std::string_view> message) {
  fail(thread, jdk::illegal_argument_exception, message);
  return {};
}

const Command* find_command(std::string_view name) {
  auto found = std::ranges::find(all_commands(), name, &Command::name);
  return found != all_commands().end() ? &*found : nullptr;
}

std::string refuse_command(Thread& thread, std::string_view name) {
  std::string_view cure = name.starts_with("JFR.")     ? "demi has no flight recorder; profile with demi-lab"
                          : name.starts_with("JVMTI.") ? "demi has no JVMTI; load a Java agent with the attach API"
                                                       : "help lists those that demi has";
  return refuse(thread, {"Unknown diagnostic command ", name, ": ", cure});
}

std::string histogram(Thread& thread, Given given) {
  if (!given.options.contains("-all")) java_heap.collect_all(thread);
  return class_histogram(thread);
}

std::string dump_heap(Thread& thread, Given given) {
  if (given.operand.empty()) return refuse(thread, {"The argument 'filename' is mandatory."});
  if (given.options.contains("-overwrite")) std::remove(given.operand.c_str());
  if (!given.options.contains("-all")) java_heap.collect_all(thread);
  return write_heap_dump(thread, given.operand).account;
}

std::string heap_info(Thread& /*thread*/, Given /*given*/) {
  HeapUsage heap = java_heap.usage();
  return formatted(" heap   total %zuK, used %zuK, max %zuK\n Metaspace       used %zuK\n", heap.committed / kKiB,
                   heap.used / kKiB, heap.max / kKiB, Arena::usage().bytes / kKiB);
}

std::string collect(Thread& thread, Given /*given*/) {
  java_heap.collect_all(thread);
  return {};
}

std::string print_threads(Thread& thread, Given given) {
  return describe_all_threads(thread, given.options.contains("-l"));
}

std::string command_line(Thread& /*thread*/, Given /*given*/) {
  return concat({"VM Arguments:\njvm_args: ", given_flags(), "\njava_command: ", given_command(),
                 "\njava_class_path (initial): ", given_property("java.class.path"), "\n"});
}

std::string flags(Thread& /*thread*/, Given given) {
  std::string text;
  for (const VmFlag& flag : vm_flags()) {
    // HotSpot shows what it has chosen for the machine too.
    if (!flag.is_given() && flag.name != "MaxHeapSize" && !given.options.contains("-all")) continue;
    if (const auto* is_on = std::get_if<bool>(&flag.value)) {
      text += concat({*is_on ? "-XX:+" : "-XX:-", flag.name, " "});
    } else {
      const auto* words = std::get_if<std::string>(&flag.value);
      text += concat(
          {"-XX:", flag.name, "=", words != nullptr ? *words : std::to_string(std::get<int64_t>(flag.value)), " "});
    }
  }
  return text + "\n";
}

std::string start_local_management(Thread& thread, Given /*given*/) {
  if (thread.java_thread == nullptr) return refuse(thread, {"the heap is too full to start the agent"});
  if (load_module(thread, jdk::kManagementAgentModule) && jdk::management_agent.initialized(thread) != nullptr)
    call_java(thread, jdk::management_agent.start_local.get());
  return {};
}

std::string properties(Thread& thread, Given /*given*/) { return written_properties(thread, true); }

std::string uptime(Thread& /*thread*/, Given /*given*/) {
  return decimal(static_cast<double>(uptime_ns()) / kNanosPerSecond, 3) + " s\n";
}

std::string version(Thread& /*thread*/, Given /*given*/) {
  return concat({kVmName, " version ", vm_version(), "\nJDK ", std::to_string(library_release.number), "\n"});
}

std::string help(Thread& thread, Given given) {
  if (given.operand.empty()) {
    std::string text = "The following commands are available:\n";
    for (const Command& command : all_commands()) text += concat({command.name, "\n"});
    return text + "\nFor more information about a specific command use 'help <command>'.\n";
  }
  const Command* command = find_command(given.operand);
  if (command == nullptr) return refuse_command(thread, given.operand);
  return concat({command->name, "\n", command->description, "\n\nImpact: ", command->impact,
                 "\n\nSyntax: ", command->name, " ", command->syntax, "\n"});
}

constexpr Command kCommands[] = {
    {"GC.class_histogram", "Counts each class's objects, after a collection unless -all is given.", "High", "[-all]",
     histogram},
    {"GC.heap_dump", "Writes an HPROF file, after a collection unless -all is given.", "High",
     "[-all] [-overwrite] <filename>", dump_heap},
    {"GC.heap_info", "Tells the sizes of the heap and of the classes' records.", "Low", "", heap_info},
    {"GC.run", "Collects the whole heap.", "Medium", "", collect},
    {"ManagementAgent.start_local", "Lets jconsole and its kin connect from this machine.", "Low", "",
     start_local_management},
    {"Thread.print", "Shows the threads, their locks and deadlocks; with -l, their java.util.concurrent locks too.",
     "Medium", "[-l] [-e]", print_threads},
    {"VM.command_line", "Tells how the VM was started.", "Low", "", command_line},
    {"VM.flags", "Tells the VM's settings as HotSpot's flags; with -all, also those that nobody gave.", "Low", "[-all]",
     flags},
    {"VM.system_properties", "Lists the system properties.", "Low", "", properties},
    {"VM.uptime", "Tells how long the VM has run.", "Low", "", uptime},
    {"VM.version", "Tells the versions of the VM and of its class library.", "Low", "", version},
    {"help", "Lists the commands, or explains one.", "Low", "[<command>]", help},
};

// False if the command does not take it.
bool add_argument(const Command& command, std::string word, CommandArguments& arguments) {
  if (!word.starts_with('-')) {
    if (word.starts_with("filename=")) word.erase(0, word.find('=') + 1);
    return std::exchange(arguments.operand, word).empty() && command.syntax.find('<') != std::string_view::npos;
  }
  bool is_off = word.ends_with("=false");
  if (is_off || word.ends_with("=true")) word.erase(word.rfind('='));
  if (!is_off) arguments.options.insert(word);
  return command.syntax.find("[" + word + "]") != std::string_view::npos;
}

}  // namespace

std::span<const Command> all_commands() { return kCommands; }

std::string run_command(Thread& thread, std::span<const std::string> words) {
  const Command* command = find_command(words[0]);
  if (command == nullptr) return refuse_command(thread, words[0]);
  CommandArguments arguments;
  for (const std::string& word : words.subspan(1)) {
    if (!add_argument(*command, word, arguments))
      return refuse(thread, {"Unknown argument '", word, "' in diagnostic command. Syntax: ", command->name, " ",
                             command->syntax});
  }
  return command->run(thread, arguments);
}

std::string run_commands(Thread& thread, std::string_view lines) {
  std::string text;
  std::vector<std::string> words(1);
  char quote = 0;
  for (char each : concat({lines, "\n"})) {
    if (each == '\n') {
      std::erase(words, "");
      if (!words.empty() && !thread.has_exception()) text += run_command(thread, words);
      words.assign(1, "");
      quote = 0;
    } else if (quote != 0 ? each == quote : each == '"' || each == '\'') {
      quote = quote != 0 ? '\0' : each;
    } else if (each == ' ' && quote == 0) {
      words.emplace_back();
    } else {
      words.back() += each;
    }
  }
  return text;
}

std::string written_properties(Thread& thread, bool of_system) {
  if (thread.java_thread == nullptr) return refuse(thread, {"the heap is too full to list the properties"});
  if (jdk::vm_support.initialized(thread) == nullptr) return {};
  Value bytes =
      call_java(thread, (of_system ? jdk::vm_support.write_properties : jdk::vm_support.write_agent_properties).get());
  if (thread.has_exception()) return {};
  return {as_array(bytes.as_ref)->data<char>(), static_cast<size_t>(as_array(bytes.as_ref)->length)};
}

}  // namespace demi
