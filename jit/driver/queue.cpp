// The compiler's threads, and the requests that wait for them. No two compile the same entry at once, so code is
// installed in the order in which it was asked for.
#include <algorithm>
#include <condition_variable>
#include <map>
#include <set>

#include "jit/driver/compile.h"
#include "jit/execution/code_cache.h"
#include "jit/jit.h"
#include "jit/saved/warm_start.h"
#include "runtime/base/clock.h"
#include "runtime/base/locks.h"
#include "runtime/base/machine.h"
#include "runtime/base/recycling.h"
#include "runtime/base/tunables.h"
#include "runtime/records/arena.h"
#include "runtime/threads/handles.h"
#include "runtime/threads/lifecycle.h"
#include "runtime/threads/observer.h"
#include "runtime/threads/safepoint.h"
#include "vm/profile/profile.h"

namespace demi::jit {
namespace {

// Deep inlining recurses.
constexpr size_t kStackNeeded = 256 * kKiB;
constexpr const char* kThreadName = "demi compiler";

using Entry = std::pair<const Method*, int>;

uint32_t activity_of(const Method& method) {
  const MethodProfile* profile = method.profile;
  return profile == nullptr ? 0 : profile->invocations + profile->back_edges / tunables::back_edges_per_call;
}

size_t most_threads() {
  static const int most =
      options().compiler_count != 0
          ? options().compiler_count
          : std::clamp(available_processors() / tunables::processors_per_compiler, 1, tunables::most_compilers);
  return most;
}

class Queue {
 public:
  void submit(Thread& thread, const Request& request) {
    Entry entry{request.method, request.loop_bci};
    std::unique_lock guard(lock_);
    if (refused_.contains(entry)) return;
    auto running = running_.find(entry);
    if (running != running_.end() && running->second >= request.tier) return;
    if (options().synchronous && running == running_.end() &&
        reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > thread.stack_floor + kStackNeeded) {
      return run(thread, request, guard);
    }
    auto [waiting, is_new] = waiting_.try_emplace(entry, Waiting{request, activity_of(*request.method)});
    if (!is_new) ++waiting->second.repeats;
    if (waiting->second.request.tier < request.tier) waiting->second.request = request;
    if (idle_ != 0) return has_work_.notify_one();
    // Even the shortest run has a few methods that are called often, and only once ask for code.
    bool is_pressing = threads_ == 0 && (!is_new || options().synchronous);
    bool is_crowded = waiting_.size() >= std::max<size_t>(threads_, 1) * tunables::requests_per_compiler;
    if (!is_pressing && (!is_crowded || (threads_ != 0 && threads_ >= most_threads()))) return;
    add_thread(guard);
  }

  void start() {
    std::unique_lock guard(lock_);
    if (threads_ == 0) add_thread(guard);
  }

  void forget_dying_methods() {
    std::lock_guard guard(lock_);
    std::erase_if(waiting_, [](const auto& each) { return is_dying(each.first.first); });
    std::erase_if(refused_, [](const Entry& entry) { return is_dying(entry.first); });
  }

 private:
  struct Waiting {
    Request request;
    uint32_t activity_then;
    uint64_t repeats = 0;

    // What has run most while it waited comes first, and a quick compile costs far less than a full one. Full code
    // whose guesses keep failing counts no calls, so asking again stands for a threshold of them.
    uint64_t urgency() const {
      uint64_t calls = std::max(activity_of(*request.method), activity_then) - activity_then;
      return (calls + repeats * options().threshold + 1) * (request.tier == Tier::kQuick ? tunables::quick_urgency : 1);
    }
  };

  void add_thread(std::unique_lock<Mutex>& guard) {
    ++threads_;
    guard.unlock();
    Thread* compiler = new_thread(16 * kStackNeeded);
    if (compiler == nullptr || !start_thread(*compiler, [this](Thread& own) { serve(own); })) --threads_;
  }

  [[noreturn]] void serve(Thread& thread) {
    pthread_setname_np(pthread_self(), kThreadName);
    if (thread_observer != nullptr) thread_observer->thread_is_named(kThreadName);
    recycle_small_blocks();
    DoingChore compiling(Chore::kCompiling);
    prepare_for_code();
    for (;;) {
      wait_for_work(thread, use_saved_work(thread));
      std::unique_lock guard(lock_);
      auto urgency = [this](const auto& each) { return running_.contains(each.first) ? 0 : each.second.urgency(); };
      auto next = std::ranges::max_element(waiting_, {}, urgency);
      if (next == waiting_.end() || running_.contains(next->first)) continue;
      Request request = std::move(next->second.request);
      waiting_.erase(next);
      run(thread, request, guard);
    }
  }

  void wait_for_work(Thread& thread, std::optional<int64_t> until) {
    Blocked blocked(thread);
    std::unique_lock guard(lock_);
    ++idle_;
    auto is_ready = [this] {
      return std::ranges::any_of(waiting_, [this](const auto& each) { return !running_.contains(each.first); });
    };
    if (until) {
      has_work_.wait_for(guard, std::chrono::nanoseconds(*until - monotonic_ns()), is_ready);
    } else {
      has_work_.wait(guard, is_ready);
    }
    --idle_;
  }

  void run(Thread& thread, const Request& request, std::unique_lock<Mutex>& guard) {
    DoingChore compiling(Chore::kCompiling);
    Entry entry{request.method, request.loop_bci};
    running_[entry] = request.tier;
    guard.unlock();
    HandleScope scope(thread);
    scope.keep(request.method->holder->mirror);
    if (options().synchronous) {
      prepare_for_code();
      use_saved_work(thread);
    }
    use_saved_work(thread, request);
    const Code* present = find_code(*request.method, request.loop_bci);
    Verdict verdict =
        present != nullptr && present->serves_as(request.tier) ? Verdict::kNotNow : compile(thread, options(), request);
    guard.lock();
    running_.erase(entry);
    if (verdict == Verdict::kNever) refused_.insert(entry);
    if (waiting_.contains(entry)) has_work_.notify_one();
  }

  Mutex lock_{Rank::kCompileQueue};
  std::condition_variable_any has_work_;
  std::map<Entry, Waiting> waiting_;
  std::map<Entry, Tier> running_;
  std::set<Entry> refused_;
  std::atomic<size_t> threads_ = 0;
  size_t idle_ = 0;
};

Queue& queue() {
  static Queue instance;
  return instance;
}

const UnloadHook kHook([] { queue().forget_dying_methods(); });

}  // namespace

void start_saved_work() {
  if (!options().synchronous && has_saved_work()) queue().start();
}

void submit(Thread& thread, const Request& request) { queue().submit(thread, request); }

}  // namespace demi::jit
