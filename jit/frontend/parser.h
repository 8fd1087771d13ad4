// Turns one activation's bytecode into graph: the compiled method's, or that of a method inlined into it. Its parts are
// in parse_*.cpp. Whatever is rare is left to the interpreter, by a guard or an exit: code that has never run, entries
// of the constant pool that are not resolved, and every exception that the VM itself throws.
#pragma once

#include <optional>
#include <vector>

#include "jit/dispatch/strategy.h"
#include "jit/frontend/builder.h"
#include "jit/frontend/flow_map.h"
#include "jit/ir/call_info.h"
#include "vm/bytecode/instruction.h"
#include "vm/library/known.h"
#include "vm/profile/profile.h"
#include "vm/profile/site_counts.h"

namespace demi::jit {

// One node for each value.
using Arguments = std::span<Node* const>;

class Parser {
 public:
  Parser(Builder& builder, Method& method, MethodProfile& profile, Parser* caller, int entry_bci = 0);

  bool is_reducible() const { return flow_.is_reducible(); }
  // Returns the result, if there is one, in the builder's block, which is null if the method never returns.
  Node* run(Arguments arguments);
  // The same from the entry offset, with a frame that exists.
  Node* run_from_frame(std::vector<Node*> slots, Node* locked);

  // What intrinsics need. Each guard repeats the current instruction in the interpreter if it fails.
  Builder& builder() const { return b_; }
  void guard(Comparison comparison, Reason reason);
  // Like a guard, but it stays a branch: it is never moved, and never taken unless the comparison really fails.
  void exit_unless(const Comparison& comparison, Reason reason);
  // The guard of a Java check, whose failure is an exception of that class.
  void check(Comparison comparison, Reason reason, KnownClass& exception);
  void check_not_null(Node& object);
  // Null unless this activation is inlined.
  const Method* calling_method() const { return caller_ == nullptr ? nullptr : &caller_->method_; }
  bool has_failed(Reason guess) const { return (profile_.marks(instruction_.bci) & mark_of(guess)) != 0; }
  Node& allocate(Class& klass);
  Node& allocate_array(Node& array_class, Type element, Node& length);
  // A real call, whatever the method.
  Node* call_directly(Method& callee, Arguments arguments);

 private:
  struct OpenLoop {
    Block* header;
    // The phis, and the values that the loop does not change.
    std::vector<Node*> slots;
    std::vector<Path> back_edges;
  };

  // parser.cpp: the frame, and the walk over blocks.
  void push(Node& value);
  Node& pop(Type type);
  std::vector<Node*> live_slots(int bci, size_t depth) const;
  FrameState* make_state(Resume resume, int bci, std::vector<Node*> slots);
  FrameState* state_before();
  bool wants_checkpoint() const;
  FrameState* state_awaiting();
  void deoptimize(Reason reason, FrameState* state);
  void parse_block(int index);
  void open_loop(const FlowMap::Loop& loop);
  void close_loop(int index);
  double loop_frequency();
  void parse_instruction();
  void parse_arithmetic();
  void parse_constant();
  void count(const uint32_t& counter);

  // parse_control.cpp
  void go_to(int bci);
  void parse_branch();
  void parse_switch();
  struct SwitchRange;
  void choose_range(Node& key, std::span<const SwitchRange> ranges, uint32_t* counters);
  BranchProfile branch_counts(int bci) const;
  void parse_return();
  bool intercepts_exceptions() const;
  bool ignores(const Class& exception) const;
  void throw_exception(Node& exception);

  // parse_fields.cpp
  void parse_field();
  bool is_constructing(const Class& klass) const;
  Node& load_field(Node& base, const Field& field);

  // parse_arrays.cpp
  void check_element(Node& array, Node& index);
  void parse_array_load();
  void parse_array_store();
  void check_store(Node& array, Node& value);
  void parse_new_array();
  Node& allocate_arrays(Class& klass, Arguments lengths);

  // parse_objects.cpp
  void ensure_initialized(Class& klass);
  void parse_new();
  void parse_type_test();
  void parse_monitor();
  void record_type(Node& object);
  TypeProfile type_counts() const;
  // The reason for a guess about a class here, unless such guesses have failed too often.
  std::optional<Reason> class_guess() const;

  // parse_calls.cpp
  void parse_invoke();
  Node* call_linker(Method& linker, Arguments arguments);
  Node* emit_call(CallInfo info, const Method& signature, Arguments arguments, Node* extra = nullptr);
  void count_site(Node* receiver, Outcome outcome, const InlineCache* cache = nullptr);
  void report(EventKind kind, std::string_view choice, std::string reason,
              std::vector<const Class*> classes = {}) const;

  // parse_dispatch.cpp
  Node* call_virtual(const CallTarget& target, Arguments arguments, bool has_profile);
  Method* bind_early(const CallTarget& target, Node& receiver, const Strategy& strategy, std::string& reason);
  CallSite describe_site(const CallTarget& target, Node& receiver, bool has_profile);
  Node* call_by_plan(const DispatchPlan& plan, const CallTarget& target, Arguments arguments, const Strategy& strategy);
  Node* call_fallback(const DispatchPlan& plan, const CallTarget& target, Arguments arguments,
                      const Strategy& strategy);

  // parse_inlining.cpp
  Node* call_known(Method& callee, Arguments arguments);
  std::string_view inlining_obstacle(Method& callee, Arguments arguments) const;
  MethodProfile& profile_for(Method& callee);

  Builder& b_;
  Method& method_;
  MethodProfile& profile_;
  Parser* caller_;
  FrameState* caller_state_;
  int depth_;
  FlowMap flow_;
  double entry_frequency_ = 1;

  // By block of the flow map.
  std::vector<std::vector<Path>> incoming_;
  std::map<int, OpenLoop> open_loops_;
  std::vector<Path> returns_;

  int block_index_ = 0;
  Instruction instruction_{};
  // The local variables, then the operand stack up to top_. Popping leaves the values there, so that the frame as it
  // was before the instruction can be described until something is pushed.
  std::vector<Node*> slots_;
  size_t top_ = 0;
  size_t top_before_ = 0;
  Node* locked_ = nullptr;
  FrameState* state_before_ = nullptr;
  FrameState* state_awaiting_ = nullptr;
  // The call at this instruction has been counted for --count-sites, and what it leads to must not be.
  bool is_counted_ = false;
};

}  // namespace demi::jit
