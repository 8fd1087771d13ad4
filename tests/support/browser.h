// A page in headless Chromium, driven through its debugging pipe as a user drives it.
#pragma once

#include <sys/types.h>

#include <string>

#include "tools/host/files.h"
#include "tools/host/process.h"

namespace demi::test {

// The start of a command that runs it with no window and no traffic of its own.
host::Words chromium_command(const host::TemporaryFolder& profile);

// The page says when it has settled: its `main` is then not `aria-busy`. Each action waits for that. What goes wrong
// throws std::runtime_error, and so does an exception that the page did not catch.
class Browser {
 public:
  explicit Browser(const std::string& file);
  Browser(const Browser&) = delete;
  ~Browser();

  // The value of a JavaScript expression, as a string.
  std::string evaluate(const std::string& expression);
  // The name is that of KeyboardEvent.key.
  void press(const std::string& key);
  void type(const std::string& text);
  // At the position that the expression gives as [x, y].
  void click(const std::string& position);

 private:
  struct Message;
  Message call(const std::string& method, const Message& parameters);
  Message receive();
  void settle();

  host::TemporaryFolder profile_;
  pid_t process_ = 0;
  int socket_ = -1;
  int last_id_ = 0;
  std::string session_;
  std::string unread_;
};

}  // namespace demi::test
