#include "tools/lab/explorer/run_index.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_set>

#include "tools/lab/profile/hot_spots.h"

namespace demi::lab {
namespace {

using report::Decision;
using report::kOriginSize;

// A long run may collect millions of times, and a timeline has a few thousand pixels.
constexpr size_t kMostCollections = 10'000;

class Indexer {
 public:
  RunIndex run(const report::Report& report, report::Journal journal) {
    result_.duration_ns = journal.duration_ns;
    index_.stub_names = std::move(journal.names);
    std::vector<int> renumbered;
    for (report::JournalMethod& method : journal.methods) {
      int index = renumbered.emplace_back(index_of(method));
      if (!method.bytecode.empty()) index_.methods[index].bytecode = std::move(method.bytecode);
    }
    for (const Decision& event : report.events) {
      if (event.kind == "compiled" || event.kind == "refused") add_compilation(event);
    }
    for (report::JournalCompilation& kept : journal.compilations) add_from_journal(std::move(kept), renumbered);
    for (const Decision& event : report.events) add_event(event);
    for (size_t i = 0; i < trees_.size(); ++i) finish_tree(i);
    thin_out_collections();
    add_samples(report.samples);
    // The journal does not know that the launched module is no library, and a caller or a callee says nothing of it.
    for (ExploredMethod& method : result_.methods) method.library = !own_classes_.contains(method.klass);
    return std::move(index_);
  }

 private:
  int index_of(const report::Place& place) {
    auto [known, is_new] = methods_.try_emplace(place.klass + "." + place.method + place.descriptor, methods_.size());
    if (is_new) {
      result_.methods.push_back({place});
      result_.methods.back().bci = -1;
      index_.methods.emplace_back();
    }
    if (!place.library) own_classes_.insert(place.klass);
    return known->second;
  }

  // One that never ran is known only from its caller's event.
  int index_of_callee(const Decision& event) {
    size_t parenthesis = event.callee.find('('), dot = event.callee.rfind('.', parenthesis);
    return index_of({.klass = event.callee.substr(0, dot),
                     .method = event.callee.substr(dot + 1, parenthesis - dot - 1),
                     .descriptor = event.callee.substr(parenthesis),
                     .file = {},
                     .library = true});
  }

  int add_origin(report::OriginWriter& writer, const Decision& event) {
    int caller = -1;
    for (const report::Caller& call : event.callers)
      caller = writer.add(caller, index_of({call.klass, call.method, call.descriptor, {}, -1, -1, true}), call.bci,
                          call.line);
    return writer.add(caller, index_of(event), event.bci, event.line);
  }

  void add_compilation(const Decision& event) {
    compilations_[event.compilation] = result_.compilations.size();
    result_.compilations.push_back({event.compilation, index_of(event), event.choice, event.bci,
                                    event.kind == "refused", event.reason, event.time_ns, event.duration_ns});
    index_.compilations.emplace_back();
    trees_.emplace_back();
  }

  void add_from_journal(report::JournalCompilation kept, const std::vector<int>& renumbered) {
    auto known = compilations_.find(kept.number);
    if (known == compilations_.end()) return;
    for (report::Origins* origins : {&kept.graphs.origins, &kept.code.origins}) {
      for (size_t i = 1; i < origins->size(); i += kOriginSize) (*origins)[i] = renumbered.at((*origins)[i]);
    }
    static_cast<report::JournalCompilation&>(index_.compilations[known->second]) = std::move(kept);
  }

  void add_event(const Decision& event) {
    auto known = compilations_.find(event.compilation);
    if (event.kind == "collected") add_to_timeline(event);
    // A compilation that could not be installed has decisions too.
    if (known == compilations_.end()) return;
    size_t compilation = known->second;
    if (!event.callee.empty() || event.kind == "dispatched") {
      add_decision(compilation, event);
    } else if (event.kind == "invalidated") {
      add_to_timeline(event);
    } else if (event.kind == "deoptimized") {
      add_deoptimization(compilation, event);
    } else if (event.kind == "cache") {
      add_cache_change(compilation, event);
    }
  }

  TimelineEvent& add_to_timeline(const Decision& event) {
    return result_.timeline.emplace_back(TimelineEvent{event.kind, event.time_ns, event.duration_ns, event.compilation,
                                                       event.choice, event.reason, event.times});
  }

  void add_decision(size_t compilation, const Decision& event) {
    TreeRow row{add_origin(trees_[compilation], event), event.kind, -1, event.choice, event.classes, event.reason};
    if (!event.callee.empty()) {
      row.callee = index_of_callee(event);
      // It begins with the callee's name.
      row.reason.erase(0, event.callee.find('(') + std::string_view(": ").size());
    }
    std::vector<int>& inlined = result_.compilations[compilation].inlined;
    if (event.kind == "inlined" && std::ranges::count(inlined, row.callee) == 0) inlined.push_back(row.callee);
    index_.compilations[compilation].tree.push_back(std::move(row));
  }

