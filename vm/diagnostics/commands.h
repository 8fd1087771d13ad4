// The commands of jcmd, which the bean DiagnosticCommand also has.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/threads/thread.h"

namespace demi {

struct CommandArguments;

struct Command {
  std::string_view name;
  std::string_view description;
  std::string_view impact;
  // Each option in brackets, and then the one argument, if it needs one.
  std::string_view syntax;
  std::string (*run)(Thread& thread, const CommandArguments& arguments);
};
std::span<const Command> all_commands();

// These return what is to be shown, or throw.
std::string run_command(Thread& thread, std::span<const std::string> words);
// A command on each line. Spaces part the words, except between quotes.
std::string run_commands(Thread& thread, std::string_view lines);
// Those of the system, or else those that the management agent publishes, in the form of a properties file.
std::string written_properties(Thread& thread, bool of_system);

}  // namespace demi
