// What the interpreter and quick code learn about a method. Threads update counts without synchronizing, so they are
// approximate. Profiles lie in kRecordRegion, where compiled code can address them.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "runtime/base/tunables.h"
#include "runtime/records/arena.h"
#include "runtime/records/class.h"

namespace demi {

// At each conditional branch.
struct BranchProfile {
  uint32_t taken;
  uint32_t not_taken;
};

// At each invokevirtual, invokeinterface, checkcast and instanceof. Rows fill in order, and keep their class until it
// is unloaded. Only the first tunables::profiled_classes of them are used.
struct TypeProfile {
  static constexpr int kMostRows = 8;

  struct Row {
    Low<Class> klass;
    uint32_t count;
  };
  std::array<Row, kMostRows> rows;
  uint32_t others;
  uint32_t nulls;

  void record(Class* klass) {
    for (Row& row : std::span(rows).first(tunables::profiled_classes)) {
      if (row.klass == nullptr) row.klass = klass;
      if (row.klass != klass) continue;
      ++row.count;
      return;
    }
    ++others;
  }
};

class MethodProfile {
 public:
  // Makes method.profile if there is none. The method has bytecode.
  static MethodProfile& of(Method& method);

  // The interpreter tells the compiler when a count reaches its limit. Both limits start at first_limit.
  uint32_t invocations = 0;
  uint32_t invocation_limit = 0;
  uint32_t back_edges = 0;
  uint32_t back_edge_limit = 0;
  static inline uint32_t first_limit = UINT32_MAX;

  // Each searches for the instruction's record, whose address never changes.
  BranchProfile& branch(int bci) { return *static_cast<BranchProfile*>(record_at(bci)); }
  TypeProfile& types(int bci) { return *static_cast<TypeProfile*>(record_at(bci)); }
  // At a switch: a count for each case in the instruction's order, then one for the default.
  uint32_t* cases(int bci) { return static_cast<uint32_t*>(record_at(bci)); }

  // Multiplies every count by a factor below one, in the callees' profiles too. What has happened still counts once.
  void fade(double factor);

  // Facts about an instruction, as bits. The interpreter sets kThrew; the others are the compiler's failed guesses.
  // An exception was thrown by the instruction or came out of its callee, whether or not this method caught it.
  static constexpr uint16_t kThrew = 1;
  void mark(int bci, uint16_t bits);
  uint16_t marks(int bci) const;

  // The profile of `callee` as called from the site at `bci` alone, which quick code fills where it inlines.
  MethodProfile& add_callee(int bci, Method& callee);
  MethodProfile* find_callee(int bci, const Method& callee) const;

 private:
  struct Record {
    uint32_t bci : 31;
    bool holds_types : 1;
    Low<void> address;
  };
  struct Callee;

  static MethodProfile& create(Method& method, Arena& arena);
  static void forget_dying_classes();
  void forget_dying_rows();
  void* record_at(int bci) const;

  std::span<Record> records_;
  Method* method_ = nullptr;
  std::atomic<uint16_t*> marks_ = nullptr;
  std::atomic<Callee*> callees_ = nullptr;
  // In the list of all profiles.
  MethodProfile* older_ = nullptr;
  static inline std::atomic<MethodProfile*> newest = nullptr;
  static const UnloadHook kHook;
};

}  // namespace demi
