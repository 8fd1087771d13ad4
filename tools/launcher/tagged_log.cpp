#include "tools/launcher/tagged_log.h"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <ctime>

#include "runtime/base/address_space.h"
#include "runtime/base/clock.h"
#include "runtime/base/concat.h"
#include "runtime/base/locks.h"
#include "runtime/heap/heap.h"
#include "tools/launcher/flag_values.h"
#include "vm/natives/management/verbosity.h"

namespace demi {
namespace {

constexpr std::string_view kFileMark = "file=";

template <typename... Arguments>
std::string formatted(const char* format, Arguments... arguments) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), format, arguments...);
  return text.data();
}

std::string calendar_time(const char* format, tm* (*convert)(const time_t*, tm*)) {
  int64_t now = wall_clock_ns();
  time_t seconds = now / kNanosPerSecond;
  tm parts{};
  std::array<char, 64> text{};
  std::strftime(text.data(), text.size(), format, convert(&seconds, &parts));
  return replace_all(text.data(), "MMM", formatted("%03ld", now % kNanosPerSecond / kNanosPerMilli));
}

std::string host_name() {
  utsname names{};
  uname(&names);
  return names.nodename;
}

double ratio(int64_t amount, int64_t unit) { return static_cast<double>(amount) / static_cast<double>(unit); }

// The event is of the heap's last collection.
std::string describe_collection(const Event& event) {
  HeapUsage heap = java_heap.usage();
  const Collection& last = heap.last;
  return concat({formatted("GC(%lu) Pause ", heap.collections - 1), last.hotspot_kind(), " (", last.hotspot_cause(),
                 ") ",
                 formatted("%zuM->%zuM(%zuM) ", last.used_before / kMiB, last.used_after / kMiB, heap.committed / kMiB),
                 formatted("%.3fms", ratio(event.duration_ns, kNanosPerMilli))});
}

struct Topic {
  EventKind kind;
  // Separated by commas.
  std::string_view tags;
  std::string (*describe)(const Event& event);
};

constexpr Topic kTopics[] = {
    {EventKind::kCollected, "gc", describe_collection},
    {EventKind::kClassLoaded, "class,load",
     [](const Event& event) { return event.classes.front()->java_name() + " source: " + event.reason; }},
    {EventKind::kClassUnloaded, "class,unload",
     [](const Event& event) { return "unloading class " + event.classes.front()->java_name(); }},
    {EventKind::kCompiled, "jit,compilation",
     [](const Event& event) {
       return concat({std::to_string(event.compilation), " ", event.choice, " ", event.method->java_name()});
     }},
};

struct Decoration {
  std::string_view name;
  std::string_view short_name;
  std::string (*text)(const Event& event, const Topic& topic);
};

#define DEMI_TEXT(...) \
  []([[maybe_unused]] const Event& event, [[maybe_unused]] const Topic& topic) -> std::string { return __VA_ARGS__; }

// In the order in which they are written.
constexpr Decoration kDecorations[] = {
    {"time", "t", DEMI_TEXT(calendar_time("%FT%T.MMM%z", localtime_r))},
    {"utctime", "utc", DEMI_TEXT(calendar_time("%FT%T.MMM%z", gmtime_r))},
    {"uptime", "u", DEMI_TEXT(formatted("%.3fs", ratio(event.time_ns, kNanosPerSecond)))},
    {"timemillis", "tm", DEMI_TEXT(formatted("%ldms", wall_clock_ns() / kNanosPerMilli))},
    {"uptimemillis", "um", DEMI_TEXT(formatted("%ldms", event.time_ns / kNanosPerMilli))},
    {"timenanos", "tn", DEMI_TEXT(formatted("%ldns", monotonic_ns()))},
    {"uptimenanos", "un", DEMI_TEXT(formatted("%ldns", event.time_ns))},
    {"hostname", "hn", DEMI_TEXT(host_name())},
    {"pid", "p", DEMI_TEXT(std::to_string(getpid()))},
    {"tid", "ti", DEMI_TEXT(std::to_string(gettid()))},
    {"level", "l", DEMI_TEXT("info")},
    {"tags", "tg", DEMI_TEXT(std::string(topic.tags))},
};

#undef DEMI_TEXT

// "class+load" selects the topic with just those tags, and "class*" any that has them.
bool selects(std::string selector, const Topic& topic) {
  if (selector == "all") return true;
  bool is_open = selector.ends_with('*');
  if (is_open) selector.pop_back();
  std::vector<std::string> wanted = split(selector, '+');
  std::vector<std::string> tags = split(topic.tags, ',');
  return (is_open || wanted.size() == tags.size()) &&
         std::ranges::all_of(wanted, [&](const std::string& tag) { return std::ranges::count(tags, tag) != 0; });
}

void select(CommandLine& line, LogOutput& output, const std::string& selection) {
  std::vector<std::string> sides = split(selection, '=');
  // Every event is of the level "info".
  constexpr size_t kInfo = 2;
  bool is_on =
      sides.size() == 1 || parse_choice(sides[1], {"trace", "debug", "info", "warning", "error", "off"}) <= kInfo;
  bool is_known = false;
  for (const Topic& topic : kTopics) {
    if (!selects(sides[0], topic)) continue;
    is_known = true;
    output.kinds.erase(topic.kind);
    if (is_on) output.kinds.insert(topic.kind);
  }
  if (is_on && !is_known) line.ignored_flags.push_back("-Xlog:" + selection);
}

