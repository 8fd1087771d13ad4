#include "tools/launcher/launch.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "runtime/base/concat.h"
#include "runtime/records/names.h"
#include "runtime/records/unicode.h"
#include "runtime/threads/postponed.h"
#include "tools/launcher/jshell_link.h"
#include "tools/launcher/source_file.h"
#include "tools/launcher/source_tree.h"
#include "vm/agents/agent.h"
#include "vm/jni/libraries.h"
#include "vm/library/jdk.h"
#include "vm/linker/finding.h"
#include "vm/linker/lookup.h"
#include "vm/loader/loader.h"
#include "vm/objects/allocation.h"
#include "vm/objects/arrays.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"
#include "vm/reflection/members.h"
#include "vm/upward.h"

namespace demi {
namespace {

void complain(const std::string& what, const std::string& cure) {
  std::fprintf(stderr, "Error: %s\n%s\n", what.c_str(), cure.c_str());
}

std::string cure_for_load_error(Thread& thread, const CommandLine& line, const std::string& message) {
  if (pending_is(thread, jdk::unsupported_class_version_error)) {
    std::string release = std::to_string(library_release.number);
    return concat({"The JDK in use is ", line.vm.jdk_home, ", of Java ", release, ": compile with javac --release ",
                   release, ", or choose another with JAVA_HOME or --jdk."});
  }
  if (pending_is(thread, jdk::class_format_error) || pending_is(thread, jdk::verify_error)) {
    return "The file is damaged or is no class file: compile it again with javac.";
  }
  if (message.find("wrong name") != std::string::npos) {
    return "Give the class's full name, with its package, and -cp the folder in which that package starts.";
  }
  if (line.target.ends_with(".class")) return "Give the class's name, without .class.";
  if (line.target.ends_with(".jar")) return "To run a jar, put -jar before it.";
  if (line.target.ends_with(".java")) return "There is no such source file: check its path.";
  std::string path = line.class_path->empty() ? "." : *line.class_path;
  return "The class path is '" + path + "': check the name, or name the folder or jar that holds the class with -cp.";
}

void report_load_error(Thread& thread, const CommandLine& line) {
  Object* text = jdk::throwable.detail_message.get(thread.pending_exception);
  std::string message = text != nullptr ? to_utf8(text) : "";
  std::string cure = cure_for_load_error(thread, line, message);
  std::string cause = take_exception(thread)->klass->java_name() + ": " + message;
  complain("Could not find or load main class " + line.target + "\nCaused by: " + cause, cure);
}

Class* ask_launcher_helper(Thread& thread, const CommandLine& line) {
  if (jdk::launcher_helper.initialized(thread) == nullptr) return nullptr;
  Object* target = new_platform_string(thread, line.target);
  if (target == nullptr) return nullptr;
  Value mirror = call_java(thread, jdk::launcher_helper.check_and_load_main.get(), true,
                           static_cast<int32_t>(line.action), target);
  return thread.has_exception() ? nullptr : &class_of_mirror(mirror.as_ref);
}

bool needs_launcher_helper(const CommandLine& line) { return line.action != Action::kClass || line.diagnoses; }

// The library's LauncherHelper reads manifests and modules, and ends the process if they are wrong. A plain class needs
// none of that, and starts sooner without it.
Class* load_main_class(Thread& thread, const CommandLine& line) {
  if (line.action == Action::kJar && access(line.target.c_str(), R_OK) != 0) {
    complain("Unable to access jarfile " + line.target,
             std::string(std::strerror(errno)) + ": check the path after -jar.");
    return nullptr;
  }
  if (needs_launcher_helper(line)) return ask_launcher_helper(thread, line);
  Object* target = new_platform_string(thread, line.target);
  if (target == nullptr) return nullptr;
  Class* klass = find_class(thread, application_loader(), slashed(to_modified_utf8(target)));
  if (klass != nullptr && link_class(thread, *klass)) return klass;
  report_load_error(thread, line);
  return nullptr;
}

// Where the library knows other kinds of main method, it chooses, or ends the process. Java 21's preview may even
// prefer one of them.
Method* find_main(Thread& thread, const CommandLine& line, Class& klass) {
  Method* main = lookup_method(klass, "main", concat({"([", jdk::kStringDescriptor, ")V"}));
  bool is_classic = main != nullptr && main->is_public() && main->is_static();
  if (is_classic && !line.enable_preview) return main;
  auto& helper = jdk::launcher_helper;
  if (helper.no_arg_main.exists() || (line.enable_preview && helper.main_type.exists())) {
    if (!needs_launcher_helper(line) && ask_launcher_helper(thread, line) == nullptr) return nullptr;
    Object* statics = helper.get().mirror;
    bool takes_nothing =
        helper.no_arg_main.exists() ? helper.no_arg_main.get(statics) : helper.main_type.get(statics) % 2 != 0;
    if (takes_nothing) main = lookup_method(klass, "main", "()V");
    if (main != nullptr) return main;
  }
  if (is_classic) return main;
  std::string problem = main != nullptr && main->is_public() ? "is not static" : "not found";
  complain("Main method " + problem + " in class " + klass.java_name() + ", please define the main method as:",
           "   public static void main(String[] args)");
  return nullptr;
}

void call_main(Thread& thread, Class& klass, Method& main, Handle arguments) {
  if (main.is_static()) {
    call_java(thread, main, arguments);
    return;
  }
  Handle program = new_handle(thread, instantiate(thread, klass));
  if (program) call_java(thread, *klass.declared_method("<init>", "()V"), program);
  Method* selected = thread.has_exception() ? nullptr : select_override(thread, main, program.get());
  if (selected != nullptr) call_java(thread, *selected, program, arguments);
}

bool start_management_agent(Thread& thread) {
  if (jdk::management_agent.initialized(thread) != nullptr) call_java(thread, jdk::management_agent.start.get());
  return !thread.has_exception();
}

}  // namespace

void start_agents(Thread& thread) {
  for (const std::string& agent : vm_options.agents) {
    AgentResult result = start_agent(thread, AgentOrigin::kFlag, agent);
    if (result == AgentResult::kStarted) continue;
    end_java_thread(thread);
    complain("Could not start the agent " + agent.substr(0, agent.find('=')),
             result == AgentResult::kBadJar
                 ? "Check the path after -javaagent, and that the jar's manifest has Premain-Class."
                 : "The exception above says why.");
    halt_vm(thread, 1);
  }
}

std::optional<int> answer_queries(Thread& thread, const CommandLine& line) {
  if (line.shown_settings.empty() && line.query == Query::kNone) return std::nullopt;
  if (jdk::launcher_helper.initialized(thread) == nullptr) return 1;
  if (Object* flag = line.shown_settings.empty() ? nullptr : new_platform_string(thread, line.shown_settings)) {
    auto as_long = [](size_t bytes) { return static_cast<int64_t>(bytes); };
    call_java(thread, jdk::launcher_helper.show_settings.get(), true, flag, as_long(line.vm.heap.initial_bytes),
              as_long(std::min(line.vm.heap.max_bytes, Heap::largest())), as_long(line.vm.stack_bytes));
  }
  if (thread.has_exception()) return 1;
  if (line.query == Query::kNone) return std::nullopt;
  if (line.query == Query::kListModules) call_java(thread, jdk::launcher_helper.list_modules.get());
  if (line.query == Query::kDescribeModule) {
    Object* name = new_platform_string(thread, line.described_module);
    if (name != nullptr) call_java(thread, jdk::launcher_helper.describe_module.get(), name);
  }
  return thread.has_exception() ? 1 : 0;
}

int run_program(Thread& thread, const CommandLine& line) {
  if (line.starts_management_agent && !start_management_agent(thread)) return 1;
  if (line.debugger && !serve_jshell(thread, *line.debugger)) return 1;
  if (line.action == Action::kSource) {
    return line.is_dry_run ? 0 : (runs_source_trees() ? run_source_tree : run_source_file)(thread, line);
  }
  Class* klass = load_main_class(thread, line);
  postpone_daemons(false);
  Method* main = klass != nullptr ? find_main(thread, line, *klass) : nullptr;
  if (main != nullptr && line.is_dry_run) return 0;
  if (main == nullptr || !initialize_class(thread, *klass)) return 1;
  Handle arguments = new_handle(thread, new_platform_strings(thread, line.program_arguments));
  if (arguments) call_main(thread, *klass, *main, arguments);
  return thread.has_exception() ? 1 : 0;
}

}  // namespace demi
