#include "jit/saved/warm_start.h"

#include <algorithm>
#include <ctime>

#include "jit/dispatch/receiver_watch.h"
#include "jit/execution/code_cache.h"
#include "jit/saved/saved_code.h"
#include "jit/saved/saved_profile.h"
#include "jit/saved/store.h"
#include "runtime/base/clock.h"
#include "runtime/base/concat.h"
#include "runtime/base/events.h"
#include "runtime/base/locks.h"
#include "runtime/base/processor.h"
#include "runtime/base/tunables.h"
#include "runtime/threads/safepoint.h"
#include "vm/agents/agent.h"
#include "vm/library/jdk.h"
#include "vm/loader/image.h"
#include "vm/options.h"
#include "vm/profile/profile.h"
#include "vm/profile/site_counts.h"

namespace demi::jit {
namespace {

constexpr int64_t kLongestPause = 3600 * kNanosPerSecond;

Features processor_features() {
  Features all = 0;
  for (Features each = 1; each != 0; each <<= 1) all |= processor_has(each) ? each : 0;
  return all;
}

// All that the compiler's output depends on, besides the build and the premises.
std::string key_of(const Options& options) {
  // A new option must be given its place here.
  const auto& [dispatch, dispatch_at, cache_size, cache_miss, devirtualize, inlining, commands, threshold, only_tier,
               synchronous, uses_saved_code, program, compiler_count, disabled_passes, perf_map, deopt_stress,
               keep_listings, keep_positions, code_cache_bytes] = options;
  Packer key;
  auto add = [&](std::string_view text) { key.put<char>(text); };
  auto add_numbers = [&](auto... each) { key.put<uint64_t>(std::array{static_cast<uint64_t>(each)...}); };
  add("code");
  add(program);
  add(dispatch);
  add_numbers(cache_size, cache_miss, devirtualize, inlining, threshold, only_tier.has_value(),
              only_tier.value_or(Tier::kQuick), dispatch_at.size(), commands.size(), vm_options.verify,
              processor_features());
  // The front end knows the layout of these two without naming them.
  add_numbers(jdk_image.size(), identity_of(jdk::klass.get()), identity_of(jdk::string.get()));
  for (const auto& [file, line, strategy] : dispatch_at) add(concat({file, ":", std::to_string(line), "=", strategy}));
  for (const auto& [kind, holder, name, descriptor, is_on] : commands) {
    add_numbers(kind, is_on);
    add(concat({holder, ".", name, ".", descriptor}));
  }
  std::ranges::for_each(disabled_passes, add);
  return std::move(key.bytes);
}

// An agent that came late may have changed any class.
bool is_on() { return options().uses_saved_code && first_agent == nullptr; }

// Saved code has no positions, and counts and watches no calls.
bool handles_code() {
  return !options().keep_listings && !options().keep_positions && !counting_sites && receiver_watch_at == nullptr;
}

bool is_full(const Item& item) { return item.label.kind == Item::kFullCode; }

bool is_hot(const MethodProfile& profile) { return profile.heat() >= options().threshold; }

// All but the first and the last two functions need the lock. It is held across polls, at which the store is in order.
class WarmStart {
 public:
  std::unique_lock<Mutex> lock(Thread& thread) {
    std::unique_lock guard(lock_, std::defer_lock);
    {
      Blocked blocked(thread);
      guard.lock();
    }
    if (store_ == nullptr) open(thread);
    return guard;
  }

  std::optional<int64_t> look_if_due(Thread& thread) {
    int64_t now = monotonic_ns();
    if (is_trusting_ && now >= next_review_) review_trust(thread);
    // Under --jit-sync nothing depends on the time.
    if (now >= next_look_ || options().synchronous) {
      int64_t shortest = tunables::saved_code_micros * kNanosPerMicro;
      // Looks that come before their time, as under --jit-sync, would let the pause grow until it overflows.
      int64_t longer = std::min(pause_ + pause_ / tunables::saved_code_backoff_divisor, kLongestPause);
      pause_ = look(thread) ? shortest : std::max(shortest, longer);
      next_look_ = monotonic_ns() + pause_;
    }
    bool must_end_trust = is_trusting_ && has_trusted_;
    if (waiting_.empty()) return must_end_trust ? std::optional(next_review_) : std::nullopt;
    return must_end_trust ? std::min(next_look_, next_review_) : next_look_;
  }