std::vector<std::string> parse_decorations(const std::string& text) {
  std::vector<std::string> names;
  if (text == "none") return names;
  for (const std::string& word : split(text.empty() ? "uptime,level,tags" : text, ',')) {
    const auto* found = std::ranges::find_if(
        kDecorations, [&](const Decoration& one) { return word == one.name || word == one.short_name; });
    if (found == std::end(kDecorations)) throw UsageError("there is no decoration '" + word + "'");
    names.emplace_back(found->name);
  }
  return names;
}

// At colons outside quotes, into selections, output, decorations and the output's options.
std::array<std::string, 4> split_option(const std::string& option) {
  std::array<std::string, 4> fields;
  size_t field = 0;
  bool is_quoted = false;
  for (char c : option) {
    if (c == '"') {
      is_quoted = !is_quoted;
    } else if (c == ':' && !is_quoted && field + 1 < fields.size()) {
      ++field;
    } else {
      fields[field] += c;
    }
  }
  return fields;
}

FILE* open_output(const std::string& name) {
  if (!name.starts_with(kFileMark)) return name == "stdout" ? stdout : stderr;
  std::string path = replace_all(name.substr(kFileMark.size()), "%p", std::to_string(getpid()));
  path = replace_all(path, "%t", calendar_time("%F_%H-%M-%S", localtime_r));
  // As java does, it keeps the log of the run before.
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) std::rename(path.c_str(), (path + ".0").c_str());
  FILE* file = std::fopen(path.c_str(), "we");
  if (file == nullptr) throw UsageError("-Xlog: cannot write " + path + ": " + std::strerror(errno));
  return file;
}

struct OpenOutput : LogOutput {
  FILE* file;
};
// A program may change what goes to standard output.
Mutex outputs_lock{Rank::kLog};
std::vector<OpenOutput> open_outputs;

void write_event(const Event& event) {
  const Topic& topic = *std::ranges::find(kTopics, event.kind, &Topic::kind);
  std::string message = topic.describe(event);
  std::lock_guard guard(outputs_lock);
  for (const OpenOutput& output : open_outputs) {
    if (!output.kinds.contains(event.kind)) continue;
    std::string start;
    for (const Decoration& decoration : kDecorations) {
      if (std::ranges::count(output.decorations, decoration.name) != 0)
        start += "[" + decoration.text(event, topic) + "]";
    }
    std::fprintf(output.file, "%s%s%s\n", start.c_str(), start.empty() ? "" : " ", message.c_str());
    std::fflush(output.file);
  }
}

void subscribe_once(EventKind kind) {
  static std::atomic<uint32_t> subscribed = 0;
  uint32_t bit = 1U << static_cast<uint32_t>(kind);
  if ((subscribed.fetch_or(bit) & bit) == 0) subscribe(kind, write_event);
}

// The lock is held.
std::set<EventKind>& kinds_on_stdout() {
  auto found = std::ranges::find(open_outputs, stdout, &OpenOutput::file);
  if (found != open_outputs.end()) return found->kinds;
  return open_outputs.emplace_back(OpenOutput{{"stdout", {}, parse_decorations("")}, stdout}).kinds;
}

bool is_verbose(EventKind kind) {
  std::lock_guard guard(outputs_lock);
  return kinds_on_stdout().contains(kind);
}

void set_verbose(EventKind kind, bool on) {
  if (on) subscribe_once(kind);
  std::lock_guard guard(outputs_lock);
  if (on) {
    kinds_on_stdout().insert(kind);
  } else {
    kinds_on_stdout().erase(kind);
  }
}

}  // namespace

void add_log(CommandLine& line, const std::string& option) {
  if (option == "disable") return line.logs.clear();
  if (option == "async") return;
  if (option == "help")
    throw UsageError("the tags are gc, class+load and jit+compilation; the outputs stdout, stderr and file=PATH");
  auto [selections, name, decorations, rotation] = split_option(option);
  if (name.empty()) name = "stdout";
  if (name != "stdout" && name != "stderr" && !name.starts_with(kFileMark)) name.insert(0, kFileMark);
  auto known = std::ranges::find(line.logs, name, &LogOutput::name);
  LogOutput& output = known != line.logs.end() ? *known : line.logs.emplace_back(LogOutput{name});
  output.decorations = parse_decorations(decorations);
  for (const std::string& selection : split(selections.empty() ? "all" : selections, ','))
    select(line, output, selection);
  if (!rotation.empty() && rotation != "filecount=0") line.ignored_flags.push_back("-Xlog:::" + rotation);
}

void start_logs(const std::vector<LogOutput>& outputs) {
  for (const LogOutput& output : outputs) {
    open_outputs.push_back({output, open_output(output.name)});
    std::ranges::for_each(output.kinds, subscribe_once);
  }
  verbosity = {is_verbose, set_verbose};
}

}  // namespace demi
