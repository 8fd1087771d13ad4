// Where and when a result is made.
#include "tools/lab/origin.h"

#include <cstdlib>
#include <ctime>
#include <set>
#include <thread>

#include "tools/lab/program.h"

namespace demi::lab {
namespace {

std::string processor_name() {
  for (const std::string& line : host::split(host::read_file("/proc/cpuinfo"), '\n')) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

std::string date_now() {
  time_t now = time(nullptr);
  char text[32];
  return {text, strftime(text, sizeof text, "%FT%TZ", gmtime(&now))};
}

}  // namespace

void note_origin(Result& result, const Words& demi_flags) {
  result.date = date_now();
  result.processor = processor_name();
  if (double load = 0; getloadavg(&load, 1) == 1) result.load = load;
  result.cpus = static_cast<int>(std::thread::hardware_concurrency());
  result.jdk = java_version(Words{demi_path()} + demi_flags);
}

std::string saved_code_of(const Result& result, const Launch& launch) {
  const Comparison* comparison = std::get_if<Benchmarks>(&result.body);
  if (comparison == nullptr) comparison = std::get_if<Comparison>(&result.body);
  // Every other command watches its runs, which turns the default off.
  if (comparison == nullptr) return launch.saved_code;
  std::set<std::string> values;
  for (const Variant& cell : comparison->cells) {
    if (cell.vm.empty()) values.insert(cell.saved_code);
  }
  return values.size() == 1 ? *values.begin() : "varied";
}

std::string java_version(const Words& vm) {
  constexpr std::string_view kLabel = " version \"";
  std::string text = host::run({.words = vm + Words{"-version"}, .timeout_seconds = 60}).err;
  size_t label = text.find(kLabel);
  if (label == std::string::npos) return "";
  text.erase(0, label + kLabel.size());
  return text.substr(0, text.find('"'));
}

}  // namespace demi::lab
