#include "tools/launcher/jshell_link.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <optional>

#include "runtime/base/concat.h"
#include "runtime/objects/roots.h"
#include "runtime/records/constant_pool.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/stack_walker.h"
#include "tools/launcher/argument_text.h"
#include "vm/library/jdk.h"
#include "vm/linker/finding.h"
#include "vm/objects/allocation.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/requests.h"

namespace demi {
namespace {

constexpr std::string_view kHandshake = "JDWP-Handshake";
// A packet starts with its length, its id, a byte of flags, and two bytes: a command, or a reply's error.
constexpr size_t kHeaderBytes = 11;
constexpr size_t kIdOffset = 4;
constexpr size_t kCommandOffset = 9;
constexpr char kReplyFlag = '\x80';
constexpr char kNotImplemented = 99;

// The command set is the high byte.
enum class Command : uint16_t {
  kAllThreads = 0x0104,
  kDispose = 0x0106,
  kIdSizes = 0x0107,
  kSuspend = 0x0108,
  kResume = 0x0109,
  kRequestEvents = 0x0f01,
};

std::string big_endian(uint32_t number) {
  number = htonl(number);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

// -1 if it cannot.
int connect_to(const std::string& options) {
  constexpr std::string_view kKey = "address=";
  std::string address;
  for (const std::string& option : split(options, ',')) {
    if (option.starts_with(kKey)) address = option.substr(kKey.size());
  }
  size_t colon = address.rfind(':');
  std::string host = colon != std::string::npos ? address.substr(0, colon) : "localhost";
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), address.substr(colon + 1).c_str(), &wanted, &found) != 0) return -1;
  int link = -1;
  for (const addrinfo* each = found; each != nullptr && link < 0; each = each->ai_next) {
    link = socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (link >= 0 && connect(link, each->ai_addr, each->ai_addrlen) != 0) close(std::exchange(link, -1));
  }
  freeaddrinfo(found);
  return link;
}

class Link {
 public:
  Link(int socket, Thread& runner, Ref* stop) : socket_(socket), runner_(runner), stop_(stop) {}

  void serve(Thread& thread) const {
    if (receive(thread, kHandshake.size()) == kHandshake) {
      transmit(thread, kHandshake);
      while (answer_one(thread)) {
      }
    }
    close(socket_);
  }

 private:
  std::optional<std::string> receive(Thread& thread, size_t count) const {
    Blocked blocked(thread);
    std::string bytes(count, '\0');
    for (size_t done = 0; done < count;) {
      ssize_t more = read(socket_, &bytes[done], count - done);
      if (more == 0 || (more < 0 && errno != EINTR)) return std::nullopt;
      if (more > 0) done += more;
    }
    return bytes;
  }

  void transmit(Thread& thread, std::string_view bytes) const {
    Blocked blocked(thread);
    send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  bool answer_one(Thread& thread) const {
    std::optional<std::string> header = receive(thread, kHeaderBytes);
    if (!header) return false;
    const auto* bytes = reinterpret_cast<const uint8_t*>(header->data());
    size_t length = read_u4(bytes);
    if (length < kHeaderBytes || !receive(thread, length - kHeaderBytes)) return false;
    auto command = static_cast<Command>(read_u2(bytes + kCommandOffset));
    std::string id = header->substr(kIdOffset, sizeof(uint32_t));
    std::optional<std::string> data = perform(thread, command, id);
    transmit(thread, big_endian(kHeaderBytes + data.value_or("").size()) + id +
                         std::string{kReplyFlag, '\0', data ? '\0' : kNotImplemented} + data.value_or(""));
    return command != Command::kDispose;
  }

  // The reply's data, or nothing to decline.
  std::optional<std::string> perform(Thread& thread, Command command, const std::string& id) const {
    std::string size = big_endian(sizeof(uint64_t));
    switch (command) {
      // Of fields, methods, objects, types and frames.
      case Command::kIdSizes: return concat({size, size, size, size, size});
      // The library's debugger asks to hear of classes, for a cache that stays empty here.
      case Command::kRequestEvents: return id;
      // jshell suspends the VM only to search its threads for a snippet to stop. None is left for it to find.
      case Command::kSuspend: stop_snippet(thread); return "";
      case Command::kAllThreads: return big_endian(0);
      case Command::kResume:
      case Command::kDispose: return "";
    }
    return std::nullopt;
  }

  void stop_snippet(Thread& thread) const {
    StoppedWorld stopped(thread);
    for (StackWalker frame(runner_); frame.next();) {
      if (frame.method().holder->name.starts_with(jdk::kSnippetPackage)) return request_throw(runner_, *stop_);
    }
  }

  int socket_;
  Thread& runner_;
  // A global.
  Ref* stop_;
};

}  // namespace

bool serve_jshell(Thread& thread, const std::string& options) {
  Class* stop_class = load_class(thread, application_loader(), jdk::jshell_stop.class_name());
  Object* stop = stop_class != nullptr ? instantiate(thread, *stop_class) : nullptr;
  if (stop == nullptr) return false;
  Ref* global = new_global(stop);
  int socket = connect_to(options);
  Thread* server = socket >= 0 ? new_thread(0) : nullptr;
  if (server != nullptr &&
      start_thread(*server, [link = Link(socket, thread, global)](Thread& own) { link.serve(own); }))
    return true;
  throw_new(thread, jdk::io_exception, "cannot connect to jshell: " + options);
  return false;
}

}  // namespace demi
