#include "jit/frontend/loop_selector.h"

#include <numeric>

#include "vm/bytecode/frame_analysis.h"

namespace demi::jit {
namespace {

double frequency_of(std::span<const LoopSelector::Target> targets) {
  return std::accumulate(targets.begin(), targets.end(), 0.0,
                         [](double sum, const LoopSelector::Target& each) { return sum + each.frequency; });
}

}  // namespace

LoopSelector::LoopSelector(Builder& builder, Method& method, int entry_bci, std::vector<Target> targets)
    : b_(builder), method_(method), entry_bci_(entry_bci), targets_(std::move(targets)) {
  targets_.insert(targets_.begin(), {kEntry, b_.block->frequency});
  for (const Target& target : targets_) {
    std::vector<Type> types = types_at(target.bci);
    for (size_t slot = 0; slot < types.size(); ++slot) {
      if (types[slot] != Type::kVoid) lanes_.insert({target.bci == kEntry, slot, types[slot]});
    }
  }
}

std::vector<Type> LoopSelector::types_at(int target) const {
  return FrameAnalysis::of(method_).slots_at(target == kEntry ? entry_bci_ : target);
}

Slots LoopSelector::go_to(int bci, const Slots& slots) const {
  std::vector<Type> types = types_at(bci);
  Slots values{&b_.constant(bci)};
  for (auto [is_entry, slot, type] : lanes_) {
    bool is_brought = is_entry == (bci == kEntry) && slot < types.size() && types[slot] == type;
    values.push_back(is_brought ? slots[slot] : &b_.graph().constant(type, 0));
  }
  return values;
}

void LoopSelector::choose(std::span<const Target> targets, const Slots& values, const Go& go) {
  if (b_.block == nullptr) return;
  if (targets.size() > 1) {
    size_t half = targets.size() / 2;
    double total = frequency_of(targets);
    Block* above = b_.branch({{Condition::kLess}, values[0], &b_.constant(targets[half].bci)},
                             total > 0 ? frequency_of(targets.first(half)) / total : 0.5);
    choose(targets.first(half), values, go);
    b_.block = above;
    return choose(targets.subspan(half), values, go);
  }
  int bci = targets[0].bci;
  std::vector<Type> types = types_at(bci);
  Slots slots(types.size());
  size_t index = 1;
  for (auto [is_entry, slot, type] : lanes_) {
    if (is_entry == (bci == kEntry) && slot < types.size() && types[slot] == type) slots[slot] = values[index];
    ++index;
  }
  go(bci == kEntry ? entry_bci_ : bci, std::move(slots));
}

}  // namespace demi::jit
