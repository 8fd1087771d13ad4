// An instruction is copied once for each list of calls that it can be reached under. A call stays in the list only
// while a ret may still use its address, so code that a subroutine leaves to by a jump or an exception is shared.
#include "vm/bytecode/subroutines.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <vector>

#include "runtime/records/arena.h"
#include "runtime/records/attributes.h"
#include "vm/bytecode/instruction.h"

namespace demi {
namespace {

// Keeps the time spent on any one method small, whatever its handlers and its nesting.
constexpr int kMostSteps = 1 << 22;
constexpr int kNoVariable = -1;

struct GiveUp {};

class Inliner {
 public:
  explicit Inliner(const Method& method) : method_(method), code_(method.bytecode) {}

  void rewrite(Method& method) {
    find_live_addresses();
    find_copies();
    // The first time only finds the offsets, on which no length depends but that of a switch's padding.
    write_code();
    write_code();
    size_t length = out_.size();
    write_handlers();
    for (int origin : origins_) write(origin, 2);
    std::span<uint8_t> kept = Arena::of(&method).make_array<uint8_t>(out_.size());
    std::ranges::copy(out_, kept.begin());
    method.bytecode = kept.first(length);
  }

 private:
  // The offsets of the open jsr instructions, then the instruction's own. In order, a subroutine follows its call.
  using Copy = std::vector<int>;

  void spend(size_t steps) {
    if ((steps_ += steps) > kMostSteps) throw GiveUp();
  }

  // Where the subroutine that a jsr calls keeps its return address.
  int variable_of(int jsr) const {
    Instruction first = decode(code_, decode(code_, jsr).operand);
    if (first.opcode != Opcode::kAstore && first.opcode != Opcode::kPop) throw GiveUp();
    return first.opcode == Opcode::kAstore ? first.operand : kNoVariable;
  }

  static bool goes_on(const Instruction& instruction) {
    return instruction.falls_through() && instruction.opcode != Opcode::kJsr;
  }

  // All but those of a ret.
  std::vector<int> successors(const Instruction& instruction) {
    std::vector<int> found;
    for_each_target(code_, instruction, [&](int target) { found.push_back(target); });
    if (goes_on(instruction)) found.push_back(instruction.next());
    for (int index = 0; index < method_.handler_count(); ++index) {
      ExceptionHandler handler = method_.handler(index);
      if (instruction.bci >= handler.start && instruction.bci < handler.end) found.push_back(handler.target);
    }
    spend(found.size() + method_.handler_count());
    return found;
  }

  // Follows each variable backwards from its rets, to the store of the address.
  void find_live_addresses() {
    std::multimap<int, int> predecessors;
    std::map<int, std::vector<int>> rets;
    for (const Instruction& instruction : Instructions(code_)) {
      for (int successor : successors(instruction)) predecessors.emplace(successor, instruction.bci);
      if (instruction.opcode == Opcode::kRet) rets[instruction.operand].push_back(instruction.bci);
    }
    for (const Instruction& instruction : Instructions(code_)) {
      if (instruction.opcode != Opcode::kJsr) continue;
      const std::vector<int>& own = rets[variable_of(instruction.bci)];
      spend(own.size());
      for (int ret : own) predecessors.emplace(instruction.next(), ret);
    }
    for (auto& [variable, pending] : rets) {
      while (!pending.empty()) {
        Instruction instruction = decode(code_, pending.back());
        pending.pop_back();
        spend(1);
        if (instruction.opcode == Opcode::kAstore && instruction.operand == variable) continue;
        if (!live_.emplace(instruction.bci, variable).second) continue;
        for (auto [from, end] = predecessors.equal_range(instruction.bci); from != end; ++from)
          pending.push_back(from->second);
      }
    }
  }

  // The copy of the instruction at `bci` that control passes to.
  Copy follow(Copy from, int bci) {
    spend(from.size());
    from.pop_back();
    std::erase_if(from, [&](int jsr) { return !live_.contains({bci, variable_of(jsr)}); });
    from.push_back(bci);
    return from;
  }

  // Where a jsr or a ret goes.
  Copy transfer(Copy from) {
    Instruction instruction = decode(code_, from.back());
    bool is_call = instruction.opcode == Opcode::kJsr;
    int variable = is_call ? variable_of(instruction.bci) : instruction.operand;
    auto open = std::find_if(from.begin(), from.end() - 1, [&](int jsr) { return variable_of(jsr) == variable; });
    if (open == from.end() - 1 && !is_call) throw GiveUp();
    int target = is_call ? instruction.operand : decode(code_, *open).next();
    if (open != from.end() - 1) from.erase(open);
    if (!is_call) return follow(from, target);
    from.push_back(target);
    return from;
  }

  static bool is_transfer(const Instruction& instruction) {
    return instruction.opcode == Opcode::kJsr || instruction.opcode == Opcode::kRet;
  }

