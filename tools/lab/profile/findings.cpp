#include "tools/lab/profile/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "tools/lab/profile/hot_spots.h"
#include "tools/lab/views/names.h"

namespace demi::lab {
namespace {

using report::Decision;
using report::SampledFrame;
using report::SampledStack;

// A fault is worth a finding if it took this share of the time,
constexpr double kLeastShare = 0.10;
// and this long: a run that is over sooner has nothing to gain.
constexpr int64_t kLeastNs = 60'000'000;
// A program that allocates at all gives the collector some of its time.
constexpr double kLeastCollectorShare = 0.25;
constexpr double kLeastWarmUpShare = 0.5;
// Tests of classes are cheap unless they are mispredicted, and that time shows in the inlined callees.
constexpr double kLeastMispredictedShare = 0.25;
// Of such a call's time. With less in the tests themselves, the callees are doing real work.
constexpr double kLeastTestingShare = 0.08;
// The compiler's tests deal well with fewer classes, and a call of fewer targets is easy to predict.
constexpr size_t kManyTestedClasses = 5, kManyTargets = 3;
// A healthy method loses its code once or twice as it meets the program's phases.
constexpr size_t kManyDiscards = 5;
// One guess fails at most a few hundred times before its code is replaced.
constexpr size_t kManyFailures = 2000;

struct MethodName {
  std::string klass, method, descriptor;

  auto operator<=>(const MethodName&) const = default;  // NOLINT(modernize-use-nullptr)
};
MethodName name_of(const auto& place) { return {place.klass, place.method, place.descriptor}; }

struct Tiers {
  uint64_t all = 0, interpreter = 0, quick = 0, vm = 0;

  uint64_t low() const { return interpreter + quick; }
};

// The times that one method's code was left or thrown away.
struct Discards {
  size_t count = 0;
  std::set<uint32_t> compilations, by_surprise;
  std::map<std::tuple<MethodName, int, std::string>, std::pair<size_t, const Decision*>> by_cause;

  void add(const Decision& event) {
    count += event.times;
    compilations.insert(event.compilation);
    if (event.choice != "unreached" && event.choice != "unresolved") by_surprise.insert(event.compilation);
    auto& [times, latest] = by_cause[{name_of(event), event.line, event.choice}];
    times += event.times;
    latest = &event;
  }
  const Decision& commonest() const {
    return *std::ranges::max_element(by_cause, {}, [](const auto& entry) { return entry.second.first; })->second.second;
  }
};

class Examination {
 public:
  Examination(const Profile& profile, const std::vector<Decision>& events) : profile_(profile), events_(events) {
    for (const SampledStack& stack : profile.samples.stacks) {
      if (!is_in_program(profile.samples, stack)) continue;
      const SampledFrame& frame = running_frame(stack);
      Tiers& time = tiers_[name_of(frame)];
      time.all += stack.count;
      if (stack.activity == "vm") time.vm += stack.count;
      if (frame.tier == "interpreter") time.interpreter += stack.count;
      if (frame.tier == "quick") time.quick += stack.count;
    }
  }

  std::vector<Finding> findings() && {
    find_megamorphic_call();
    find_deoptimizations();
    find_low_tier();
    find_warm_up();
    find_exceptions();
    find_collections();
    std::vector<Finding> findings;
    for (auto& [cost, finding] : found_) findings.push_back(std::move(finding));
    return findings;
  }

 private:
  bool matters(uint64_t count, uint64_t whole, double least_share = kLeastShare) const {
    return fraction(count, whole) >= least_share &&
           static_cast<int64_t>(count) * profile_.samples.interval_ns >= kLeastNs;
  }
  std::string percent(uint64_t count) const {
    return fmt::format("{:.0f}%", 100 * fraction(count, profile_.in_program));
  }
  uint64_t time_in(const char* activity) const {
    auto share = std::ranges::find(profile_.activities, activity, &Share::name);
    return share == profile_.activities.end() ? 0 : share->count;
  }
  // The innermost Java frame that is not inlined, of a stack in the program.
  const SampledFrame& running_frame(const SampledStack& stack) const {
    const SampledFrame* running = nullptr;
    for (uint32_t index : stack.frames) {
      const SampledFrame& frame = profile_.samples.frames[index];
      if (!frame.klass.empty() && (running == nullptr || !frame.inlined)) running = &frame;
    }
    return *running;
  }
  void add(uint64_t cost, Finding finding) { found_.emplace(cost, std::move(finding)); }

