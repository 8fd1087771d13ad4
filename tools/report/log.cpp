// The --log view of events: a line each, on standard error.
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "tools/report/records.h"

namespace demi::report {
namespace {

// "dispatched Zoo.feedAll (Zoo.java:21) #3: guarded [Dog, Hen]: the reason"
std::string describe(const Decision& event) {
  std::string line = event.kind;
  if (!event.method.empty()) line += " " + event.klass + "." + event.method;
  if (!event.file.empty() && event.line >= 0) line += fmt::format(" ({}:{})", event.file, event.line);
  if (event.compilation != 0) line += fmt::format(" #{}", event.compilation);
  if (!event.choice.empty()) line += ": " + event.choice;
  if (!event.classes.empty()) line += fmt::format(" [{}]", fmt::join(event.classes, ", "));
  if (!event.reason.empty()) line += ": " + event.reason;
  if (event.duration_ns != 0) line += fmt::format(" in {:.3f} ms", static_cast<double>(event.duration_ns) / 1e6);
  return line;
}

void write_line(const Event& event) {
  static spdlog::logger logger = [] {
    spdlog::logger made("demi", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%v");
    return made;
  }();
  logger.info("[{:.3f}s] [{}] {}", static_cast<double>(event.time_ns) / 1e9, event_topic(event.kind),
              describe(decision_of(event)));
}

}  // namespace

void log_events(EventKind kind) { subscribe(kind, write_line); }

}  // namespace demi::report
