// Finding out that a class is its own supertype (JVMS 5.3.5), whichever threads are loading the classes of the cycle.
#pragma once

#include <string_view>

#include "vm/loader/loader.h"

namespace demi {

// For as long as it lives, a definition of `name` waits for its loader to find `supertype`.
class Underway {
 public:
  Underway(Thread& thread, Loader& loader, std::string_view name, std::string_view supertype);
  ~Underway();
  Underway(const Underway&) = delete;
  Underway& operator=(const Underway&) = delete;

  // If so, the loader must not be asked: it would recurse for ever, or wait for a thread that waits for this one.
  bool is_circular() const { return is_circular_; }

 private:
  bool closes_cycle() const;

  Thread& thread_;
  Loader& loader_;
  std::string_view name_;
  std::string_view supertype_;
  Underway* older_ = nullptr;
  bool is_circular_ = false;
};

}  // namespace demi
