// The VM's locks, in their one order: a thread that holds a lock may take only those that come after it. The debug
// build checks that.
//
// The holder of any but the first three never polls, blocks or allocates an object. So a running thread may wait for
// such a lock, and so may the collector, although a thread that is blocked can hold one while the world is stopped.
#pragma once

#include <cstdint>
#include <mutex>

#include "runtime/base/fatal.h"

namespace demi {

// clang-format off
enum class Rank : uint8_t {
  kSavedCode,       // Saved code and profiles. It is taken by a thread that is blocked.
  kCollection,      // Lets one thread collect while the others that ran out wait.
  kStop,            // Held for as long as the world is stopped.
  kLoaderCreation,  // Making the record of a loader.
  kRequests,        // Requests to stop or suspend a thread.
  kTranslation,     // Translating bytecode to steps.
  kFrameMaps,       // Which slots of interpreted frames hold references.
  kSubroutines,     // Where subroutines have returned to.
  kConstraints,     // Loader constraints.
  kBootClasses,     // Making boot and array classes. It is recursive.
  kBootPath,        // The jars of patches and of the appended boot path.
  kImage,           // What has been decompressed from the module image.
  kInlineCaches,    // Inline caches and their stubs.
  kCompileQueue,    // Requests for the compiler.
  kHierarchy,       // Subclass lists, dispatch tables, entries and the code cache.
  kFailures,        // The linkage errors that must be thrown again.
  kInitialization,  // The state of each class.
  kSelectors,       // Interned selectors.
  kLinkers,         // Method handles' linker methods.
  kUnderway,        // Definitions that wait for their supertypes.
  kStrings,         // Interned strings.
  kTraces,          // The longest stack traces, which are shared.
  kBeans,           // The one bean of each pool and collector.
  kPostponed,       // The threads whose start has been put off.
  kThreadCounts,    // How many threads there are.
  kSiteCounts,      // The counts of --count-sites.
  kIdentities,      // The identities of classes.
  kAllClasses,      // The list of loaded classes.
  kLoaderTables,    // Each loader's classes, packages and modules.
  kEvents,          // The sinks of events, which run under it.
  kReport,          // The events that the report has recorded.
  kLog,             // The outputs of -Xlog.
  kNotices,         // The collections that listeners have yet to hear of.
  kLargeObjects,    // The large objects that are young.
  kVirtualThreads,  // The virtual threads that want a monitor, and the lock ids that are free.
  kMonitors,        // The table of monitors.
  kRoots,           // Globals and the sources of roots.
  kImmovables,      // Mirrors and tokens.
  kCollectorWork,   // The blocks and the work that the collector's threads share.
  kCodeMemory,      // The code region.
  kRecordMemory,    // The record region.
  kThreadRecords,   // The records of threads that have ended.
  kThreadList,      // The list of threads.
  kDisplacedPages,  // Pages that stand in for those of a truncated file.
  kSpareAddresses,  // Addresses that are set aside under a ulimit.
  kCount,
};
// clang-format on

// Ends the process if the order is broken.
void note_locking(Rank rank, bool may_repeat);
void note_unlocking(Rank rank);

template <typename Plain>
class RankedLock {
 public:
  explicit constexpr RankedLock(Rank rank) noexcept : rank_(rank) {}

  void lock() {
    if (kDebugBuild) note_locking(rank_, std::is_same_v<Plain, std::recursive_mutex>);
    plain_.lock();
  }

  void unlock() {
    plain_.unlock();
    if (kDebugBuild) note_unlocking(rank_);
  }

 private:
  Plain plain_;
  Rank rank_;
};

using Mutex = RankedLock<std::mutex>;
using RecursiveMutex = RankedLock<std::recursive_mutex>;

}  // namespace demi
