#include "vm/objects/mapping_faults.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "runtime/base/address_space.h"
#include "runtime/base/locks.h"
#include "runtime/threads/safepoint.h"
#include "vm/library/jdk.h"
#include "vm/objects/exceptions.h"

namespace demi {
namespace {

struct DisplacedPage {
  void* home;
  void* away;
};

// No holder of it touches a mapped file, so the signal handler may wait for it.
Mutex pages_lock{Rank::kDisplacedPages};
// A long copy faults on page after page, and needs only the last few at once.
std::array<DisplacedPage, 16> pages{};
size_t next_page = 0;
thread_local std::atomic<bool> has_faulted = false;

void put_back(DisplacedPage& page) {
  if (page.home != nullptr) mremap(page.away, kPageSize, kPageSize, MREMAP_MAYMOVE | MREMAP_FIXED, page.home);
  page = {};
}

bool displace(void* home) {
  std::lock_guard guard(pages_lock);
  if (std::ranges::find(pages, home, &DisplacedPage::home) != pages.end()) return true;
  DisplacedPage& page = pages[next_page++ % pages.size()];
  put_back(page);
  void* away = mremap(home, kPageSize, kPageSize, MREMAP_MAYMOVE | MREMAP_DONTUNMAP, nullptr);
  if (away == MAP_FAILED) return false;
  page = {home, away};
  return mmap(home, kPageSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == home;
}

}  // namespace

bool defer_mapping_fault(uintptr_t address) {
  Thread* thread = Thread::current();
  if (thread == nullptr || !request_attention(*thread)) return false;
  has_faulted = true;
  return displace(at_address<void>(address & ~(kPageSize - 1)));
}

bool throw_deferred_fault(Thread& thread) {
  if (!has_faulted.exchange(false)) return false;
  {
    std::lock_guard guard(pages_lock);
    std::ranges::for_each(pages, put_back);
  }
  throw_new(thread, jdk::internal_error, "a fault occurred in an access to a mapped file that has been truncated");
  return true;
}

}  // namespace demi
