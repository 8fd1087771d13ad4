#include "tools/lab/profile/hot_spots.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "tools/lab/views/names.h"

namespace demi::lab {
namespace {

using report::SampledFrame;
using report::SampledStack;
using report::Samples;

// Positions in the stack, the outermost first.
std::vector<size_t> source_frames(const Samples& samples, const SampledStack& stack) {
  std::vector<size_t> positions;
  for (size_t i = 0; i < stack.frames.size(); ++i) {
    const SampledFrame& frame = samples.frames[stack.frames[i]];
    if (!frame.klass.empty() && !is_glue(frame)) positions.push_back(i);
  }
  return positions;
}

// A row for each method, line or instruction, which its frames share.
template <typename Row>
class Rows {
 public:
  // Frames with equal keys share a row.
  template <typename KeyOf>
  Rows(const Samples& samples, KeyOf key_of) {
    std::map<std::invoke_result_t<KeyOf, const SampledFrame&>, size_t> index_of;
    for (const SampledFrame& frame : samples.frames) {
      auto [entry, is_new] = index_of.try_emplace(key_of(frame), rows.size());
      if (is_new) static_cast<report::Place&>(rows.emplace_back()) = frame;
      index_of_frame_.push_back(entry->second);
    }
  }

  Row& of(uint32_t frame) { return rows[index_of_frame_[frame]]; }

  std::vector<Row> rows;

 private:
  std::vector<size_t> index_of_frame_;
};

void add(std::vector<Share>& shares, const std::string& name, uint64_t count) {
  auto share = std::ranges::find(shares, name, &Share::name);
  (share == shares.end() ? shares.emplace_back(Share{name}) : *share).count += count;
}

void rank(std::vector<Share>& shares) { std::ranges::stable_sort(shares, std::greater(), &Share::count); }

// Drops the rows that cost nothing.
template <typename Row, typename Cost>
std::vector<Row> costliest_first(std::vector<Row> rows, Cost cost) {
  std::erase_if(rows, [&](const Row& row) { return cost(row) == decltype(cost(row)){}; });
  std::ranges::stable_sort(rows, std::greater(), cost);
  return rows;
}

// One copy of a call in machine code: the compilation, and the offsets of the inlined calls that lead to it.
struct Copy {
  uint32_t compilation;
  std::vector<int> path;

