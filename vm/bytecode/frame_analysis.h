// The one analysis of verified bytecode: its blocks, and what each slot of a frame holds before each instruction. It
// needs no StackMapTable, resolves nothing and touches no object, so any thread may use it, during a collection too.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "runtime/records/member.h"

namespace demi {

class FrameAnalysis {
 public:
  // Makes method.analysis if there is none. The method has bytecode.
  static const FrameAnalysis& of(Method& method);

  // Ascending, unreachable ones too. A block starts at zero, at each target and handler, at both ends of each handler's
  // range, and after each instruction whose flow is not kNext.
  std::span<const int> block_starts() const { return block_starts_; }
  bool is_reachable(int bci) const { return run_at(bci).is_reachable; }

  // The frame before the reachable instruction at `bci`: max_locals local variables, then as many slots as the operand
  // stack has. Each is kInt, kLong, kFloat, kDouble or kRef, or else kVoid: the second slot of a long or a double, a
  // variable that no path reads again, through a handler or otherwise, or an operand whose type depends on the path.
  std::vector<Type> slots_at(int bci) const;
  // Only the local variables, which is quicker.
  std::vector<Type> variables_at(int bci) const;

  // Whether the method has jsr. A return address is then a kRef, and slots_at() knows only the operand stack.
  bool has_subroutines() const { return has_subroutines_; }
  // Where a ret goes is not worked out, but told by whoever runs it. Until then, that code counts as unreachable.
  void note_return(int ret_bci, int bci) const;

 private:
  class Builder;

  struct Variable {
    uint16_t index;
    Type type;
    bool operator==(const Variable&) const = default;
    bool operator<(const Variable& other) const {
      return index != other.index ? index < other.index : type < other.type;
    }
  };
  // Ascending.
  using Variables = std::vector<Variable>;

  struct Access {
    uint16_t bci;
    // kVoid for a store.
    Variable variable;
  };

  // A block, or a piece of a long one, so that a query decodes only a few instructions.
  struct Run {
    int start = 0;
    int end = 0;
    // Its part of accesses_.
    uint32_t first_access = 0;
    uint32_t access_end = 0;
    bool is_reachable = false;
    // At the start, as the letters of Type.
    std::string stack{};
    const Variables* live_after = nullptr;
    const Variables* live_in_handlers = nullptr;
  };

  explicit FrameAnalysis(const Method& method) : method_(method) {}
  const Run& run_at(int bci) const;
  void find_variables(const Run& run, int bci, Type* variables) const;

  const Method& method_;
  std::vector<int> block_starts_;
  std::vector<Run> runs_;
  std::vector<Access> accesses_;
  // Runs share equal sets.
  std::set<Variables> sets_;
  bool has_subroutines_ = false;
  // Kept only while note_return() may need it.
  std::shared_ptr<Builder> builder_;
};

}  // namespace demi
