// The operand stack is followed forwards. Variables are followed backwards: in verified code, a live variable has the
// type of the load that next reads it.
#include "vm/bytecode/frame_analysis.h"

#include <algorithm>
#include <iterator>

#include "runtime/base/locks.h"
#include "runtime/base/tunables.h"
#include "runtime/records/arena.h"
#include "vm/bytecode/stack_effect.h"

namespace demi {
namespace {

char letter_of(Type type) { return static_cast<char>(type); }

}  // namespace

class FrameAnalysis::Builder {
 public:
  explicit Builder(FrameAnalysis& analysis)
      : analysis_(analysis), method_(analysis.method_), code_(method_.bytecode), runs_(analysis.runs_) {}

  void build() {
    split();
    follow_stack(0, {});
    if (!analysis_.has_subroutines_) follow_variables();
  }

  void follow_return(int ret_bci, int bci) {
    std::string stack = analysis_.run_at(ret_bci).stack;
    apply_run(analysis_.run_at(ret_bci), stack);
    follow_stack(bci, stack);
  }

 private:
  struct Edges {
    std::vector<int> successors;
    std::vector<int> handlers;
    std::vector<int> predecessors;
    bool is_followed = false;
  };

  int index_of(int bci) const { return static_cast<int>(&analysis_.run_at(bci) - runs_.data()); }
  const Variables* intern(Variables variables) { return &*analysis_.sets_.insert(std::move(variables)).first; }

  std::vector<bool> find_block_starts() {
    std::vector<bool> starts(code_.size() + 1);
    starts[0] = true;
    for (const Instruction& instruction : Instructions(code_)) {
      for_each_target(code_, instruction, [&](int target) { starts[target] = true; });
      if (instruction.flow() != Flow::kNext) starts[instruction.next()] = true;
      if (instruction.opcode == Opcode::kJsr) analysis_.has_subroutines_ = true;
    }
    for (int index = 0; index < method_.handler_count(); ++index) {
      ExceptionHandler handler = method_.handler(index);
      starts[handler.start] = starts[handler.end] = starts[handler.target] = true;
    }
    return starts;
  }

  uint32_t access_count() const { return analysis_.accesses_.size(); }

  void note_access(const Instruction& instruction) {
    Opcode opcode = instruction.opcode;
    if (opcode != Opcode::kIinc && !is_load(opcode) && !is_store(opcode)) return;
    Type type = is_load(opcode) ? local_type(opcode) : Type::kInt;
    analysis_.accesses_.push_back(
        {static_cast<uint16_t>(instruction.bci),
         {static_cast<uint16_t>(instruction.operand), is_store(opcode) ? Type::kVoid : type}});
  }

  void split() {
    std::vector<bool> starts = find_block_starts();
    const Variables* none = intern({});
    int length = 0;
    for (const Instruction& instruction : Instructions(code_)) {
      if (starts[instruction.bci]) analysis_.block_starts_.push_back(instruction.bci);
      if (starts[instruction.bci] || length == tunables::longest_replay) {
        runs_.push_back(
            {.start = instruction.bci, .first_access = access_count(), .live_after = none, .live_in_handlers = none});
        length = 0;
      }
      note_access(instruction);
      runs_.back().end = instruction.next();
      runs_.back().access_end = access_count();
      ++length;
    }
    edges_.resize(runs_.size());
    for (int index = 0; index < method_.handler_count(); ++index) {
      ExceptionHandler handler = method_.handler(index);
      int target = index_of(handler.target);
      for (int run = index_of(handler.start); run <= index_of(handler.end - 1); ++run) {
        std::vector<int>& handlers = edges_[run].handlers;
        if (handlers.empty() || handlers.back() != target) handlers.push_back(target);
      }
    }
  }

  // A slot in which paths leave different types is dead. True if the run must be followed again.
  bool merge_stack(Run& run, const std::string& stack) {
    if (!std::exchange(run.is_reachable, true)) {
      run.stack = stack;
      return true;
    }
    if (run.stack == stack) return false;
    std::string before = run.stack;
    for (size_t slot = 0; slot < stack.size(); ++slot) {
      if (stack[slot] != before[slot]) run.stack[slot] = letter_of(Type::kVoid);
    }
    return run.stack != before;
  }

  // Returns the run's last instruction.
  Instruction apply_run(const Run& run, std::string& stack) {
    Instruction last{};
    for (int bci = run.start; bci < run.end; bci = last.next()) {
      last = decode(code_, bci);
      apply_to_stack(method_, last, stack, letter_of);
    }
    return last;
  }

