// The beans that do what jcmd does.
#include <algorithm>

#include "runtime/heap/heap.h"
#include "vm/diagnostics/commands.h"
#include "vm/diagnostics/heap_dump.h"
#include "vm/library/builtins.h"
#include "vm/objects/arrays.h"
#include "vm/objects/construct.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"

namespace demi {
namespace {

void dump_heap(Thread& thread, Object* /*bean*/, Object* file, bool only_live) {
  std::string path = to_utf8(file);
  if (only_live) java_heap.collect_all(thread);
  if (HeapDump dump = write_heap_dump(thread, path); !dump.problem.empty())
    throw_new(thread, jdk::io_exception, dump.problem);
}

// As on HotSpot, the bean has no operation that writes a file or opens a port.
std::vector<const Command*> offered_commands() {
  std::vector<const Command*> offered;
  for (const Command& command : all_commands()) {
    if (command.name != "GC.heap_dump" && !command.name.starts_with("ManagementAgent.")) offered.push_back(&command);
  }
  return offered;
}

Array* command_names(Thread& thread) {
  std::vector<const Command*> offered = offered_commands();
  return new_filled_array(thread, jdk::string.get(), offered.size(),
                          [&](int i) { return new_string(thread, offered[i]->name); });
}

Object* new_info(Thread& thread, const Command& command) {
  HandleScope scope(thread);
  auto text = [&](std::string_view words) {
    return scope.keep(thread.has_exception() ? nullptr : new_string(thread, words));
  };
  Object* nothing =
      jdk::list.initialized(thread) != nullptr ? new_array(thread, array_class_of(jdk::object.get()), 0) : nullptr;
  if (nothing == nullptr) return nullptr;
  Handle arguments = scope.keep(call_java(thread, jdk::list.of_array.get(), nothing).as_ref);
  auto& row = jdk::diagnostic_command_info;
  if (row.init.exists())
    return construct(thread, row.init, text(command.name), text(command.description), text(command.impact), true,
                     arguments);
  return construct(thread, row.init_with_permission, text(command.name), text(command.description),
                   text(command.impact), text(jdk::kManagementPermission), text("monitor"), scope.keep(nullptr), true,
                   arguments);
}

// The library asks for those that command_names() gave.
Array* command_infos(Thread& thread) {
  std::vector<const Command*> offered = offered_commands();
  return new_filled_array(thread, jdk::diagnostic_command_info.get(), offered.size(),
                          [&](int i) { return new_info(thread, *offered[i]); });
}

Object* execute(Thread& thread, Object* /*bean*/, Object* command) {
  std::string line = to_utf8(command);
  if (line.find('\n') != std::string::npos)
    return throw_new(thread, jdk::illegal_argument_exception, "an argument of a diagnostic command has several lines");
  std::string text = run_commands(thread, line);
  return thread.has_exception() ? nullptr : new_string(thread, text);
}

constexpr BuiltinMethod kDumpMethods[] = {builtin<dump_heap>("dumpHeap0")};
const BuiltinTable kDumpTable(jdk::hotspot_diagnostic, kDumpMethods);

constexpr BuiltinMethod kCommandMethods[] = {
    builtin<command_names>("getDiagnosticCommands"),
    builtin<command_infos>("getDiagnosticCommandInfo"),
    builtin<execute>("executeDiagnosticCommand"),
    // The commands never change, so there is nothing to tell.
    builtin<do_nothing>("setNotificationEnabled"),
};
const BuiltinTable kCommandTable(jdk::diagnostic_command_impl, kCommandMethods);

}  // namespace
}  // namespace demi
