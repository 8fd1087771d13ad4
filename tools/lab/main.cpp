// demi-lab: its command line, and where a result goes.
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>

#include "tools/lab/commands.h"
#include "tools/lab/explore.h"
#include "tools/lab/explorer/explorer_page.h"
#include "tools/lab/origin.h"
#include "tools/lab/profile.h"
#include "tools/lab/replay.h"
#include "tools/lab/saved_files.h"
#include "tools/lab/sites.h"
#include "tools/lab/views/flame_graph.h"
#include "tools/lab/views/page.h"
#include "tools/lab/views/tables.h"

namespace demi::lab {

// commit.cmake writes its definition.
extern const char* const kCommit;

namespace {

constexpr int kFailed = 1, kMisused = 2, kInterrupted = 130;

struct Request {
  Words arguments;
  ProgramOptions program;
  std::string format;
  std::string output_file;
  std::string page_file;
  SiteOptions sites;
  ProfileOptions profile;
  std::string flame_file;
  std::string collapsed_file;
  ExploreOptions exploration;
  std::string where;
  ExperimentOptions experiment;
  GridOptions grid;
  CompareOptions comparison;
  ReplayOptions replay;
  BenchOptions bench;
  Words result_files;
};

CLI::App& add_command(CLI::App& app, Request& request, const char* name, const char* description) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_option("--format", request.format, "How to write the result")
      ->check(CLI::IsMember({"text", "json", "csv"}));
  command.add_option("-o,--output", request.output_file,
                     "Also save the result: as --format says, else as a page if the name ends in .html, else as JSON");
  command.add_option("--html", request.page_file, "Also save the result as a page");
  return command;
}

CLI::App& with_program(CLI::App& command, Request& request, const char* operands) {
  command.add_option("program", request.program.operands, operands);
  command.add_option("--class-path", request.program.class_path, "Or -cp: folders, jars and .java files");
  command.add_option("--source-path", request.program.source_path,
                     "Folders, jars and zips in which to find source text");
  return command;
}

CLI::App& with_experiment(CLI::App& command, ExperimentOptions& options) {
  command
      .add_option("-n,--processes", options.processes, "Timed processes for each cell; by default, as many as it takes")
      ->check(CLI::Range(1, kMostProcesses));
  command
      .add_option("--budget", options.budget_seconds,
                  "Seconds to sample for at most; by default " +
                      std::to_string(static_cast<int>(kDefaultBudgetSeconds)) +
                      ", or the least that can show a difference")
      ->check(CLI::Range(0.1, 1e6));
  command
      .add_option("--precision", options.precision_percent, "Sample until the results are known to this many percent")
      ->capture_default_str()
      ->check(CLI::Range(1.0, 100.0));
  command.add_option("--seed", options.seed, "For the order of processes and of receivers")->capture_default_str();
  command.add_option("--timeout", options.timeout_seconds, "Seconds after which a process counts as hung")
      ->capture_default_str()
      ->check(CLI::Range(1, 86400));
  return command;
}

CLI::App& with_sweep(CLI::App& command, Request& request) {
  CompareOptions& options = request.comparison;
  command
      .add_option("--vary", options.varied,
                  "FLAG=VALUE,VALUE, or a range: 1..8, 10..50+10, 16m..1gx4; repeat it for every combination")
      ->allow_extra_args(false);
  command.add_flag("--java", options.with_java, "Time the java of demi's JDK too");
  command.add_option("--peer", options.peers, "Time this java, or this JDK's, too; repeat it for several")
      ->allow_extra_args(false);
  command.add_option("--ignore", options.ignored, "A regular expression for output that may differ");
  return with_experiment(command, request.experiment);
}

void define_commands(CLI::App& app, Request& request) {
  constexpr const char* kToRun = "A class or a .java file, unless it follows --";
  CLI::App& profile = with_program(add_command(app, request, "profile", "Run a program: where its time goes, and why"),
                                   request, kToRun);
  profile.add_option("--flame", request.flame_file, "Also save a flame graph, as SVG");
  profile.add_option("--collapsed", request.collapsed_file, "Also save collapsed stacks, for other tools");
  profile.add_option("--top", request.profile.top, "Rows in each table; 0 is all")
      ->check(CLI::Range(0, INT32_MAX).description(""))
      ->capture_default_str();
  profile.add_flag("--library", request.profile.with_library, "Show the JDK's lines, not the lines that call them");
  CLI::App& explore = with_program(
      add_command(app, request, "explore", "Run a program: one page of its source, IR, assembly and samples"), request,
      kToRun);
  explore
      .add_option("--size", request.exploration.most_megabytes,
                  "Megabytes of code and text in the page; hot code comes first")
      ->check(CLI::Range(0.0, 300.0).description(""))
      ->capture_default_str();
  explore.add_option("--keep", request.exploration.kept, "CLASS.METHOD: put all of it in the page, whatever the size")
      ->allow_extra_args(false);
  with_program(add_command(app, request, "vtable", "A class's vtable and interface table"), request,
               "A class, and perhaps its .java file");
  with_program(add_command(app, request, "explain", "How each call in a class is resolved and selected"), request,
               "CLASS or CLASS.METHOD, or a .java file, or both");
  CLI::App& sites =
      with_program(add_command(app, request, "sites", "Run a program: exact counts and decisions at each call site"),
                   request, kToRun);
  sites.add_flag("--library", request.sites.with_library, "Show the JDK's sites too");
  sites.add_option("--top", request.sites.top, "Keep only so many sites, and show each in full; 0 is all")
      ->check(CLI::Range(0, INT32_MAX).description(""));
  sites.add_option("--sort", request.sites.sort, "The order of the sites")
      ->check(CLI::IsMember(site_orders()))
      ->capture_default_str();
  sites.add_option("--match", request.sites.match,
                   "Keep the sites at FILE.java:LINE, or with this in their method, file or callee");
  with_program(add_command(app, request, "asm", "Run a program: its machine code as it is at the end"), request, kToRun)
      .add_option("--at", request.where, "FILE.java:LINE or CLASS.METHOD")
      ->required();

  CLI::App& replay = with_program(
      add_command(app, request, "replay", "Record a program's receivers, and time them under each strategy"), request,
      kToRun);
  with_experiment(replay, request.experiment);
  replay.add_option("--from", request.replay.from, "Replay the recording in a saved result, and run no program");
  replay.add_option("--top", request.replay.most_sites, "How many of the hottest sites to replay")
      ->capture_default_str()
      ->check(CLI::Range(size_t{1}, report::kMostRecordedSites));
  replay.add_option("--strategy", request.replay.strategies, "Values of demi's --dispatch; by default all")
      ->delimiter(',')
      ->allow_extra_args(false);

  CLI::App& dispatch =
      with_experiment(add_command(app, request, "dispatch", "Measure a call under each strategy"), request.experiment);
  GridOptions& grid = request.grid;
  dispatch.add_flag("--quick", grid.quick, "A smaller grid");
  dispatch.add_flag("--no-java", grid.without_java, "Leave out HotSpot");
  dispatch.add_option("--strategy", grid.strategies, "Values of demi's --dispatch; by default all")->delimiter(',');
  dispatch.add_option("--call", grid.calls, "Kinds of call")
      ->delimiter(',')
      ->check(CLI::IsMember({"virtual", "interface"}));
  dispatch.add_option("--inline", grid.inlining, "Values of demi's --inline")
      ->delimiter(',')
      ->check(CLI::IsMember({"off", "on"}));
  dispatch.add_option("--receivers", grid.receivers, "Numbers of receiver classes")
      ->delimiter(',')
      ->check(CLI::Range(1, 16));
  dispatch.add_option("--order", grid.orders, "Orders of receivers")
      ->delimiter(',')
      ->check(CLI::IsMember({"cyclic", "random", "skewed"}));

  with_sweep(
      with_program(add_command(app, request, "compare", "Time a program under several sets of flags"), request, kToRun),
      request);

  CLI::App& bench = with_sweep(
      with_program(add_command(app, request, "bench", "Time a class's methods, or its main, in steady state"), request,
                   kToRun),
      request);
  bench
      .add_option("--method", request.bench.methods,
                  "Methods without parameters, or main; by default the public ones, or else main")
      ->delimiter(',')
      ->allow_extra_args(false);
  bench.add_option("--min-time", request.bench.least_seconds, "Seconds that each process runs at least")
      ->capture_default_str()
      ->check(CLI::Range(0.0, 3600.0));
  bench.add_option("--max-time", request.bench.most_seconds, "Seconds after which a process has never settled")
      ->capture_default_str()
      ->check(CLI::Range(0.0, 3600.0));

  CLI::App& report =
      *app.add_subcommand("report", "Make one page from saved results, and from what demi --report wrote");
  report.add_option("results", request.result_files, "JSON files")->required();
  report.add_option("--source-path", request.program.source_path, "Where to find source text for demi's reports");
  report.add_option("-o,--output,--html", request.page_file, "The page to write")->required();
}

// CLI11 gets what comes before "--", last first, and with java's spellings of the class path made its own.
Words split_arguments(Request& request) {
  Words own = request.arguments;
  auto separator = std::ranges::find(own, "--");
  if (separator != own.end()) request.program.launch.assign(separator + 1, own.end());
  own.erase(separator, own.end());
  std::ranges::replace_if(
      own, [](const std::string& word) { return word == "-cp" || word == "-classpath"; }, "--class-path");
  return {own.rbegin(), own.rend()};
}

Result perform(const std::string& command, const Request& request, const Launch& launch) {
  if (command == "dispatch") {
    if (launch.kind != Launch::Kind::kNothing)
      throw std::runtime_error("dispatch runs a program of its own, so only demi's flags may follow --");
    return {measure_dispatch(request.grid, launch.flags, request.experiment)};
  }
  if (command == "replay") return {replay(request.program, launch, request.replay, request.experiment)};
  Program program(request.program, launch);
  if (command == "vtable") return {show_vtable(program)};
  if (command == "explain") return {explain(program)};
  if (command == "profile") return {take_profile(program, request.profile)};
  if (command == "explore") return {explore(program, request.exploration)};
  if (command == "sites") return {count_sites(program, request.sites)};
  if (command == "asm") return {disassemble(program, request.where)};
  if (command == "bench") return {run_benchmarks(program, request.bench, request.comparison, request.experiment)};
  return {compare(program, request.comparison, request.experiment)};
}

std::string render(const Result& result, const std::string& format, bool with_colour) {
  if (format == "json") return to_json_text(result);
  return format == "csv" ? to_csv(view_of(result).records) : to_text(result, with_colour);
}

// An exploration's page is its own, unless it is to stand among other results.
std::string page_of(const std::vector<NamedResult>& results) {
  bool is_explorer = results.size() == 1 && std::holds_alternative<Exploration>(results[0].result.body);
  return is_explorer ? explorer_page(results[0].result) : to_page(results);
}

void deliver(const Result& result, const Request& request) {
  bool saves = !request.output_file.empty();
  bool with_colour = isatty(STDOUT_FILENO) != 0 && getenv("NO_COLOR") == nullptr;
  if (saves)
    host::write_file(request.output_file, render(result, request.format.empty() ? "json" : request.format, false));
  if (!request.page_file.empty()) host::write_file(request.page_file, page_of({{result.command(), result}}));
  if (const auto* profile = std::get_if<Profile>(&result.body)) {
    if (!request.flame_file.empty()) host::write_file(request.flame_file, zoomable_flame_graph(profile->samples));
    if (!request.collapsed_file.empty()) host::write_file(request.collapsed_file, collapsed_stacks(profile->samples));
  }
  // A reader that has seen enough, such as `head`, ends the lab without a word.
  if (result.complete) std::signal(SIGPIPE, SIG_DFL);
  if (std::cout << render(result, saves ? "text" : request.format, with_colour) << std::flush) return;
  if (result.complete) throw std::runtime_error("cannot write to standard output");
  if (saves || !request.page_file.empty()) return;
  // What interrupted the lab has taken its terminal or its pipe too.
  std::string file = std::string("demi-lab-") + result.command() + "-" + std::to_string(getpid()) + ".json";
  host::write_file(file, to_json_text(result));
  std::cerr << "demi-lab: cannot write to standard output; the result is in " << file << "\n";
}

int status_of(const Result& result) {
  auto status = []<typename Body>(const Body& body) {
    if constexpr (std::is_base_of_v<Experiment, Body>) {
      if (std::ranges::any_of(body.cells, &Measurement::has_failed)) return kFailed;
    }
    return 0;
  };
  return result.complete ? std::visit(status, result.body) : kInterrupted;
}

void make_page(const Request& request) {
  auto [results, logs] = open_files(request.result_files, host::split(request.program.source_path, ':'));
  host::write_file(request.page_file, logs.empty() ? page_of(results) : to_page(results, logs));
}

// A page is all that `explore` is for, so it makes one unless it is asked for something else.
void choose_page_file(const std::string& command, Request& request) {
  if (!request.page_file.empty() || !request.format.empty()) return;
  if (request.output_file.ends_with(".html")) {
    request.page_file = std::exchange(request.output_file, "");
  } else if (command == "explore" && request.output_file.empty()) {
    request.page_file = "explore.html";
  }
}

// So that a long experiment is not lost to a misspelt path.
void require_writable(const std::string& file) {
  std::string folder = file.substr(0, file.rfind('/') + 1) + ".";
  if (!file.empty() && access(file.c_str(), W_OK) != 0 && access(folder.c_str(), W_OK) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file);
  }
}

