// A sample points at code and at methods. It is turned into frames that have names before any of those is freed.
#include "tools/report/sampling.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <tuple>
#include <unordered_map>

#include "jit/jit.h"
#include "jit/positions.h"
#include "runtime/base/clock.h"
#include "runtime/base/locks.h"
#include "runtime/records/arena.h"
#include "tools/report/records.h"
#include "tools/report/stack_counts.h"
#include "tools/sampler/sampler.h"
#include "tools/sampler/symbols.h"
#include "vm/interpreter/sampled.h"
#include "vm/interpreter/translation.h"

namespace demi::report {
namespace {

using sampler::Extent;
using sampler::Sample;
using sampler::Spot;
using sampler::Work;

// This holds every stack of about half a minute of javac.
constexpr size_t kMostStackBytes = 8 * kMiB;
// A program may start threads without end, each with a name of its own.
constexpr size_t kMostThreadNames = 1000;
constexpr uint32_t kNoFrame = UINT32_MAX;

// The Java frames that samples have seen.
class FrameTable {
 public:
  struct Entry {
    SampledFrame frame;
    uint32_t inlined_into;
  };

  // The innermost of those that the spot stands for.
  uint32_t index_of(Spot spot) {
    auto [known, is_new] = by_spot_.try_emplace(std::bit_cast<uint64_t>(spot));
    if (is_new) known->second = spot.is_compiled() ? add_compiled(spot) : add_interpreted(spot);
    return known->second;
  }
  const Entry& operator[](uint32_t index) const { return entries_[index]; }
  bool has_seen(uint32_t compilation) const { return compilation < is_seen_.size() && is_seen_[compilation]; }
  bool has_seen(uint32_t compilation, const Method* method, int bci) const {
    return has_seen(compilation) && compiled_.lower_bound({compilation, low_address(method), bci, 0}) !=
                                        compiled_.upper_bound({compilation, low_address(method), bci, kNoFrame});
  }

  // Other methods may come to have their addresses. The number of a compilation is never used again.
  void forget_dying_methods() {
    std::erase_if(by_spot_, [](const auto& each) {
      auto spot = std::bit_cast<Spot>(each.first);
      return !spot.is_compiled() && is_dying(at_address<void>(spot.address));
    });
  }

 private:
  uint32_t add_interpreted(Spot spot) {
    const auto& method = *at_address<const Method>(spot.address);
    const Translation* translation = method.translation;
    bool is_native = translation != nullptr && translation->entries == nullptr;
    return add({is_native ? place_of(method, -1) : place_of(method, static_cast<int>(spot.detail)),
                is_native ? "native" : "interpreter", false, 0, ""},
               kNoFrame);
  }

  uint32_t add_compiled(Spot spot) {
    const CompiledCode& code = *demi::code_at(spot.address);
    return add_compiled(code, jit::origin_at(code, spot.address));
  }

  uint32_t add_compiled(const CompiledCode& code, const jit::Origin& origin) {
    uint32_t caller = origin.caller != nullptr ? add_compiled(code, *origin.caller) : kNoFrame;
    uint32_t compilation = jit::compilation_of(code);
    auto [known, is_new] = compiled_.try_emplace({compilation, origin.method.bits(), origin.bci, caller});
    if (!is_new) return known->second;
    if (compilation >= is_seen_.size()) is_seen_.resize(compilation + 1);
    is_seen_[compilation] = true;
    SampledFrame frame{place_of(*origin.method, origin.bci), std::string(jit::tier_of(code)), caller != kNoFrame,
                       compilation, ""};
    return known->second = add(std::move(frame), caller);
  }

  uint32_t add(SampledFrame frame, uint32_t inlined_into) {
    entries_.push_back({std::move(frame), inlined_into});
    return entries_.size() - 1;
  }

  std::vector<Entry> entries_;
  std::unordered_map<uint64_t, uint32_t> by_spot_;
  // By compilation, method, bci and caller.
  std::map<std::tuple<uint32_t, uint32_t, int, uint32_t>, uint32_t> compiled_;
  // By compilation.
  std::vector<bool> is_seen_;
};

// A StackCounts::Stack's `kind`. Its `detail` is the sample's leaf.
struct Kind {
  uint32_t thread;
  Work work;
  Extent extent;
  uint16_t unused = 0;
};

struct Tally {
  void take_samples() {
    lost += sampler::take_samples([this](const Sample& sample, std::span<const Spot> spots) { add(sample, spots); });
  }

  void add(const Sample& sample, std::span<const Spot> spots) {
    ++taken;
    Kind kind{index_of_thread(sample.thread.data()), sample.work, sample.extent};
    std::u32string indexes(spots.size(), 0);
    std::ranges::transform(spots, indexes.begin(), [this](Spot spot) { return frames.index_of(spot); });
    stacks.add({std::bit_cast<uint64_t>(kind), std::move(indexes), sample.leaf}, sample.count);
    if (sample.work == Work::kJava && !spots.empty() && spots[0].is_compiled())
      instructions[{spots[0].detail, spots[0].address - demi::code_at(spots[0].address)->begin}] += sample.count;
  }

  uint32_t index_of_thread(std::string_view name) {
    auto known = std::ranges::find(threads, name);
    if (known != threads.end()) return known - threads.begin();
    if (threads.size() <= kMostThreadNames) threads.emplace_back(threads.size() < kMostThreadNames ? name : "[others]");
    return threads.size() - 1;
  }