  void look_at(Thread& thread, const Request& request) {
    std::optional<EntryName> name = EntryName::of(*request.method, request.loop_bci);
    SavedEntry* entry = name ? store_->find(*name) : nullptr;
    if (entry == nullptr) return;
    identify_classes(thread);
    for (Item& version : entry->versions) version.rounds_to_skip = 0;
    if (advance(thread, *entry)) next_look_ = 0;
  }

  void add(const Request& request, std::string_view bytes, int64_t compile_nanos) {
    std::optional<EntryName> name = EntryName::of(*request.method, request.loop_bci);
    if (name)
      store_->add_code(*name, request.tier == Tier::kFull ? Item::kFullCode : Item::kQuickCode, bytes, compile_nanos,
                       !is_trusting_);
    has_room = store_->has_room();
  }

  // For these two, the world is stopped for good.
  bool is_worth_writing() const { return store_ != nullptr && store_->is_worth_writing(); }
  void write() {
    for (const MethodProfile* profile = MethodProfile::latest(); profile != nullptr; profile = profile->older()) {
      if (!is_hot(*profile) || profile->method().profile != profile) continue;
      std::optional<EntryName> name = EntryName::of(profile->method(), kMethodEntry);
      if (std::string bytes = name ? pack_profile(*profile) : ""; !bytes.empty()) store_->set_profile(*name, bytes);
    }
    store_->write();
  }

  std::atomic<bool> has_room = true;

 private:
  static void identify_classes(Thread& thread) {
    while (identify_next_class()) poll(thread);
  }

  void open(Thread& thread) {
    identify_classes(thread);
    std::string key = key_of(options());
    std::unique_ptr<Store> read;
    {
      Blocked blocked(thread);
      read = std::make_unique<Store>(key);
    }
    store_ = std::move(read);
    trusted_time_ = time_to_trust();
    wait_for_all();
  }

  void wait_for_all() {
    waiting_.clear();
    for (SavedEntry& entry : store_->entries()) waiting_.push_back(&entry);
  }

  // Of the processor's, so that a program that waits keeps its code.
  int64_t time_to_trust() {
    int64_t compiling = 0;
    for (const SavedEntry& entry : store_->entries()) {
      auto latest = std::find_if(entry.versions.rbegin(), entry.versions.rend(), is_full);
      if (latest != entry.versions.rend()) compiling += latest->label.micros * kNanosPerMicro;
    }
    return std::min(std::max(compiling * tunables::trust_factor, tunables::least_trusted_millis * kNanosPerMilli),
                    tunables::most_trusted_millis * kNanosPerMilli);
  }

  void review_trust(Thread& thread) {
    if (int64_t left = trusted_time_ - read_clock_ns(CLOCK_PROCESS_CPUTIME_ID); left > 0) {
      next_review_ = monotonic_ns() + std::max(left, trusted_time_ / tunables::saved_code_backoff_divisor);
      return;
    }
    is_trusting_ = false;
    if (!has_trusted_) return;
    StoppedWorld stopped(thread);
    invalidate_full_code();
    MethodProfile::clear_all();
    for (SavedEntry& entry : store_->entries()) {
      if (entry.next != 0 && is_full(entry.versions[entry.next - 1])) entry.next = 0;
    }
    wait_for_all();
    next_look_ = 0;
  }

  // Says whether anything was used.
  bool look(Thread& thread) {
    identify_classes(thread);
    bool has_used = false;
    std::erase_if(waiting_, [&](SavedEntry* entry) {
      poll(thread);
      has_used |= advance(thread, *entry);
      bool awaits_profile = is_trusting_ && entry->profile && !entry->profile->was_used;
      return !awaits_profile && !awaits_code(*entry, is_trusting_ ? std::nullopt : std::optional(Item::kQuickCode));
    });
    return has_used;
  }

  static bool awaits_code(const SavedEntry& entry, std::optional<Item::Kind> kind) {
    return handles_code() && std::ranges::any_of(std::span(entry.versions).subspan(entry.next),
                                                 [&](const Item& each) { return !kind || each.label.kind == kind; });
  }

