// Plans one call: binds it early, or follows a dispatch strategy; then expands, inlines or calls each known target.
#pragma once

#include <string>

#include "jit/dispatch/strategy.h"
#include "jit/frontend/operations.h"
#include "vm/profile/site_counts.h"

namespace demi::jit {

class CallPlanner {
 public:
  explicit CallPlanner(Operations& ops) : ops_(ops), b_(ops.builder), frame_(ops.frame) {}

  // The receiver, if there is one, has been checked. Returns the result, or null.
  Node* call(const CallTarget& target, Arguments arguments, bool has_receiver);
  // For --count-sites. What the call leads to is not counted again.
  void count_site(Node* receiver, Outcome outcome, InlineCache* cache = nullptr);

 private:
  Node* call_known(Method& callee, Arguments arguments);
  Node* call_linker(Method& linker, Arguments arguments);

  // virtual_calls.cpp
  Node* call_virtual(const CallTarget& target, Arguments arguments, bool has_profile);
  Method* bind_early(const CallTarget& target, Node& receiver, const Strategy& strategy, std::string& reason);
  void watch_receiver(const CallTarget& target, Node& receiver);
  CallSite describe_site(const CallTarget& target, Node& receiver, bool has_profile);
  Node* call_by_plan(const DispatchPlan& plan, const CallTarget& target, Arguments arguments, const Strategy& strategy);
  Node* call_fallback(const DispatchPlan& plan, const CallTarget& target, Arguments arguments,
                      const Strategy& strategy);

  Operations& ops_;
  Builder& b_;
  Frame& frame_;
};

}  // namespace demi::jit
