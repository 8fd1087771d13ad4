// The files by which tools find the process.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string>
#include <utility>

namespace demi {

// Closes itself. One that is negative makes every system call fail.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  operator int() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// The exit stops the world first, so a thread that makes the file and calls this without blocking leaves nothing
// behind.
inline void remove_at_exit(const std::string& path) {
  auto remove = [](int /*status*/, void* name) {
    unlink(static_cast<std::string*>(name)->c_str());
    delete static_cast<std::string*>(name);
  };
  on_exit(remove, new std::string(path));
}

}  // namespace demi