  int64_t interval_ns;
  Mutex lock{Rank::kReport};
  uint64_t taken = 0;
  uint64_t lost = 0;
  std::vector<std::string> threads{};
  FrameTable frames{};
  StackCounts stacks{kMostStackBytes};
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> instructions{};
};
Tally* tally = nullptr;

void take_samples() {
  std::lock_guard guard(tally->lock);
  tally->take_samples();
}

const UnloadHook kHook([] {
  if (tally == nullptr) return;
  std::lock_guard guard(tally->lock);
  tally->take_samples();
  tally->frames.forget_dying_methods();
});

std::map<uintptr_t, std::string> name_leaves(const StackCounts& stacks) {
  std::map<uintptr_t, std::string> functions;
  std::map<uintptr_t, std::string> stubs;
  for (const auto& [stack, count] : stacks.counts()) {
    if (kCodeRegion.contains(stack.detail)) {
      stubs[stack.detail] = jit::describe_code_address(stack.detail);
    } else if (stack.detail != 0) {
      functions[stack.detail];
    }
  }
  sampler::name_functions(functions);
  functions.merge(stubs);
  return functions;
}

// Makes the report's stacks, and of the frames those that they use.
class StackWriter {
 public:
  StackWriter(const Tally& from, Samples& samples)
      : from_(from), samples_(samples), leaves_(name_leaves(from.stacks)) {}

  void write() {
    std::map<std::tuple<uint32_t, std::string, std::vector<uint32_t>>, uint64_t> merged;
    for (const auto& [stack, count] : from_.stacks.counts()) {
      merged[{std::bit_cast<Kind>(stack.kind).thread, activity_of(stack), frames_of(stack)}] += count;
    }
    for (const auto& [key, count] : merged) {
      const auto& [thread, activity, frames] = key;
      samples_.stacks.push_back({from_.threads[thread], activity, frames, count});
    }
    if (from_.lost != 0) samples_.stacks.push_back({"[others]", "vm", {symbol("[unknown]")}, from_.lost});
  }

 private:
  std::string activity_of(const StackCounts::Stack& stack) const {
    Work work = std::bit_cast<Kind>(stack.kind).work;
    if (work == Work::kCollecting || work == Work::kCompiling)
      return work == Work::kCollecting ? "collector" : "compiler";
    std::string tier = stack.frames.empty() ? "vm" : from_.frames[stack.frames[0]].frame.tier;
    return work == Work::kJava || tier == "native" ? tier : "vm";
  }

  std::vector<uint32_t> frames_of(const StackCounts::Stack& stack) {
    auto kind = std::bit_cast<Kind>(stack.kind);
    std::vector<uint32_t> frames;
    if (stack.detail != 0) frames.push_back(symbol(leaves_.at(stack.detail)));
    if (kind.work == Work::kCollecting) frames.push_back(symbol("[collector]"));
    if (kind.work == Work::kCompiling) frames.push_back(symbol("[compiler]"));
    for (uint32_t innermost : stack.frames) {
      for (uint32_t each = innermost; each != kNoFrame; each = from_.frames[each].inlined_into)
        frames.push_back(java_frame(each));
    }
    if (kind.extent == Extent::kTruncated) frames.push_back(symbol("[truncated]"));
    if (kind.extent == Extent::kUnknown || frames.empty()) frames.push_back(symbol("[unknown]"));
    std::ranges::reverse(frames);
    return frames;
  }

  uint32_t java_frame(uint32_t index) {
    auto [known, is_new] = java_frames_.try_emplace(index, samples_.frames.size());
    if (is_new) samples_.frames.push_back(from_.frames[index].frame);
    return known->second;
  }

  uint32_t symbol(const std::string& name) {
    auto [known, is_new] = symbols_.try_emplace(name, samples_.frames.size());
    if (is_new) samples_.frames.emplace_back().symbol = name;
    return known->second;
  }

  const Tally& from_;
  Samples& samples_;
  std::map<uintptr_t, std::string> leaves_;
  std::unordered_map<uint32_t, uint32_t> java_frames_;
  std::map<std::string, uint32_t> symbols_;
};

}  // namespace

std::string start_sampling(int rate) try {
  tally = new Tally{kNanosPerSecond / rate};
  interpreter_is_sampled = true;
  jit::before_code_is_freed = take_samples;
  sampler::start(tally->interval_ns, take_samples);
  return "";
} catch (const std::exception& error) {
  return std::string("--sample cannot start; raise the limits on memory and processes: ") + error.what();
}

Samples finish_sampling() {
  if (tally == nullptr) return {};
  sampler::stop();
  std::lock_guard guard(tally->lock);
  tally->take_samples();
  Samples samples;
  samples.interval_ns = tally->interval_ns;
  samples.taken = tally->taken;
  StackWriter(*tally, samples).write();
  for (const auto& [at, count] : tally->instructions) samples.instructions.push_back({at.first, at.second, count});
  return samples;
}

bool matters_to_samples(const Event& event) {
  using enum EventKind;
  constexpr std::array kAboutCalls{kInlined, kNotInlined, kIntrinsic, kDispatched};
  std::lock_guard guard(tally->lock);
  if (event.kind == kCompiled) return tally->frames.has_seen(event.compilation);
  return std::ranges::count(kAboutCalls, event.kind) == 0 ||
         tally->frames.has_seen(event.compilation, event.method, event.bci);
}

}  // namespace demi::report
