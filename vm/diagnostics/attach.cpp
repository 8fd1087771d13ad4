// Version 1 of the attach protocol. A connection brings one request: the version, an operation and three arguments,
// each ended by a zero byte. The answer is a status on a line of its own, and then text.
#include "vm/diagnostics/attach.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <optional>

#include "runtime/heap/heap.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/safepoint.h"
#include "vm/agents/agent.h"
#include "vm/diagnostics/commands.h"
#include "vm/diagnostics/histogram.h"
#include "vm/diagnostics/listing.h"
#include "vm/diagnostics/temporary_files.h"
#include "vm/diagnostics/thread_dump.h"
#include "vm/linker/errors.h"
#include "vm/objects/strings.h"
#include "vm/objects/threads.h"
#include "vm/options.h"
#include "vm/upward.h"

namespace demi {
namespace {

constexpr size_t kLongestRequest = 64 * kKiB;
// A tool that stalls for so long is dropped, for the next one waits.
constexpr timeval kPatience{.tv_sec = 30, .tv_usec = 0};
constexpr std::string_view kBadVersion = "101\n";

struct Request {
  std::string version;
  std::string operation;
  std::array<std::string, 3> arguments;
};

bool has_listened = false;

std::string socket_path() { return "/tmp/.java_pid" + std::to_string(getpid()); }

bool is_own(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && status.st_uid == geteuid();
}

bool is_tool_knocking() {
  std::string name = ".attach_pid" + std::to_string(getpid());
  return is_own(name) || is_own("/tmp/" + name);
}

void print_threads(Thread& thread) {
  std::string text = describe_all_threads(thread, vm_options.diagnostics.prints_synchronizers);
  if (vm_options.diagnostics.prints_histogram) {
    java_heap.collect_all(thread);
    text += class_histogram(thread);
  }
  Blocked blocked(thread);
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

std::string load_agent(Thread& thread, const Request& request) {
  if (request.arguments[0] != "instrument") {
    fail(thread, jdk::unsupported_operation_exception,
         {"native agents (JVMTI) are not supported; load a Java agent, or run the program with java"});
  } else if (!vm_options.diagnostics.allows_late_agents.value_or(true)) {
    fail(thread, jdk::unsupported_operation_exception,
         {"Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM."});
  } else if (thread.java_thread == nullptr) {
    fail(thread, jdk::illegal_state_exception, {"the heap is too full to load an agent"});
  }
  if (thread.has_exception()) return {};
  AgentResult result = start_agent(thread, AgentOrigin::kAttached, request.arguments[2]);
  if (Object* failure = take_exception(thread))
    call_java(thread, jdk::thread.dispatch_uncaught_exception.get(), thread.java_thread.get(), failure);
  take_exception(thread);
  return "return code: " + std::to_string(static_cast<int>(result)) + "\n";
}

// The operations of jstack and jmap are commands under other names.
std::string perform(Thread& thread, const Request& request) {
  const auto& [first, second, third] = request.arguments;
  auto run = [&](std::vector<std::string> words) {
    std::erase_if(words, [](const std::string& word) { return word.empty() || word == "-live"; });
    return run_command(thread, words);
  };
  std::string_view operation = request.operation;
  if (operation == "jcmd") return run_commands(thread, first);
  if (operation == "load") return load_agent(thread, request);
  if (operation == "properties" || operation == "agentProperties")
    return written_properties(thread, operation == "properties");
  if (operation == "threaddump") return run({"Thread.print", first.find('l') != std::string::npos ? "-l" : ""});
  if (operation == "inspectheap") return run({"GC.class_histogram", first, second});
  if (operation == "dumpheap") return run({"GC.heap_dump", "filename=" + first, second, third.empty() ? "" : "-gz"});
  if (operation == "datadump") {
    print_threads(thread);
  } else {
    fail(thread, jdk::unsupported_operation_exception, {"demi has no attach operation ", operation});
  }
  return {};
}

std::string answer(Thread& thread, const Request& request) {
  if (request.version != "1") return std::string(kBadVersion);
  HandleScope scope(thread);
  std::string text = perform(thread, request);
  Object* failure = take_exception(thread);
  if (failure == nullptr) return "0\n" + text;
  Object* message = jdk::throwable.detail_message.get(failure);
  return concat({"-1\n", failure->klass->java_name(), message != nullptr ? ": " + to_utf8(message) : "", "\n"});
}

// Nothing if it is another user's, or is cut short.
std::optional<Request> receive(int connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid()) return std::nullopt;
  for (int direction : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(connection, SOL_SOCKET, direction, &kPatience, sizeof kPatience);
  Request request;
  size_t total = 0;
  auto& [first, second, third] = request.arguments;
  for (std::string* part : {&request.version, &request.operation, &first, &second, &third}) {
    for (char each = 0;; *part += each) {
      if (++total > kLongestRequest || TEMP_FAILURE_RETRY(read(connection, &each, 1)) != 1) return std::nullopt;
      if (each == 0) break;
    }
    if (request.version != "1") break;
  }
  return request;
}

void send_all(int connection, std::string_view text) {
  while (!text.empty()) {
    ssize_t count = TEMP_FAILURE_RETRY(send(connection, text.data(), text.size(), MSG_NOSIGNAL));
    if (count <= 0) return;
    text.remove_prefix(count);
  }
}

[[noreturn]] void serve(Thread& thread, int listener) {
  for (;;) {
    std::optional<Blocked> blocked(std::in_place, thread);
    Descriptor connection(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
    // The process may have run out of descriptors.
    if (connection < 0) sleep(1);
    std::optional<Request> request = receive(connection);
    if (!request) continue;
    blocked.reset();
    // In a full heap it does without, for a dump needs none.
    if (thread.java_thread == nullptr) make_java_thread(thread, "Attach Listener", system_thread_group(), true);
    take_exception(thread);
    std::string text = answer(thread, *request);
    blocked.emplace(thread);
    send_all(connection, text);
  }
}

// The socket gets its name only once it is private and listens. Another is made if somebody has cleaned /tmp.
void listen_for_tools() {
  std::string path = socket_path();
  if (has_listened && is_own(path)) return;
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  (path + ".tmp").copy(address.sun_path, sizeof address.sun_path - 1);
  unlink(address.sun_path);
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) return;
  // Tools insist on their own group, which a folder may not have given it.
  bool is_ready = chmod(address.sun_path, S_IRUSR | S_IWUSR) == 0 &&
                  lchown(address.sun_path, geteuid(), getegid()) == 0 && listen(listener, SOMAXCONN) == 0;
  Thread* server = is_ready ? new_thread(0) : nullptr;
  if (server != nullptr && start_thread(*server, [number = int{listener}](Thread& own) { serve(own, number); })) {
    listener.release();
    if (rename(address.sun_path, path.c_str()) == 0 && !std::exchange(has_listened, true)) remove_at_exit(path);
  }
  unlink(address.sun_path);
}

}  // namespace

void open_to_tools(Thread& thread) {
  const DiagnosticOptions& options = vm_options.diagnostics;
  if (options.is_listed) list_process(thread);
  // Where SIGQUIT would end the process, a tool must find no reason to send it.
  if (options.allows_attaching && (options.listens_at_once || !vm_options.takes_shutdown_signals)) {
    listen_for_tools();
  } else if (!has_listened) {
    // A killed process of the same number may have left one, at which tools would knock in vain.
    unlink(socket_path().c_str());
  }
}

void answer_quit_signal(Thread& thread) {
  vm_options.diagnostics.allows_attaching&& is_tool_knocking() ? listen_for_tools() : print_threads(thread);
}

}  // namespace demi