  // Installs the latest version that can be. The profile would have the method compiled again, so it waits while saved
  // full code does.
  bool advance(Thread& thread, SavedEntry& entry) {
    bool has_used = false;
    for (size_t index = entry.versions.size(); handles_code() && !has_used && index-- > entry.next;) {
      has_used = try_to_use(thread, entry.versions[index]);
      if (has_used) entry.next = index + 1;
    }
    bool wants_profile =
        entry.profile && !entry.profile->was_used &&
        (!awaits_code(entry, Item::kFullCode) ||
         std::ranges::any_of(entry.versions, [](const Item& each) { return each.was_used && is_full(each); }));
    return (wants_profile && try_to_use(thread, *entry.profile)) || has_used;
  }

  bool try_to_use(Thread& thread, Item& item) {
    bool is_trust = item.label.kind != Item::kQuickCode;
    if ((is_trust && !is_trusting_) || (item.awaited && item.awaited->find() == nullptr)) return false;
    if (item.rounds_to_skip != 0) {
      --item.rounds_to_skip;
      return false;
    }
    item.awaited = missing_class(Unpacker(store_->bytes_of(item)));
    if (item.awaited) return false;
    if (!use(thread, item)) {
      item.rounds_to_skip = std::min(item.failures++, tunables::most_skipped_looks);
      return false;
    }
    has_trusted_ |= is_trust;
    return item.was_used = true;
  }

  bool use(Thread& thread, const Item& item) {
    int64_t start = monotonic_ns();
    const auto& [holder, index, loop_bci] = item.label.name;
    Method& method = class_with_identity(holder)->methods[index];
    const Code* present = find_code(method, loop_bci);
    if (item.label.kind == Item::kQuickCode && present != nullptr && present->serves_as(Tier::kFull)) return false;

    HandleScope scope(thread);
    Answers answers(thread);
    answers.belongings.epoch = code_epoch();
    Unpacker in(store_->bytes_of(item));
    if (!is_on() || !answers.find(in)) return false;
    if (item.label.kind == Item::kProfile) {
      unpack_profile(in, answers);
      // The method's own constants have been resolved by then.
      MethodProfile::of(method).postpone_limits(MethodProfile::first_limit);
      return true;
    }
    std::optional<Emitted> emitted = unpack_code(in, answers);
    if (emitted) emitted->code->compilation = next_compilation_id();
    const Code* code = emitted ? install(std::move(*emitted)) : nullptr;
    if (code != nullptr) announce(*code, "an earlier run has saved it", monotonic_ns() - start);
    return code != nullptr;
  }

  Mutex lock_{Rank::kSavedCode};
  std::unique_ptr<Store> store_;
  // Those that have something which this run may yet use.
  std::vector<SavedEntry*> waiting_;
  int64_t next_look_ = 0;
  int64_t pause_ = 0;
  // Whether saved full code and profiles may still be used, and whether any have been.
  bool is_trusting_ = true;
  bool has_trusted_ = false;
  int64_t trusted_time_ = 0;
  int64_t next_review_ = 0;
};

WarmStart* warm_start = nullptr;

}  // namespace

void prepare_warm_start(const Options& options) {
  if (!options.uses_saved_code) return;
  warm_start = new WarmStart;
  save_at_exit([] { return warm_start->is_worth_writing() ? SavingJob([] { warm_start->write(); }) : SavingJob(); });
}

bool has_saved_work() { return is_on() && CacheEntry::exists(key_of(options())); }

std::optional<int64_t> use_saved_work(Thread& thread) {
  if (!options().uses_saved_code) return std::nullopt;
  std::unique_lock guard = warm_start->lock(thread);
  return warm_start->look_if_due(thread);
}

void use_saved_work(Thread& thread, const Request& request) {
  if (!is_on()) return;
  std::unique_lock guard = warm_start->lock(thread);
  warm_start->look_at(thread, request);
}

bool wants_code_saved() { return is_on() && handles_code() && warm_start->has_room; }

void save_code(Thread& thread, const Request& request, std::string_view bytes, int64_t compile_nanos) {
  std::unique_lock guard = warm_start->lock(thread);
  warm_start->add(request, bytes, compile_nanos);
}

}  // namespace demi::jit