  // The samples of the stacks that `is_chosen`, and the line that has most of them.
  struct Blame {
    uint64_t count = 0;
    report::Place place;
  };
  template <typename Predicate>
  Blame blame(Predicate is_chosen) const {
    Blame blame;
    uint64_t most = 0;
    std::map<std::pair<std::string, int>, uint64_t> lines;
    for (const SampledStack& stack : profile_.samples.stacks) {
      if (!is_chosen(stack)) continue;
      blame.count += stack.count;
      const SampledFrame* frame = responsible_frame(profile_.samples, stack);
      if (frame == nullptr) continue;
      if (uint64_t count = lines[{frame->klass, frame->line}] += stack.count; count > most) {
        most = count;
        blame.place = *frame;
      }
    }
    return blame;
  }

  // What a call's many classes cost, or zero if it has few or they cost little.
  uint64_t cost_of_choosing(const HotCall& call) const {
    if (call.dispatch == "interpreted" || call.dispatch == "direct") return 0;
    if (!call.inlined)
      return call.targets.size() >= kManyTargets && matters(call.overhead, profile_.in_program) ? call.overhead : 0;
    bool is_mispredicted = matters(call.self, profile_.in_program, kLeastMispredictedShare) &&
                           fraction(call.overhead, call.self) >= kLeastTestingShare;
    return call.classes.size() >= kManyTestedClasses && is_mispredicted ? call.self : 0;
  }

  void find_megamorphic_call() {
    auto worst =
        std::ranges::max_element(profile_.calls, {}, [&](const HotCall& call) { return cost_of_choosing(call); });
    uint64_t cost = worst == profile_.calls.end() ? 0 : cost_of_choosing(*worst);
    if (cost == 0) return;
    add(cost, {*worst, "megamorphic",
               fmt::format("A megamorphic call: choosing among {} or more classes{} takes {} of the program's time.",
                           std::max(worst->targets.size(), worst->classes.size()),
                           worst->inlined ? ", with their short methods," : "", percent(cost)),
               "Group the receivers by class, or give the commonest its own call. Count them with sites --match " +
                   where(*worst)});
  }

  void find_deoptimizations() {
    std::map<MethodName, Discards> methods;
    for (const Decision& event : events_) {
      if (!(event.kind == "deoptimized" && event.choice != "hot-loop") && event.kind != "invalidated") continue;
      methods[event.callers.empty() ? name_of(event) : name_of(event.callers[0])].add(event);
    }
    // One cause often shows in each method that inlines it, so only the worst is told.
    const decltype(methods)::value_type* worst = nullptr;
    uint64_t cost = 0;
    for (const auto& entry : methods) {
      const auto& [name, discards] = entry;
      const Tiers& time = tiers_[name];
      // Code is also left where the program first goes on to something new, which mostly costs nothing.
      bool is_often = discards.by_surprise.size() >= kManyDiscards || discards.count >= kManyFailures ||
                      (discards.compilations.size() >= kManyDiscards && matters(time.low(), profile_.in_program));
      if (!is_often || !matters(time.all, profile_.in_program)) continue;
      explained_.insert(name);
      cost += time.low() + time.vm;
      if (worst == nullptr || discards.count > worst->second.count) worst = &entry;
    }
    if (worst == nullptr) return;
    const auto& [name, discards] = *worst;
    const Decision& event = discards.commonest();
    add(cost,
        {event, "deoptimization",
         fmt::format(
             "Repeated deoptimization: {} left its code {} times{}. Here {}.", short_method(name.klass, name.method),
             discards.count,
             discards.compilations.size() == 1 ? "" : fmt::format(", in {} compilations", discards.compilations.size()),
             event.reason),
         "Remove the case, move it into a method of its own, or meet it early. --log=deopt lists each time."});
  }