  void add_deoptimization(size_t compilation, const Decision& event) {
    int origin = add_origin(trees_[compilation], event);
    add_afterwards(compilation, origin, event);
    auto [first, is_new] = deoptimizations_.try_emplace({compilation, origin, event.choice}, result_.timeline.size());
    if (is_new) {
      report::OriginWriter chain;
      add_origin(chain, event);
      add_to_timeline(event).origins = chain.origins;
    } else {
      result_.timeline[first->second].count += event.times;
    }
  }

  // A cache does not know its callers, so it goes with the first call at its place.
  void add_cache_change(size_t compilation, const Decision& event) {
    const report::Origins& origins = trees_[compilation].origins;
    int method = index_of(event);
    for (size_t i = 0; i < origins.size(); i += kOriginSize) {
      if (origins[i + 1] == method && origins[i + 2] == event.bci)
        return add_afterwards(compilation, static_cast<int>(i / kOriginSize), event);
    }
  }

  // What happened as the code ran goes below the call's dispatch, or else first in the method that it happened in.
  void add_afterwards(size_t compilation, int origin, const Decision& event) {
    std::vector<TreeRow>& tree = index_.compilations[compilation].tree;
    const int* place = &trees_[compilation].origins[origin * kOriginSize];
    auto position = tree.begin();
    for (auto row = tree.begin(); row != tree.end(); ++row) {
      if (row->origin == origin && row->kind == event.kind && row->choice == event.choice) {
        row->count += event.times;
        row->classes = event.classes;
        row->reason = event.reason;
        return;
      }
      if (row->origin == origin ? row->callee < 0 : row->origin == place[0] && row->callee == place[1])
        position = row + 1;
    }
    tree.insert(position, {origin, event.kind, -1, event.choice, event.classes, event.reason, event.times});
  }

  // Its origins come after the code's own.
  void finish_tree(size_t compilation) {
    CompilationDetails& details = index_.compilations[compilation];
    report::Origins& added = trees_[compilation].origins;
    auto shift = static_cast<int>(details.code.origins.size() / kOriginSize);
    for (size_t i = 0; i < added.size(); i += kOriginSize) added[i] += added[i] >= 0 ? shift : 0;
    for (TreeRow& row : details.tree) row.origin += shift;
    details.code.origins.insert(details.code.origins.end(), added.begin(), added.end());
  }

  void thin_out_collections() {
    std::vector<TimelineEvent>& events = result_.timeline;
    auto first =
        std::stable_partition(events.begin(), events.end(), [](const auto& each) { return each.kind != "collected"; });
    if (size_t count = events.end() - first; count > kMostCollections) {
      result_.notes.push_back(
          fmt::format("The timeline has {} of {} collections, without the shortest young ones. --log=gc lists all.",
                      kMostCollections, count));
      std::ranges::sort(first, events.end(), std::greater(),
                        [](const TimelineEvent& each) { return std::pair(each.choice != "young", each.duration_ns); });
      events.erase(first + kMostCollections, events.end());
    }
    std::ranges::stable_sort(events, {}, &TimelineEvent::time_ns);
  }

  void add_samples(const report::Samples& samples) {
    for (const report::SampledStack& stack : samples.stacks) {
      if (is_in_program(samples, stack)) add_stack(samples, stack);
    }
    for (const report::SampledInstruction& instruction : samples.instructions) {
      auto known = compilations_.find(instruction.compilation);
      if (known == compilations_.end()) continue;
      result_.compilations[known->second].samples += instruction.count;
      index_.compilations[known->second].samples[instruction.offset] += instruction.count;
    }
  }

  // It counts for the innermost Java method, and at each call that inlined it.
  void add_stack(const report::Samples& samples, const report::SampledStack& stack) {
    result_.samples += stack.count;
    std::set<std::pair<int, int>> places;
    for (auto each = stack.frames.rbegin(); each != stack.frames.rend(); ++each) {
      const report::SampledFrame& frame = samples.frames.at(*each);
      if (frame.klass.empty()) continue;
      int method = index_of(frame);
      if (places.empty()) result_.methods[method].samples += stack.count;
      if (places.emplace(method, frame.bci).second) index_.methods[method].samples[frame.bci] += stack.count;
      if (!frame.inlined) return;
    }
  }

  RunIndex index_;
  Exploration& result_ = index_.result;
  std::unordered_map<std::string, int> methods_;
  std::unordered_set<std::string> own_classes_;
  // By number.
  std::unordered_map<uint32_t, size_t> compilations_;
  std::vector<report::OriginWriter> trees_;
  // Where in the timeline, by compilation, origin and reason.
  std::map<std::tuple<size_t, int, std::string>, size_t> deoptimizations_;
};

}  // namespace

RunIndex index_run(const report::Report& report, report::Journal journal) {
  return Indexer().run(report, std::move(journal));
}

}  // namespace demi::lab