  void find_copies() {
    std::vector<Copy> pending{{0}};
    while (!pending.empty()) {
      Copy copy = std::move(pending.back());
      pending.pop_back();
      if (!offsets_.emplace(copy, 0).second) continue;
      if (copy.back() >= std::ssize(code_) || offsets_.size() > INT16_MAX) throw GiveUp();
      Instruction instruction = decode(code_, copy.back());
      std::vector<int> next = successors(instruction);
      if (is_transfer(instruction)) pending.push_back(transfer(copy));
      // A jsr's first successor is its target, to which it transfers.
      for (size_t i = instruction.opcode == Opcode::kJsr ? 1 : 0; i < next.size(); ++i)
        pending.push_back(follow(copy, next[i]));
    }
  }

  void write(int value, int bytes) {
    while (bytes-- > 0) out_.push_back(static_cast<uint8_t>(value >> (8 * bytes)));
  }
  void write(Opcode opcode) { out_.push_back(static_cast<uint8_t>(opcode)); }
  void write_branch(Opcode opcode, const Copy& target) {
    int distance = offsets_.at(target) - static_cast<int>(out_.size());
    write(opcode);
    write(distance, 2);
  }

  void write_switch(const Copy& copy, Opcode opcode) {
    SwitchTable table(code_, copy.back());
    auto write_target = [&](int index) { write(offsets_.at(follow(copy, table.target(index))) - offsets_[copy], 4); };
    write(opcode);
    out_.resize((out_.size() + 3) / 4 * 4);
    write_target(table.size());
    if (opcode == Opcode::kTableswitch) write(table.key(0), 4);
    write(opcode == Opcode::kTableswitch ? table.key(table.size() - 1) : table.size(), 4);
    for (int index = 0; index < table.size(); ++index) {
      if (opcode == Opcode::kLookupswitch) write(table.key(index), 4);
      write_target(index);
    }
  }

  void write_code() {
    out_.clear();
    for (auto entry = offsets_.begin(); entry != offsets_.end();) {
      auto& [copy, offset] = *entry++;
      offset = static_cast<int>(out_.size());
      Instruction instruction = decode(code_, copy.back());
      if (is_transfer(instruction)) {
        // Null stands in for the return address.
        write(instruction.opcode == Opcode::kJsr ? Opcode::kAconstNull : Opcode::kNop);
      } else if (instruction.flow() == Flow::kSwitch) {
        write_switch(copy, instruction.opcode);
      } else if (instruction.flow() == Flow::kBranch || instruction.flow() == Flow::kJump) {
        write_branch(instruction.opcode, follow(copy, instruction.operand));
      } else {
        std::ranges::copy(code_.subspan(instruction.bci, instruction.length), std::back_inserter(out_));
      }
      if (is_transfer(instruction) || goes_on(instruction)) {
        Copy next = goes_on(instruction) ? follow(copy, instruction.next()) : transfer(copy);
        if (entry == offsets_.end() || entry->first != next) write_branch(Opcode::kGoto, next);
      }
      if (out_.size() > INT16_MAX) throw GiveUp();
      if (origins_.size() < out_.size()) origins_.resize(out_.size(), instruction.bci);
    }
  }

  void write_handlers() {
    std::vector<std::array<int, 4>> rows;
    for (int index = 0; index < method_.handler_count(); ++index) {
      ExceptionHandler handler = method_.handler(index);
      for (auto entry = offsets_.begin(); entry != offsets_.end();) {
        const auto& [copy, start] = *entry++;
        if (copy.back() < handler.start || copy.back() >= handler.end) continue;
        int end = entry == offsets_.end() ? static_cast<int>(origins_.size()) : entry->second;
        int target = offsets_.at(follow(copy, handler.target));
        if (rows.empty() || rows.back() != std::array<int, 4>{rows.back()[0], start, target, handler.catch_type})
          rows.push_back({start, start, target, handler.catch_type});
        rows.back()[1] = end;
      }
    }
    if (rows.size() > UINT16_MAX) throw GiveUp();
    write(static_cast<int>(rows.size()), 2);
    for (const auto& row : rows) {
      for (int number : row) write(number, 2);
    }
  }

  const Method& method_;
  Bytecode code_;
  size_t steps_ = 0;
  // Pairs of an offset, and a variable whose return address is in use there.
  std::set<std::pair<int, int>> live_;
  std::map<Copy, int> offsets_;
  std::vector<uint8_t> out_;
  // For each byte of the new code, its instruction's offset in the old.
  std::vector<int> origins_;
};

}  // namespace

bool has_subroutines(const Method& method) {
  if (method.revision == nullptr && method.holder->major_version >= kFirstVersionWithoutSubroutines) return false;
  for (const Instruction& instruction : Instructions(method.bytecode)) {
    if (instruction.opcode == Opcode::kJsr) return true;
  }
  return false;
}

void inline_subroutines(Method& method) {
  try {
    if (has_subroutines(method)) Inliner(method).rewrite(method);
  } catch (const GiveUp&) {
    // The interpreter runs subroutines as they are.
  }
}

}  // namespace demi
