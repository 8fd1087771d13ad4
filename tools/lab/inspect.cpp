// The commands that ask the VM about classes: vtable and explain.
#include <fmt/format.h>

#include <algorithm>

#include "tools/lab/commands.h"

namespace demi::lab {

ClassTables show_vtable(const Program& program) {
  std::string klass = program.find_class(program.subject()).value_or(program.subject());
  return observe(program.flags() + Words{"--inspect=tables", klass}).require_report().tables;
}

Explanation explain(const Program& program) {
  std::string klass = program.subject(), method;
  size_t dot = klass.rfind('.');
  // A class of the JDK is not on the class path; its name is told from a method's by its capital.
  if (dot != std::string::npos && !program.find_class(klass) &&
      (program.find_class(klass.substr(0, dot)) || !std::isupper(klass[dot + 1]))) {
    method = klass.substr(dot + 1);
    klass.resize(dot);
  }
  klass = program.find_class(klass).value_or(klass);

  host::TemporaryFolder folder;
  host::write_file(folder / "receivers", fmt::format("{}", fmt::join(program.classes(), "\n")));
  Words request{"--inspect=calls", "--inspect-receivers=" + folder / "receivers", klass};
  std::vector<report::Call> calls = observe(program.flags() + request).require_report().calls;
  if (!method.empty()) {
    std::erase_if(calls, [&](const report::Call& call) { return call.method != method; });
    if (calls.empty()) throw std::runtime_error(klass + " has no method " + method + " that makes a call");
  }
  std::ranges::stable_sort(calls, {}, &report::Call::line);
  return {calls, program.sources_of(calls)};
}

}  // namespace demi::lab
