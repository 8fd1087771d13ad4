// What a sampler needs to know about threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

namespace demi {

class ThreadObserver {
 public:
  // These three are about the calling thread, which is attached.
  virtual void thread_begins() = 0;
  virtual void thread_is_named(std::string_view name) = 0;
  virtual void thread_ends() = 0;
  // The program may not take such a signal over.
  virtual bool uses_signal(int number) const = 0;

 protected:
  ~ThreadObserver() = default;
};

// Null in most runs. Set before there is any thread.
inline ThreadObserver* thread_observer = nullptr;

// The VM's own long work. It never runs Java code.
enum class Chore : uint8_t { kNone, kCollecting, kCompiling };
inline constinit thread_local std::atomic<Chore> current_chore = Chore::kNone;

class DoingChore {
 public:
  explicit DoingChore(Chore chore) : outer_(current_chore.exchange(chore)) {}
  ~DoingChore() { current_chore = outer_; }
  DoingChore(const DoingChore&) = delete;
  DoingChore& operator=(const DoingChore&) = delete;

 private:
  Chore outer_;
};

}  // namespace demi
