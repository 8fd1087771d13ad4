#include "vm/objects/requests.h"

#include <map>
#include <utility>

#include "runtime/base/locks.h"
#include "runtime/objects/roots.h"
#include "runtime/threads/futex.h"
#include "runtime/threads/safepoint.h"
#include "vm/objects/mapping_faults.h"

namespace demi {
namespace {

enum class Suspension : uint8_t { kNone, kRequested, kInForce };

struct Requests {
  // A global.
  Ref* error = nullptr;
  Suspension suspension = Suspension::kNone;
  bool is_closed = false;
};

Mutex requests_lock{Rank::kRequests};
std::map<const Thread*, Requests> all_requests;
// Changes whenever a thread is resumed.
Futex resumptions = 0;

Suspension suspension_of(const Thread& thread) {
  std::lock_guard guard(requests_lock);
  auto found = all_requests.find(&thread);
  return found != all_requests.end() ? found->second.suspension : Suspension::kNone;
}

// Returns the error that is to be thrown, or null.
Ref* wait_until_resumed(Thread& thread) {
  for (;;) {
    std::unique_lock guard(requests_lock);
    Requests& requests = all_requests[&thread];
    if (requests.suspension == Suspension::kNone) return std::exchange(requests.error, nullptr);
    requests.suspension = Suspension::kInForce;
    uint32_t seen = resumptions;
    guard.unlock();
    Blocked blocked(thread);
    futex_wait(resumptions, seen);
  }
}

}  // namespace

void request_throw(Thread& target, Object* error) {
  std::lock_guard guard(requests_lock);
  Requests& requests = all_requests[&target];
  if (requests.is_closed || requests.error != nullptr) return;
  requests.error = new_global(error);
  demand_attention(target);
}

void request_suspension(Thread& target) {
  std::lock_guard guard(requests_lock);
  Requests& requests = all_requests[&target];
  if (requests.is_closed || requests.suspension != Suspension::kNone) return;
  requests.suspension = Suspension::kRequested;
  demand_attention(target);
}

void cancel_suspension(const Thread& target) {
  std::lock_guard guard(requests_lock);
  auto found = all_requests.find(&target);
  if (found == all_requests.end()) return;
  found->second.suspension = Suspension::kNone;
  ++resumptions;
  futex_wake(resumptions);
}

bool is_suspended(const Thread& target) { return suspension_of(target) != Suspension::kNone; }
bool is_about_to_suspend(const Thread& target) { return suspension_of(target) == Suspension::kRequested; }

bool heed_requests(Thread& thread) {
  if (!take_attention(thread)) return false;
  bool has_faulted = throw_deferred_fault(thread);
  Ref* error = wait_until_resumed(thread);
  if (error == nullptr) return has_faulted;
  thread.pending_exception = *error;
  release_global(error);
  return true;
}

NoMoreRequests::NoMoreRequests(Thread& thread) : thread_(thread) {
  {
    std::lock_guard guard(requests_lock);
    all_requests[&thread].is_closed = true;
  }
  heed_requests(thread);
}

NoMoreRequests::~NoMoreRequests() {
  std::lock_guard guard(requests_lock);
  all_requests.erase(&thread_);
}

}  // namespace demi