  void follow_stack(int bci, const std::string& initial) {
    std::vector<int> pending;
    if (merge_stack(runs_[index_of(bci)], initial)) pending.push_back(index_of(bci));
    while (!pending.empty()) {
      int from = pending.back();
      pending.pop_back();
      std::string stack = runs_[from].stack;
      Instruction last = apply_run(runs_[from], stack);
      bool is_first_visit = !std::exchange(edges_[from].is_followed, true);
      auto reach = [&](int to) {
        if (is_first_visit) edges_[to].predecessors.push_back(from);
        if (merge_stack(runs_[to], stack)) pending.push_back(to);
      };
      auto go_to = [&](int target) {
        if (is_first_visit) edges_[from].successors.push_back(index_of(target));
        reach(index_of(target));
      };
      for_each_target(code_, last, go_to);
      if (last.falls_through() && last.opcode != Opcode::kJsr) go_to(last.next());
      stack = letter_of(Type::kRef);
      for (int handler : edges_[from].handlers) reach(handler);
    }
  }

  static void add_all(Variables& variables, const Variables& more) {
    if (more.empty()) return;
    Variables both;
    std::set_union(variables.begin(), variables.end(), more.begin(), more.end(), std::back_inserter(both));
    variables = std::move(both);
  }

  Variables live_at_start_of(const Run& run) const {
    Variables live = *run.live_after;
    for (uint32_t index = run.access_end; index-- > run.first_access;) {
      Variable variable = analysis_.accesses_[index].variable;
      auto place = std::ranges::lower_bound(live, variable.index, {}, &Variable::index);
      if (place != live.end() && place->index == variable.index) place = live.erase(place);
      if (variable.type != Type::kVoid) live.insert(place, variable);
    }
    add_all(live, *run.live_in_handlers);
    return live;
  }

  void follow_variables() {
    std::vector<const Variables*> live_at_start(runs_.size(), intern({}));
    auto live_in = [&](const std::vector<int>& runs) {
      if (runs.size() == 1) return live_at_start[runs[0]];
      Variables live;
      for (int run : runs) add_all(live, *live_at_start[run]);
      return intern(std::move(live));
    };
    std::set<int> pending;
    for (int index = 0; index < std::ssize(runs_); ++index) {
      if (runs_[index].is_reachable) pending.insert(pending.end(), index);
    }
    while (!pending.empty()) {
      int index = pending.extract(std::prev(pending.end())).value();
      Run& run = runs_[index];
      run.live_after = live_in(edges_[index].successors);
      run.live_in_handlers = live_in(edges_[index].handlers);
      const Variables* live = intern(live_at_start_of(run));
      if (std::exchange(live_at_start[index], live) == live) continue;
      pending.insert(edges_[index].predecessors.begin(), edges_[index].predecessors.end());
    }
  }

  FrameAnalysis& analysis_;
  const Method& method_;
  Bytecode code_;
  std::vector<Run>& runs_;
  std::vector<Edges> edges_;
};

const FrameAnalysis& FrameAnalysis::of(Method& method) {
  FrameAnalysis* known = method.analysis.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  std::unique_ptr<FrameAnalysis> made(new FrameAnalysis(method));
  made->builder_ = std::make_shared<Builder>(*made);
  made->builder_->build();
  if (!made->has_subroutines_) made->builder_.reset();
  if (!method.analysis.compare_exchange_strong(known, made.get())) return *known;
  Arena::of(&method).at_free([](void* own) { delete static_cast<FrameAnalysis*>(own); }, made.get());
  return *made.release();
}

void FrameAnalysis::note_return(int ret_bci, int bci) const {
  static Mutex lock{Rank::kSubroutines};
  std::lock_guard guard(lock);
  if (!is_reachable(bci)) builder_->follow_return(ret_bci, bci);
}

const FrameAnalysis::Run& FrameAnalysis::run_at(int bci) const {
  return *std::partition_point(runs_.begin(), runs_.end(), [bci](const Run& run) { return run.end <= bci; });
}

// The variables are all kVoid beforehand.
void FrameAnalysis::find_variables(const Run& run, int bci, Type* variables) const {
  if (has_subroutines_) return;
  for (Variable variable : *run.live_after) variables[variable.index] = variable.type;
  for (uint32_t index = run.access_end; index-- > run.first_access && accesses_[index].bci >= bci;) {
    variables[accesses_[index].variable.index] = accesses_[index].variable.type;
  }
  for (Variable variable : *run.live_in_handlers) variables[variable.index] = variable.type;
}

std::vector<Type> FrameAnalysis::variables_at(int bci) const {
  std::vector<Type> variables(method_.max_locals, Type::kVoid);
  find_variables(run_at(bci), bci, variables.data());
  return variables;
}

std::vector<Type> FrameAnalysis::slots_at(int bci) const {
  const Run& run = run_at(bci);
  std::string stack = run.stack;
  for (int next = run.start; next < bci;) {
    Instruction instruction = decode(method_.bytecode, next);
    apply_to_stack(method_, instruction, stack, letter_of);
    next = instruction.next();
  }
  std::vector<Type> slots(method_.max_locals + stack.size(), Type::kVoid);
  std::transform(stack.begin(), stack.end(), slots.begin() + method_.max_locals, type_of_letter);
  find_variables(run, bci, slots.data());
  return slots;
}

}  // namespace demi
