// Turns one activation's bytecode into graph: the compiled method's, or that of a method inlined into it.
#pragma once

#include "jit/frontend/operations.h"

namespace demi::jit {

class Parser {
 public:
  // `caller` is at the call that is being inlined, or is null.
  Parser(Builder& builder, Method& method, MethodProfile& profile, Operations* caller, int entry_bci = 0);

  // Returns the result, if there is one, in the builder's block, which is null if the method never returns.
  Node* run(Arguments arguments);
  // The same from the entry offset, with a frame that exists.
  Node* run_from_frame(Slots slots, Node* locked);

 private:
  void parse_instruction();
  void parse_arithmetic();
  void parse_constant();
  void parse_return();

  Builder& b_;
  Frame frame_;
  ControlFlow flow_;
  Operations ops_;
};

}  // namespace demi::jit