int run(Request& request) {
  CLI::App app("Shows how Java calls are dispatched, and measures it.", "demi-lab");
  app.footer("What follows -- is for demi: its flags, then the program and its arguments.");
  app.set_version_flag("--version", "demi-lab " DEMI_VERSION);
  define_commands(app, request);
  app.require_subcommand(0, 1);
  try {
    app.parse(split_arguments(request));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kMisused;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kMisused;
  }
  std::string command = app.get_subcommands()[0]->get_name();
  choose_page_file(command, request);
  for (const std::string& file : {request.output_file, request.page_file, request.flame_file, request.collapsed_file})
    require_writable(file);

  if (command == "report") {
    make_page(request);
    return 0;
  }
  host::catch_interrupts();
  Result result{.body = {}, .version = DEMI_VERSION, .arguments = request.arguments, .commit = kCommit};
  Launch launch = launch_of(request.program);
  choose_jdk(launch.flags);
  note_origin(result, launch.flags);
  result.body = perform(command, request, launch).body;
  result.saved_code = saved_code_of(result, launch);
  result.complete = !host::interrupted();
  deliver(result, request);
  if (command == "explore" && !request.page_file.empty())
    std::cerr << "Open " << request.page_file << " in a browser.\n";
  return status_of(result);
}

}  // namespace
}  // namespace demi::lab

int main(int argc, char** argv) try {
  demi::lab::Request request;
  request.arguments.assign(argv + 1, argv + argc);
  return demi::lab::run(request);
} catch (const std::exception& error) {
  bool is_interrupted = demi::host::interrupted();
  std::cerr << "demi-lab: " << (is_interrupted ? "interrupted, with no result to keep: " : "") << error.what() << "\n";
  return is_interrupted ? demi::lab::kInterrupted : demi::lab::kFailed;
}
