// A site opens a window at each multiple of its stride, and keeps the next calls of the thread that opened it, for a
// processor's predictor sees one thread's order. When it has too many windows it drops every other one, and doubles the
// stride. So its windows are evenly spread over its calls, however long the program runs.
#include "tools/report/recorder.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <numeric>
#include <thread>
#include <unordered_map>

#include "jit/dispatch/receiver_watch.h"
#include "runtime/base/locks.h"
#include "runtime/records/arena.h"
#include "runtime/records/unicode.h"
#include "tools/report/recording.h"
#include "tools/report/records.h"

namespace demi::report {
namespace {

// At least half of them are kept, which is more calls than a branch predictor can learn.
constexpr size_t kMostWindows = 32;
// Each time that windows of this many calls have been opened, the sites that are not among the hottest lose half of
// theirs.
constexpr size_t kCallsBetweenTrims = 32 * kMiB;

Mutex lock{Rank::kSiteCounts};

class Log final : public jit::ReceiverWatch {
 public:
  Log(const Method& caller, int bci, const CallTarget& target) : target_(target) {
    static_cast<Place&>(site_) = place_of(caller, bci);
    site_.callee = target.named->java_name() + "." + to_utf8(target.method->name);
    site_.call = target.binding == Binding::kVtable ? "virtual" : "interface";
  }

  void see(Class& receiver) override;
  uint64_t calls() const { return calls_; }

  // The rest is under the lock.
  void thin() {
    if (windows_.size() < 2) return;
    for (size_t i = 2; i < windows_.size(); i += 2) windows_[i / 2] = std::move(windows_[i]);
    windows_.resize((windows_.size() + 1) / 2);
    stride_ = 2 * stride_;
    writer_ = std::thread::id();
  }

  void forget_dying_classes() {
    std::erase_if(indexes_, [](const auto& entry) { return is_dying(entry.first); });
  }

  RecordedSite site() const {
    std::vector<uint8_t> sequence;
    for (const auto& window : windows_) sequence.insert(sequence.end(), window.begin(), window.end());
    std::array<size_t, kMostRecordedClasses> counts{}, by_count{}, ranks{};
    for (uint8_t index : sequence) ++counts[index];
    std::iota(by_count.begin(), by_count.end(), 0);
    std::ranges::stable_sort(by_count, std::greater<>(), [&](size_t index) { return counts[index]; });

    RecordedSite site = site_;
    site.calls = calls_;
    for (size_t index : by_count) {
      ranks[index] = site.receivers.size();
      if (counts[index] != 0) site.receivers.push_back(classes_[index]);
    }
    for (uint8_t& index : sequence) index = ranks[index];
    site.sequence = spell_sequence(sequence);
    return site;
  }

 private:
  uint8_t index_of(Class& receiver) {
    if (auto known = indexes_.find(&receiver); known != indexes_.end()) return known->second;
    if (classes_.size() + 1 >= kMostRecordedClasses) {
      classes_.resize(kMostRecordedClasses, {"(others)", "(others)"});
      return classes_.size() - 1;
    }
    const Method* selected = search_method(target_, receiver);
    classes_.push_back({receiver.java_name(), selected != nullptr ? selected->holder->java_name() : ""});
    return indexes_[&receiver] = classes_.size() - 1;
  }

  // Of use only while the caller's class is loaded.
  CallTarget target_;
  RecordedSite site_;
  std::atomic<uint64_t> calls_ = 0;
  // A power of two.
  std::atomic<uint64_t> stride_ = kWindowCalls;
  // Of the last window, until that is full.
  std::atomic<std::thread::id> writer_{};
  std::vector<std::vector<uint8_t>> windows_;
  std::vector<RecordedClass> classes_;
  std::unordered_map<const Class*, uint8_t> indexes_;
};

struct Logs {
  std::map<std::pair<const Method*, int>, std::unique_ptr<Log>> loaded;
  // The hottest of those whose classes have gone, and the calls of the others.
  std::vector<std::unique_ptr<Log>> unloaded;
  uint64_t forgotten_calls = 0;
  size_t windows_opened = 0;

  std::vector<Log*> hottest_first() const {
    std::vector<std::pair<uint64_t, Log*>> counted;
    for (const auto& [place, log] : loaded) counted.emplace_back(log->calls(), log.get());
    for (const auto& log : unloaded) counted.emplace_back(log->calls(), log.get());
    std::ranges::stable_sort(counted, [](const auto& one, const auto& other) { return one.first > other.first; });
    std::vector<Log*> all;
    for (auto [calls, log] : counted) all.push_back(log);
    return all;
  }

  void trim() const {
    std::vector<Log*> all = hottest_first();
    for (size_t i = kMostRecordedSites; i < all.size(); ++i) all[i]->thin();
  }

  void forget_dying_classes() {
    for (auto& [place, log] : loaded) {
      log->forget_dying_classes();
      if (is_dying(place.first)) unloaded.push_back(std::move(log));
    }
    std::erase_if(loaded, [](const auto& entry) { return entry.second == nullptr; });
    std::ranges::sort(unloaded, std::greater<>(), &Log::calls);
    for (; unloaded.size() > kMostRecordedSites; unloaded.pop_back()) forgotten_calls += unloaded.back()->calls();
  }
};
Logs* logs = nullptr;

const UnloadHook kHook([] {
  std::lock_guard guard(lock);
  if (logs != nullptr) logs->forget_dying_classes();
});

void Log::see(Class& receiver) {
  bool opens = (calls_++ & (stride_ - 1)) == 0;
  std::thread::id self = std::this_thread::get_id();
  if (!opens && writer_ != self) return;
  std::lock_guard guard(lock);
  if (opens) {
    if (++logs->windows_opened % (kCallsBetweenTrims / kWindowCalls) == 0) logs->trim();
    if (windows_.size() == kMostWindows) thin();
    windows_.emplace_back();
    writer_ = self;
  }
  if (writer_ != self) return;
  windows_.back().push_back(index_of(receiver));
  if (windows_.back().size() == kWindowCalls) writer_ = std::thread::id();
}

jit::ReceiverWatch& log_at(const Method& caller, int bci, const CallTarget& target) {
  auto fresh = std::make_unique<Log>(caller, bci, target);
  std::lock_guard guard(lock);
  return *logs->loaded.try_emplace({&caller, bci}, std::move(fresh)).first->second;
}

}  // namespace

void start_recording_receivers() {
  logs = new Logs;
  jit::receiver_watch_at = log_at;
}

std::string recorded_receivers() {
  std::unique_lock guard(lock);
  Recording recording{logs->forgotten_calls, {}};
  for (const Log* log : logs->hottest_first()) {
    bool is_listed = recording.sites.size() < kMostRecordedSites && log->calls() >= kWindowCalls;
    if (is_listed) recording.sites.push_back(log->site());
    recording.calls += is_listed ? recording.sites.back().calls : log->calls();
  }
  guard.unlock();
  return to_text(recording);
}

}  // namespace demi::report