  auto operator<=>(const Copy&) const = default;  // NOLINT(modernize-use-nullptr)
};

Copy copy_at(const Samples& samples, const SampledStack& stack, size_t position) {
  Copy copy{samples.frames[stack.frames[position]].compilation, {}};
  while (position > 0 && samples.frames[stack.frames[position]].inlined)
    copy.path.insert(copy.path.begin(), samples.frames[stack.frames[--position]].bci);
  return copy;
}

struct CallTally : HotCall {
  struct Time {
    uint64_t all = 0, inlined = 0, called = 0;
  };
  std::map<Copy, Time> copies;
};

void tally_calls(const Samples& samples, const SampledStack& stack, Rows<CallTally>& calls) {
  auto frame_at = [&](size_t position) -> const SampledFrame& { return samples.frames[stack.frames[position]]; };
  std::vector<size_t> positions = source_frames(samples, stack);
  // A recursive call counts once, where it is innermost.
  std::set<const CallTally*> seen, charged;
  auto charge = [&](CallTally& call) { call.self += charged.insert(&call).second ? stack.count : 0; };

  CallTally& running = calls.of(stack.frames[positions.back()]);
  seen.insert(&running);
  charge(running);
  running.total += stack.count;
  if (stack.activity != "vm") {
    running.overhead += stack.count;
    running.copies[copy_at(samples, stack, positions.back())].all += stack.count;
  }
  // Whether all that is beneath the callee was inlined into it.
  bool is_callees_code = true;
  for (size_t i = positions.size() - 1; i > 0; --i) {
    size_t caller = positions[i - 1];
    const SampledFrame& callee = frame_at(positions[i]);
    CallTally& call = calls.of(stack.frames[caller]);
    bool is_inlined = true, is_innermost = i + 1 == positions.size();
    for (size_t position = caller + 1; position <= positions[i]; ++position) is_inlined &= frame_at(position).inlined;
    // A call that is still interpreted is made seldom: it only leads to the work.
    if (is_innermost || (is_callees_code && !is_inlined && frame_at(caller).compilation != 0)) charge(call);
    if (is_innermost && callee.bci <= 0 && !callee.inlined && callee.compilation != 0) call.overhead += stack.count;
    is_callees_code &= is_inlined;
    if (!seen.insert(&call).second) continue;
    call.total += stack.count;
    add(call.targets, callee.klass + "." + callee.method, stack.count);
    CallTally::Time& time = call.copies[copy_at(samples, stack, caller)];
    time.all += stack.count;
    (is_inlined ? time.inlined : time.called) += stack.count;
  }
}

// The events of each compilation.
using Compilations = std::map<uint32_t, std::vector<const report::Decision*>>;

void add_decisions(CallTally& call, const Compilations& compilations) {
  const auto& [copy, time] =
      *std::ranges::max_element(call.copies, {}, [](const auto& entry) { return entry.second.all; });
  call.inlined = time.inlined > time.called;
  call.dispatch = copy.compilation == 0 ? "interpreted" : "direct";
  auto events = compilations.find(copy.compilation);
  if (copy.compilation == 0 || events == compilations.end()) return;
  std::string why_dispatched;
  for (const report::Decision* event : events->second) {
    if (event->bci != call.bci || event->method != call.method || event->klass != call.klass) continue;
    // A cache does not know where it was inlined.
    if (event->kind == "cache") call.classes = event->classes;
    if (!std::ranges::equal(event->callers, copy.path, {}, &report::Caller::bci)) continue;
    if (event->kind == "dispatched") {
      call.dispatch = event->choice;
      call.classes = event->classes;
      why_dispatched = event->reason;
    } else if (event->kind == "inlined") {
      // A callee may be too short for any sample to fall in it.
      call.inlined |= time.called == 0;
    } else if (event->kind == "not-inlined") {
      // It begins with the callee. Of several, the costliest matters.
      if (call.reason.empty() || event->reason.starts_with(call.targets[0].name + ":"))
        call.reason = event->reason.substr(event->reason.rfind(": ") + 2);
    }
  }
  if (call.reason.empty() && call.dispatch != "direct") call.reason = why_dispatched;
  if (call.inlined) call.reason.clear();
}

}  // namespace

bool is_in_program(const Samples& samples, const SampledStack& stack) {
  return stack.activity != "collector" && stack.activity != "compiler" && !source_frames(samples, stack).empty();
}

const SampledFrame* responsible_frame(const Samples& samples, const SampledStack& stack) {
  const SampledFrame* responsible = nullptr;
  for (size_t position : source_frames(samples, stack)) {
    const SampledFrame& frame = samples.frames[stack.frames[position]];
    if (responsible == nullptr || responsible->library || !frame.library) responsible = &frame;
  }
  return responsible;
}

std::vector<Share> activities_of(const Samples& samples) {
  std::vector<Share> activities;
  for (const SampledStack& stack : samples.stacks) add(activities, stack.activity, stack.count);
  rank(activities);
  return activities;
}

std::vector<HotMethod> hot_methods(const Samples& samples) {
  Rows<HotMethod> methods(
      samples, [](const SampledFrame& frame) { return std::tie(frame.klass, frame.method, frame.descriptor); });
  for (const SampledStack& stack : samples.stacks) {
    if (!is_in_program(samples, stack)) continue;
    std::vector<size_t> positions = source_frames(samples, stack);
    // A recursive method counts once.
    std::set<HotMethod*> active;
    for (size_t position : positions) active.insert(&methods.of(stack.frames[position]));
    for (HotMethod* method : active) method->total += stack.count;
    uint32_t innermost = stack.frames[positions.back()];
    methods.of(innermost).self += stack.count;
    add(methods.of(innermost).tiers, stack.activity == "vm" ? "vm" : tier_name(samples.frames[innermost]), stack.count);
  }
  for (HotMethod& method : methods.rows) {
    method.line = method.bci = -1;
    rank(method.tiers);
  }
  return costliest_first(std::move(methods.rows), [](const HotMethod& row) { return std::pair(row.self, row.total); });
}

std::vector<HotLine> hot_lines(const Samples& samples, bool with_library) {
  Rows<HotLine> lines(samples, [](const SampledFrame& frame) {
    // Without a line, the method stands for it.
    return std::pair(frame.line < 0 || frame.file.empty() ? frame.klass + "." + frame.method : source_path_of(frame),
                     frame.line);
  });
  for (const SampledStack& stack : samples.stacks) {
    if (!is_in_program(samples, stack)) continue;
    const SampledFrame* innermost = &samples.frames[stack.frames[source_frames(samples, stack).back()]];
    const SampledFrame* charged = with_library ? innermost : responsible_frame(samples, stack);
    HotLine& line = lines.of(charged - samples.frames.data());
    (charged == innermost ? line.self : line.in_library) += stack.count;
  }
  for (HotLine& line : lines.rows) line.bci = -1;
  return costliest_first(std::move(lines.rows), [](const HotLine& row) { return row.cost(); });
}

std::vector<HotCall> hot_calls(const Samples& samples, const std::vector<report::Decision>& events) {
  Rows<CallTally> tallies(samples, [](const SampledFrame& frame) {
    return std::tie(frame.klass, frame.method, frame.descriptor, frame.bci);
  });
  for (const SampledStack& stack : samples.stacks) {
    if (is_in_program(samples, stack)) tally_calls(samples, stack, tallies);
  }
  Compilations compilations;
  for (const report::Decision& event : events) compilations[event.compilation].push_back(&event);

  std::vector<HotCall> calls;
  for (CallTally& tally : tallies.rows) {
    // An instruction that is no call, or a native method.
    if (tally.targets.empty() || tally.bci < 0) continue;
    rank(tally.targets);
    add_decisions(tally, compilations);
    calls.push_back(tally);
  }
  return costliest_first(std::move(calls), [](const HotCall& row) { return std::pair(row.self, row.total); });
}

}  // namespace demi::lab
