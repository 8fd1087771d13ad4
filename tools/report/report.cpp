// Gathers the report while the program runs, and writes it as the process ends.
#include "tools/report/report.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "jit/observers.h"
#include "tools/host/files.h"
#include "tools/report/event_list.h"
#include "tools/report/journal.h"
#include "tools/report/places.h"
#include "tools/report/recorder.h"
#include "tools/report/records.h"
#include "tools/report/sampling.h"
#include "tools/report/wanted_graphs.h"
#include "vm/loader/loader.h"
#include "vm/objects/threads.h"
#include "vm/profile/site_counts.h"

namespace demi::report {
namespace {

#define DEMI_EVENT_KIND(kind, name, topic) EventKind::kind,
constexpr EventKind kEventKinds[] = {DEMI_EVENTS(DEMI_EVENT_KIND)};
#undef DEMI_EVENT_KIND

// Then the report has only the events that explain its samples.
bool is_for_samples(const Options& options) {
  return options.sample_rate != 0 && !counting_sites && options.code.empty() && options.journal.empty();
}

struct Recording {
  Options options;
  const jit::Options& jit_options;
  Report report{};
  EventList events{is_for_samples(options)};
};
Recording* recording = nullptr;

void record(const Event& event) {
  // Where the other classes came from tells which samples are the program's.
  if (event.kind == EventKind::kClassLoaded && is_for_samples(recording->options) &&
      event.classes[0]->loader->is_boot())
    return;
  recording->events.add(event);
}

[[noreturn]] void exit_with(const std::exception& error) {
  std::fprintf(stderr, "demi: %s\n", error.what());
  _exit(1);
}

void complete_report(Thread& thread) {
  Report& report = recording->report;
  report.version = DEMI_VERSION;
  report.saved_code = recording->jit_options.uses_saved_code ? "on" : "off";
  report.samples = finish_sampling();
  report.code = code_at(thread, recording->options.code);
  bool keeps_all = !is_for_samples(recording->options);
  report.events = recording->events.take([&](const Event& event) { return keeps_all || matters_to_samples(event); });
  report.sites = counted_sites(report.events);
}

std::string place_of(const jit::SiteStrategy& site) { return site.file + ":" + std::to_string(site.line); }

void finish(Thread& thread, int /*status*/) try {
  // Classes load on demand, so only now is it known that a site does not exist.
  for (const jit::SiteStrategy& site : recording->jit_options.dispatch_at) {
    require_virtual_call_at(place_of(site));
  }
  // Other threads go on, so the journal is taken before the report is written, which is slow.
  const Options& options = recording->options;
  if (!options.file.empty()) complete_report(thread);
  if (!options.journal.empty()) host::write_file(options.journal, to_text(finish_journal()));
  if (!options.file.empty()) host::write_file(options.file, to_text(recording->report));
  if (!options.recording_file.empty()) host::write_file(options.recording_file, recorded_receivers());
  explain_missing_graphs();
} catch (const std::exception& error) {
  exit_with(error);
}

void watch_compiler(const Options& options, jit::Options& jit_options) {
  std::vector<std::string> places;
  for (const jit::SiteStrategy& site : jit_options.dispatch_at) places.push_back(place_of(site));
  auto expect = [&](const char* flag, const std::string& name) { expect_graphs(flag, places.emplace_back(name)); };
  for (const std::string& name : options.journal_keeps) expect("--journal-keep", name);
  if (!options.print_ir.empty()) {
    expect("--print-ir", options.print_ir);
    jit::prints_graphs_of = [](const Method& method) { return names_method(recording->options.print_ir, method); };
  }
  watch_places(places, options.code);
  if (!options.journal.empty()) start_journal(options.journal_bytes, options.journal_keeps);
  jit_options.keep_listings = !options.code.empty() || !options.journal.empty();
  if (!jit_options.keep_listings) return;
  jit::keep_retired_code = [](const jit::CodeListing& listing) {
    add_retired_code_to_places(listing);
    add_retired_code_to_journal(listing);
  };
}

}  // namespace

std::vector<std::string_view> log_topics() {
  std::vector<std::string_view> topics;
  for (EventKind kind : kEventKinds) topics.push_back(event_topic(kind));
  topics.erase(std::unique(topics.begin(), topics.end()), topics.end());
  return topics;
}

std::string start(const Options& options, jit::Options& jit_options) {
  bool has_file = !options.file.empty();
  if (!has_file && !(options.code.empty() && options.inspect.empty()))
    return "--report-code and --inspect need --report=FILE";
  if (!has_file && options.sample_rate != 0) return "--sample needs --report=FILE";
  if (options.journal.empty() && !options.journal_keeps.empty()) return "--journal-keep needs --journal=FILE";
  for (EventKind kind : kEventKinds) {
    if (std::ranges::count(options.topics, event_topic(kind)) > 0) log_events(kind);
    if (has_file) subscribe(kind, record);
  }
  if (!options.recording_file.empty()) start_recording_receivers();
  if (has_file || !jit_options.dispatch_at.empty() || !options.recording_file.empty() || !options.journal.empty() ||
      !options.print_ir.empty()) {
    recording = new Recording{options, jit_options};
    before_halt = finish;
    keep_sites_of_unloaded_classes();
    watch_compiler(options, jit_options);
  }
  jit_options.keep_positions = options.sample_rate != 0;
  return options.sample_rate != 0 ? start_sampling(options.sample_rate) : "";
}

void inspect_and_exit(Thread& thread, const std::string& main_class) try {
  const Options& options = recording->options;
  if (options.inspect == "tables") {
    recording->report.tables = inspect_tables(thread, main_class);
  } else {
    std::string receivers = options.receivers_file.empty() ? "" : host::read_file(options.receivers_file);
    recording->report.calls = inspect_calls(thread, main_class, host::split(receivers, '\n'));
  }
  halt_vm(thread, 0);
} catch (const std::exception& error) {
  exit_with(error);
}

}  // namespace demi::report
