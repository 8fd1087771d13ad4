// A compiled method, with what is needed to leave it: how each site's frame becomes interpreted frames. Its tables are
// saved as they are (see saved/saved_code.cpp), so their rows have no padding.
#pragma once

#include <atomic>
#include <forward_list>
#include <memory>
#include <vector>

#include "jit/backend/stack_depth.h"
#include "jit/dispatch/belongings.h"
#include "jit/dispatch/hierarchy.h"
#include "jit/dispatch/inline_cache.h"
#include "jit/ir/node.h"
#include "jit/jit.h"
#include "jit/request.h"
#include "runtime/code/compiled_code.h"

namespace demi::jit {

// A value, and the frame slot or the field offset that it goes to.
struct Placed {
  // Ends a frame's values. Its location is kNone unless the method is synchronized.
  static constexpr uint32_t kLock = (1 << 24) - 1;
  // This plus an Op: the value is no more than the right side of that operation on the value before it.
  static constexpr uint32_t kOperand = kLock - (1 << 8);
  uint32_t destination : 24;
  Type type : 8;
  Location location;
};

// Parallel to CompiledCode::scopes.
struct Activation {
  Low<MethodProfile> profile;
  uint32_t slot_count : 22;
  Resume resume : 8;
  bool borrows_lock : 1;
  bool is_counted : 1;
};

// An object that is allocated only if the frame is deoptimized. Its fields name only earlier ones of the same site.
struct Unallocated {
  Class* klass;
  int32_t array_length;
  int lock_count;
  std::vector<Placed> fields;
  bool is_box;
};

// Parallel to CompiledCode::sites.
struct Exit {
  Reason reason;
  // Of a Java call: the type of its result, and whether an exception must stop in this frame.
  bool is_call = false;
  Type result = Type::kVoid;
  bool intercepts_exceptions = false;
  // The offset of the code that takes an exception, or zero.
  uint32_t handler = 0;
  // In Code::values: those of the innermost frame, then of each caller.
  uint32_t first_value = 0;
  uint32_t first_object = 0;
  uint32_t object_count = 0;
  // The object, its address or the class that a guard tests.
  Placed witness{};
  // Of a call through an inline cache: its place in Code::cache_calls.
  uint32_t cache = 0;
};

struct DirectCall {
  // Of its displacement.
  uint32_t offset;
  Low<Method> callee;
};

// It holds from its offset until that of the next.
struct Position {
  uint32_t offset;
  bool is_jump_target;
  Origin origin;
};

// Stands for one that is made at an instruction, by way of certain inlined calls, in whichever code.
enum class Guess : uint64_t { kNone };

struct Code : CompiledCode {
  uint32_t compilation = 0;
  Tier tier = Tier::kFull;
  int loop_bci = kMethodEntry;
  // It decodes references.
  bool is_wide = false;

  // What outdated each of the codes that this entry has had before.
  std::vector<Guess> history;
  // Without the constants.
  uint32_t instructions_size = 0;
  // What policies go by: all its bytes, and those in line. Both leave out what --count-sites adds.
  uint32_t plain_size = 0;
  uint32_t hot_size = 0;

  std::vector<Exit> exits;
  std::vector<Activation> activations;
  std::vector<Placed> values;
  std::vector<Unallocated> objects;

  // Offsets of the immediates, and indexes of the constants, that are references.
  std::vector<uint32_t> embedded_references;
  std::vector<uint32_t> reference_constants;
  std::vector<DirectCall> calls;
  // With the offsets of their displacements.
  std::vector<std::pair<uint32_t, InlineCache*>> cache_calls;
  std::vector<Assumption> assumptions;
  Belongings belongings;

  // An assumption no longer holds: each of its frames is deoptimized when control comes back to it.
  bool is_invalid = false;
  // Nothing enters it any more, and it is freed once no frame runs it.
  bool is_retired = false;
  std::atomic<uint32_t> failed_guesses = 0;
  // Outdated code stays in use, but only until its successor is ready.
  std::atomic<Guess> outdated_by = Guess::kNone;

  // Only if Options::keep_positions or keep_listings. The positions' callers are among the inlined calls.
  std::vector<Position> positions;
  std::forward_list<Origin> inlined_calls;
  std::vector<StackDepth> depths;
  // Only if Options::keep_listings.
  std::vector<CodeListing::Name> names;

  bool serves_as(Tier wanted) const { return tier >= wanted && outdated_by == Guess::kNone; }
  const Exit& exit_at(const Site& site) const { return exits[&site - sites.data()]; }
};

}  // namespace demi::jit
