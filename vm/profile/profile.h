// What the interpreter and quick code learn about a method. Threads update counts without synchronizing, so they are
// approximate. Profiles lie in kRecordRegion, where compiled code can address them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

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

  void record(Class* klass, uint32_t times = 1) {
    for (Row& row : std::span(rows).first(tunables::profiled_classes)) {
      if (row.klass == nullptr) row.klass = klass;
      if (row.klass != klass) continue;
      row.count += times;
      return;
    }
    others += times;
  }
};

// One of a profile's counts that is not zero, or its marks at one offset.
struct Tally {
  static constexpr uint16_t kInvocations = UINT16_MAX;
  static constexpr uint16_t kBackEdges = UINT16_MAX - 1;
  static constexpr uint16_t kMarks = UINT16_MAX - 2;

  uint16_t bci;
  // One of those, or else which word of the instruction's record it is. A row has its class instead.
  uint16_t slot;
  uint32_t count;
  Class* klass = nullptr;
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
  // Puts both limits so far ahead of their counts.
  void postpone_limits(uint32_t by);
  // In calls.
  uint64_t heat() const { return uint64_t{invocations} + back_edges / tunables::back_edges_per_call; }

  Method& method() const { return *method_; }
  // Its instructions' records follow it, within so many bytes of its start.
  size_t size() const { return size_; }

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
  // With their offsets.
  std::vector<std::pair<int, MethodProfile*>> callees() const;

  // All that it has learnt, but for the keys of switches; and how another profile of the method takes that over.
  std::vector<Tally> tallies() const;
  void add(const Tally& tally);

  // The list of all profiles, callees' too, and a way to make each as it was new. The world is stopped.
  static MethodProfile* latest() { return newest; }
  MethodProfile* older() const { return older_; }
  static void clear_all();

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
  Low<Method> method_ = nullptr;
  uint32_t size_ = 0;
  std::atomic<uint16_t*> marks_ = nullptr;
  std::atomic<Callee*> callees_ = nullptr;
  // In the list of all profiles.
  MethodProfile* older_ = nullptr;
  static inline std::atomic<MethodProfile*> newest = nullptr;
  static const UnloadHook kHook;
};

}  // namespace demi