  void find_low_tier() {
    auto slowest = std::ranges::max_element(
        tiers_, {}, [&](const auto& entry) { return explained_.contains(entry.first) ? 0 : entry.second.low(); });
    if (slowest == tiers_.end() || explained_.contains(slowest->first)) return;
    const MethodName& name = slowest->first;
    const Tiers& time = slowest->second;
    // Every hot method passes through the lower tiers.
    if (!matters(time.low(), profile_.in_program) || time.low() < time.all / 2) return;
    explained_.insert(name);
    std::string problem =
        fmt::format("{} takes {} of the program's time in {}", short_method(name.klass, name.method),
                    percent(time.low()), time.quick > time.interpreter ? "quick code" : "the interpreter");
    report::Place place = blame([&](const SampledStack& stack) {
                            return is_in_program(profile_.samples, stack) && name_of(running_frame(stack)) == name;
                          }).place;
    auto refusal = std::ranges::find_if(
        events_, [&](const Decision& event) { return event.kind == "refused" && name_of(event) == name; });
    if (refusal == events_.end()) {
      add(time.low(),
          {place, "low-tier", "A hot method in a low tier: " + problem + ".",
           "Leave out -Xint, --jit-tier and --jit-threshold, or run for longer. --log=jit shows each compile."});
    } else {
      add(time.low(),
          {place, "refused",
           fmt::format("The compiler refused a hot method, because {}: {}.", refusal->reason, problem),
           refusal->reason == "the code cache is full" ? "Raise --code-cache."
                                                       : "Move its hot loop into a small method of its own."});
    }
  }

  void find_warm_up() {
    uint64_t count = time_in("interpreter") + time_in("quick") + time_in("compiler");
    if (!explained_.empty() || !matters(count, profile_.total, kLeastWarmUpShare)) return;
    add(count, {{},
                "warm-up",
                fmt::format("Warm-up: the interpreter, quick code and the compiler take {:.0f}% of all the time.",
                            100 * fraction(count, profile_.total)),
                "Give one process more of the work. A longer run will have other hot spots."});
  }

  void find_exceptions() {
    Blame traces = blame([&](const SampledStack& stack) {
      return is_in_program(profile_.samples, stack) && std::ranges::any_of(stack.frames, [&](uint32_t index) {
               const SampledFrame& frame = profile_.samples.frames[index];
               return frame.method == "fillInStackTrace" && frame.klass == "java.lang.Throwable";
             });
    });
    if (!matters(traces.count, profile_.in_program)) return;
    add(traces.count,
        {traces.place, "exceptions",
         fmt::format("Exceptions: recording their stack traces takes {} of the program's time, most from here.",
                     percent(traces.count)),
         "Test for the case instead of throwing, or throw an exception that has no stack trace."});
  }

  void find_collections() {
    Blame collector = blame([](const SampledStack& stack) { return stack.activity == "collector"; });
    if (!matters(collector.count, profile_.total, kLeastCollectorShare)) return;
    size_t collections = 0;
    int64_t young_ns = 0, full_ns = 0;
    for (const Decision& event : events_) {
      if (event.kind != "collected") continue;
      ++collections;
      (event.choice == "full" ? full_ns : young_ns) += event.duration_ns;
    }
    add(collector.count,
        {collector.place, "collector",
         fmt::format("The collector takes {:.0f}% of all the time, in {} collections{}.",
                     100 * fraction(collector.count, profile_.total), collections,
                     collector.place.klass.empty() ? "" : "; this line set off the most of it"),
         full_ns > young_ns
             ? "Most is in full collections: call no System.gc(), keep less alive, or raise -Xms and -Xmx."
             : "Objects that survive are what costs: keep fewer alive, reuse them, or raise -Xms."});
  }

  const Profile& profile_;
  const std::vector<Decision>& events_;
  // By the method whose code ran, with all that was inlined into it.
  std::map<MethodName, Tiers> tiers_;
  // The methods whose time in the lower tiers has a finding.
  std::set<MethodName> explained_;
  std::multimap<uint64_t, Finding, std::greater<>> found_;
};

}  // namespace

std::vector<Finding> findings_of(const Profile& profile, const std::vector<Decision>& events) {
  return profile.samples.taken < kLeastLooks ? std::vector<Finding>() : Examination(profile, events).findings();
}

}  // namespace demi::lab
