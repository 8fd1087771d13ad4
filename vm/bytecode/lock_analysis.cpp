// Along a path each value has a name, which its copies share. Where paths join, only the copies of locked objects are
// remembered, so the work does not grow with the number of variables.
#include "vm/bytecode/lock_analysis.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "vm/bytecode/frame_analysis.h"
#include "vm/bytecode/stack_effect.h"

namespace demi {
namespace {

bool uses_monitors(Bytecode code) {
  // Most methods need not be decoded.
  if (std::ranges::none_of(code, [](uint8_t byte) { return is_monitor_access(Opcode{byte}); })) return false;
  for (const Instruction& instruction : Instructions(code)) {
    if (is_monitor_access(instruction.opcode)) return true;
  }
  return false;
}

// The exit of a monitor that is known to be held cannot.
bool may_throw(Opcode opcode) {
  using enum Opcode;
  return opcode == kLdc || is_array_load(opcode) || is_array_store(opcode) || opcode == kIdiv || opcode == kLdiv ||
         opcode == kIrem || opcode == kLrem || is_between(opcode, kGetstatic, kMonitorenter) ||
         opcode == kMultianewarray;
}

class LockAnalysis {
 public:
  // For each monitor that is held, from the oldest, the slots that hold its object.
  using Locks = std::vector<std::set<int>>;

  LockAnalysis(const Method& method, int wanted_bci) : method_(method), wanted_bci_(wanted_bci) {
    for (const Instruction& instruction : Instructions(method.bytecode)) {
      for_each_target(method.bytecode, instruction, [&](int target) { joins_[target]; });
    }
    for (int index = 0; index < method.handler_count(); ++index) joins_[method.handler(index).target];
    reach(0, {}, 0);
    while (is_structured && !pending_.empty()) follow(pending_.extract(pending_.begin()).value());
  }

  bool is_structured = true;
  Locks at_wanted_bci;

 private:
  struct Join {
    Locks locks;
    size_t stack_depth;
  };

  void reach(int bci, const Locks& locks, size_t stack_depth) {
    std::optional<Join>& join = joins_[bci];
    if (!join) {
      join = {locks, stack_depth};
      pending_.insert(bci);
    }
    is_structured &= locks.size() == join->locks.size();
    for (size_t i = 0; is_structured && i < locks.size(); ++i) {
      if (std::erase_if(join->locks[i], [&](int slot) { return !locks[i].contains(slot); }) != 0) pending_.insert(bci);
    }
  }

  Locks current_locks(bool with_stack) const {
    Locks locks;
    for (int name : held_) {
      std::set<int>& slots = locks.emplace_back();
      for (auto [variable, its_name] : variables_) {
        if (its_name == name) slots.insert(variable);
      }
      for (int i = 0; with_stack && i < std::ssize(stack_); ++i) {
        if (stack_[i] == name) slots.insert(method_.max_locals + i);
      }
    }
    return locks;
  }

  int& name_of(int slot) {
    if (slot >= method_.max_locals) return stack_[slot - method_.max_locals];
    return variables_.try_emplace(slot, ++names_).first->second;
  }

  void start_at(const Join& join) {
    variables_.clear();
    held_.clear();
    stack_.resize(join.stack_depth);
    for (int& name : stack_) name = ++names_;
    for (const std::set<int>& slots : join.locks) {
      held_.push_back(slots.empty() ? ++names_ : name_of(*slots.begin()));
      for (int slot : slots) name_of(slot) = held_.back();
    }
  }

  void reach_handlers(int bci) {
    Locks locks = current_locks(false);
    for (int index = 0, count = method_.handler_count(); index < count; ++index) {
      ExceptionHandler handler = method_.handler(index);
      if (bci < handler.start || bci >= handler.end) continue;
      reach(handler.target, locks, 1);
      if (handler.catch_type == 0) return;
    }
    is_structured &= held_.empty();
  }

  void apply(const Instruction& instruction) {
    Opcode opcode = instruction.opcode;
    if (opcode == Opcode::kCheckcast) return;
    if (opcode == Opcode::kJsr || (is_return(opcode) && !held_.empty())) {
      is_structured = false;
    } else if (opcode == Opcode::kMonitorenter) {
      held_.push_back(stack_.back());
    } else if (opcode == Opcode::kMonitorexit) {
      auto lock = std::find(held_.rbegin(), held_.rend(), stack_.back());
      is_structured &= lock != held_.rend();
      if (is_structured) held_.erase(std::prev(lock.base()));
    } else if (opcode == Opcode::kAstore) {
      variables_[instruction.operand] = stack_.back();
    } else if (is_store(opcode)) {
      variables_.erase(instruction.operand);
    }
    apply_to_stack(method_, instruction, stack_,
                   [&](Type /*type*/) { return opcode == Opcode::kAload ? name_of(instruction.operand) : ++names_; });
  }

  void follow(int bci) {
    start_at(joins_[bci].value_or(Join{}));
    auto go_to = [&](int target) { reach(target, current_locks(true), stack_.size()); };
    while (is_structured) {
      if (bci == wanted_bci_) at_wanted_bci = current_locks(false);
      Instruction instruction = decode(method_.bytecode, bci);
      if (may_throw(instruction.opcode)) reach_handlers(bci);
      apply(instruction);
      for_each_target(method_.bytecode, instruction, go_to);
      if (!instruction.falls_through()) return;
      bci = instruction.next();
      if (joins_.contains(bci)) return go_to(bci);
    }
  }

  const Method& method_;
  int wanted_bci_;
  // Empty until a path reaches it.
  std::map<int, std::optional<Join>> joins_;
  std::set<int> pending_;

  // The names on the path that is being followed.
  std::map<int, int> variables_;
  std::vector<int> stack_;
  std::vector<int> held_;
  int names_ = 0;
};

}  // namespace

// The library's classes are javac's.
bool has_structured_locking(const Method& method) {
  return (method.holder->is_trusted && method.revision == nullptr) || !uses_monitors(method.bytecode) ||
         LockAnalysis(method, -1).is_structured;
}

bool is_in_locked_region(const Method& method, int bci) {
  if (!uses_monitors(method.bytecode)) return false;
  LockAnalysis analysis(method, bci);
  return !analysis.is_structured || !analysis.at_wanted_bci.empty();
}

std::vector<int> locked_variables(Method& method, int bci) {
  if (!uses_monitors(method.bytecode)) return {};
  LockAnalysis analysis(method, bci);
  if (!analysis.is_structured || analysis.at_wanted_bci.empty()) return {};
  std::vector<Type> types = FrameAnalysis::of(method).variables_at(bci);
  std::vector<int> variables;
  for (const std::set<int>& copies : analysis.at_wanted_bci) {
    auto live = std::ranges::find_if(copies, [&](int variable) { return types[variable] == Type::kRef; });
    if (live != copies.end()) variables.push_back(*live);
  }
  return variables;
}

}  // namespace demi
