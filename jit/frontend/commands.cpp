#include "jit/frontend/commands.h"

#include <algorithm>

#include "runtime/records/class.h"
#include "vm/bytecode/opcodes.h"

namespace demi::jit {
namespace {

using Kind = CompileCommand::Kind;

bool fits(std::string_view text, std::string_view pattern) {
  bool starts_anyhow = pattern.starts_with('*');
  if (starts_anyhow) pattern.remove_prefix(1);
  if (!pattern.ends_with('*')) return starts_anyhow ? text.ends_with(pattern) : text == pattern;
  pattern.remove_suffix(1);
  return starts_anyhow ? text.find(pattern) != std::string_view::npos : text.starts_with(pattern);
}

bool is_commanded(const Options& options, Kind kind, const Method& method) {
  auto found = std::find_if(options.commands.rbegin(), options.commands.rend(), [&](const CompileCommand& command) {
    return command.kind == kind && fits(method.name, command.name) && fits(method.holder->name, command.holder) &&
           method.descriptor.starts_with(command.descriptor);
  });
  return found != options.commands.rend() && found->is_on;
}

}  // namespace

bool may_compile(const Options& options, const Method& method) {
  bool is_confined = std::ranges::count(options.commands, Kind::kCompileOnly, &CompileCommand::kind) != 0;
  return !is_commanded(options, Kind::kExclude, method) &&
         (!is_confined || is_commanded(options, Kind::kCompileOnly, method));
}

Inlining commanded_inlining(const Options& options, const Method& method) {
  if (is_commanded(options, Kind::kInline, method)) return Inlining::kAlways;
  bool is_forbidden = is_commanded(options, Kind::kDontInline, method) || is_commanded(options, Kind::kExclude, method);
  return is_forbidden ? Inlining::kNever : Inlining::kAsJudged;
}

bool is_blackhole(const Options& options, const Method& method) {
  bool is_empty = !method.bytecode.empty() && static_cast<Opcode>(method.bytecode[0]) == Opcode::kReturn;
  return is_empty && method.is_static() && !method.is_synchronized() && is_commanded(options, Kind::kBlackhole, method);
}

}  // namespace demi::jit
