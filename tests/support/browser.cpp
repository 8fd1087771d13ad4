#include "tests/support/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <stdexcept>
#include <vector>

namespace demi::test {

using Json = nlohmann::json;

struct Browser::Message {
  Json json;
};

host::Words chromium_command(const host::TemporaryFolder& profile) {
  host::Words words{"chromium",
                    "--headless",
                    "--disable-gpu",
                    "--disable-quic",
                    "--no-first-run",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync",
                    "--user-data-dir=" + profile.path()};
  if (geteuid() == 0) words.emplace_back("--no-sandbox");
  return words;
}

Browser::Browser(const std::string& file) {
  host::Words words = chromium_command(profile_);
  words.insert(words.end(), {"--window-size=1600,1200", "--remote-debugging-pipe"});
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw std::runtime_error("no socket pair");
  socket_ = ends[0];
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  // It reads commands from the first of these, and answers on the second.
  for (int number : {3, 4}) posix_spawn_file_actions_adddup2(&files, ends[1], number);
  for (int number : {1, 2}) posix_spawn_file_actions_addopen(&files, number, "/dev/null", O_WRONLY, 0);
  int error = posix_spawnp(&process_, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  if (error != 0) throw std::runtime_error("cannot start chromium");

  Json target = call("Target.createTarget", {{{"url", "about:blank"}}}).json["targetId"];
  session_ = call("Target.attachToTarget", {{{"targetId", target}, {"flatten", true}}}).json["sessionId"];
  call("Runtime.enable", {Json::object()});
  call("Emulation.setFocusEmulationEnabled", {{{"enabled", true}}});
  call("Page.navigate", {{{"url", "file://" + file}}});
  settle();
}

// It ends when its pipe is closed.
Browser::~Browser() {
  close(socket_);
  waitpid(process_, nullptr, 0);
}

Browser::Message Browser::receive() {
  while (unread_.find('\0') == std::string::npos) {
    char buffer[4096];
    ssize_t count = read(socket_, buffer, sizeof buffer);
    if (count <= 0) throw std::runtime_error("chromium has ended");
    unread_.append(buffer, count);
  }
  Json message = Json::parse(unread_.c_str());
  unread_.erase(0, unread_.find('\0') + 1);
  return {std::move(message)};
}

Browser::Message Browser::call(const std::string& method, const Message& parameters) {
  Json request{{"id", ++last_id_}, {"method", method}, {"params", parameters.json}};
  if (!session_.empty()) request["sessionId"] = session_;
  std::string text = request.dump() + '\0';
  if (send(socket_, text.data(), text.size(), MSG_NOSIGNAL) < 0) throw std::runtime_error("chromium has ended");
  for (;;) {
    Json message = receive().json;
    if (message.contains("error") || message["method"] == "Runtime.exceptionThrown")
      throw std::runtime_error(method + ": " + message.dump());
    if (message["id"] == last_id_) return {message["result"]};
  }
}

std::string Browser::evaluate(const std::string& expression) {
  Json answer = call("Runtime.evaluate",
                     {{{"expression", "Promise.resolve(" + expression + ").then(String)"}, {"awaitPromise", true}}})
                    .json;
  if (answer.contains("exceptionDetails")) throw std::runtime_error(expression + ": " + answer.dump());
  return answer["result"]["value"];
}

// Scrolling and resizing reach the page with the next frame.
void Browser::settle() {
  while (evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
                  ".then(() => document.querySelector('main')?.ariaBusy)") != "false") {
  }
}

void Browser::press(const std::string& key) {
  for (const char* type : {"keyDown", "keyUp"}) call("Input.dispatchKeyEvent", {{{"type", type}, {"key", key}}});
  settle();
}

void Browser::type(const std::string& text) {
  call("Input.insertText", {{{"text", text}}});
  settle();
}

void Browser::click(const std::string& position) {
  Json at = Json::parse("[" + evaluate(position) + "]");
  for (const char* type : {"mousePressed", "mouseReleased"}) {
    call("Input.dispatchMouseEvent",
         {{{"type", type}, {"x", at.at(0)}, {"y", at.at(1)}, {"button", "left"}, {"clickCount", 1}}});
  }
  settle();
}

}  // namespace demi::test
