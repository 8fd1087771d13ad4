// Compiling Java source text, and running demi on it.
#pragma once

#include <string>
#include <string_view>

#include "tools/host/files.h"
#include "tools/host/process.h"
#include "tools/report/schema.h"

namespace demi::test {

using host::Outcome;
using host::Words;
using host::operator+;  // NOLINT(misc-unused-using-decls)

// Of the JDK that the tests run on: DEMI_TEST_JDK says which, and by default it is 17.
int jdk_release();
std::string jdk_home(int release = jdk_release());
// Paths: of a program that was built, of a tool of that JDK, of a file of the checkout.
std::string built(const std::string& name);
std::string jdk_tool(const std::string& name);
std::string source_path(const std::string& name);

// Compiles the text with -g, and returns the folder of its classes. The result is kept between runs.
std::string compile_java(const std::string& source, const std::string& file = "Main.java");

// Runs with a time limit, in a UTF-8 locale, and keeps demi's caches in the build folder.
Outcome run(host::Command command);
Outcome run_demi(const Words& arguments);
// Each compiles the source, and runs its class Main.
Outcome run_main(const std::string& source, const Words& flags = {});
Outcome run_main_on_java(const std::string& source, const Words& flags = {});

struct Observed : Outcome {
  report::Report report;
};
// run_main() with --report.
Observed observe_main(const std::string& source, const Words& flags = {});

// The number of the first line that holds `marker`.
int line_of(std::string_view source, std::string_view marker);

}  // namespace demi::test
