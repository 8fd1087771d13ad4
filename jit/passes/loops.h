// What the loop passes share: adding code in front of a loop, and recognizing a counted one.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "jit/ir/simplifier.h"
#include "jit/passes/editing.h"
#include "jit/passes/linear_sum.h"

namespace demi::jit {

// The one that ends its preheader, or null.
Node* checkpoint_before(const Loop& loop);
// False if there is no checkpoint, or if a guard with this reason has failed there before.
bool may_guess(const Node* checkpoint, Reason reason);

// Adds nodes to the end of a loop's preheader, through a simplifier, for as long as it lives.
class Preheader {
 public:
  Preheader(Simplifier& simplifier, const Loop& loop);
  ~Preheader();
  Preheader(const Preheader&) = delete;
  Preheader& operator=(const Preheader&) = delete;

  bool may_guess(Reason reason) const { return jit::may_guess(checkpoint_, reason); }
  // Makes sure of the comparison, with a guard unless it is certain. False if that takes a guess that may not be made.
  bool require(Comparison comparison, Reason reason);

 private:
  Simplifier& simplifier_;
  Block& block_;
  Node* jump_;
  Node* checkpoint_;
};

// Makes a node, without folding it, before the end of a block.
inline Node& insert_at_end(Graph& graph, Block& block, Op op, ValueType type, std::initializer_list<Node*> inputs,
                           const Payload& payload = {}) {
  Node& node = graph.new_node(op, type, inputs, payload);
  insert_at_end(block, node);
  return node;
}

// In nodes.
size_t size_of(const Loop& loop);
// How many times the loop goes round for each entry, by the profile.
inline double trip_count(const Loop& loop) { return loop.latch().frequency / loop.preheader().frequency; }

// Whether its size says how long one iteration takes, and how many iterations may then run between two polls.
bool has_bounded_body(const Loop& loop);
int32_t unpolled_iterations(const Loop& loop);

// Whether it is innermost, and none of its calls has a handler, which could not serve two.
bool can_peel(const Loop& loop);
// Copies the loop's blocks and their edges, with a way in from `entry`, and returns the copy of the header.
enum class BackEdge : uint8_t { kToCopy, kToOriginal };
Block& copy_loop(Duplicator& duplicator, const Loop& loop, Block& entry, BackEdge back_edge,
                 const std::function<double(const Block&)>& frequency_of_copy);
// Puts a copy of the loop's blocks in front of it, to run so often, and returns the copy of the header.
Block& peel_iteration(Duplicator& duplicator, const Loop& loop, double frequency);
// For a header that has just been given its preheader as its second predecessor.
void swap_entries(Block& header);

// A phi of a loop's header to which each iteration adds the same integer.
struct Induction {
  Node* phi;
  Node* start;
  Node* step;
};
std::optional<Induction> as_induction(const Loop& loop, Node& node);
// What each iteration adds to a sum of invariants and inductions, if that is a constant.
std::optional<int32_t> stride_of(const Loop& loop, const LinearSum& sum);
inline bool is_one_element(std::optional<int32_t> stride) { return stride && (*stride == 1 || *stride == -1); }
// Adds the value that a sum with a stride has in the first iteration.
Node& first_value(Simplifier& preheader, const Loop& loop, const LinearSum& sum);
// What each iteration adds to a long, if that is a constant. It wraps round as longs do, and holds only while the ints
// that it adds to `widened` do not.
std::optional<int64_t> long_stride_of(const Loop& loop, Node& value, std::vector<Node*>& widened);
// Adds the value that such a long, or a part of it, has in the first iteration.
Node& first_long(Simplifier& preheader, const Loop& loop, Node& value);
// Whether it loads or stores an element of an array, as the bytecodes do.
bool is_element_access(const Node& node);

// A loop that goes on only while `counter.phi + offset` has not reached or passed `limit`.
struct CountedLoop {
  Induction counter;
  int32_t offset;
  // kLess, kLessOrEqual, kGreater, kGreaterOrEqual, or kNotEqual with a step of one.
  Condition condition;
  Node* limit;
  // An If that runs on every iteration.
  Node* test;

  bool counts_up() const {
    if (condition == Condition::kNotEqual) return counter.step->is_constant(1);
    return condition == Condition::kLess || condition == Condition::kLessOrEqual;
  }
  bool is_inclusive() const { return condition == Condition::kLessOrEqual || condition == Condition::kGreaterOrEqual; }
};
std::optional<CountedLoop> as_counted(const Loop& loop, Type counter = Type::kInt);
// Whether its step is a small constant, and its header ends in the test.
bool has_small_steps(const Loop& loop, const CountedLoop& counted);
// Whether it can be peeled, and its header may safely run twice.
bool can_repeat_header(const Loop& loop);
// One that is both.
std::optional<CountedLoop> as_divisible(const Loop& loop, Type counter = Type::kInt);
// Adds the limit that the tested value must not have reached if the next `iterations` are all to run.
Node& limit_for_several(Simplifier& preheader, const CountedLoop& counted, int iterations);
// Puts a loop in front of a divisible one, which does so many of its iterations at once for as long as the tested value
// has not reached `limit`, and goes round so often. The old loop does the rest.
void copy_in_front(Graph& graph, Duplicator& duplicator, const Loop& loop, const CountedLoop& counted, Node& limit,
                   int iterations, double rounds);
// Wraps a loop in one that repeats its test and takes its poll. The header ends in that test and may run twice.
// `shorten` makes the inner loop end sooner, with code that it adds to the outer header. The caller analyzes the graph.
void add_outer_loop(Graph& graph, const Loop& loop, const CountedLoop& counted,
                    const std::function<void(Block&)>& shorten);
// How far the counter may go between two polls.
int32_t strip_length(const Loop& loop, const CountedLoop& counted);
// Adds an outer loop that comes round after each strip. The counter is an int that never wraps round.
void cut_into_strips(Graph& graph, const Loop& loop, const CountedLoop& counted);
// Scales the frequencies of a loop that is left fewer than `iterations` by one in front of it.
void leave_remainder(const Loop& loop, double entries, int iterations);

}  // namespace demi::jit
