// The three ways into a graph: a call, a loop in an interpreted frame, and a call of a builtin.
#include <algorithm>

#include "jit/frontend/commands.h"
#include "jit/frontend/intrinsics.h"
#include "jit/frontend/parser.h"
#include "runtime/base/tunables.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/bytecode/lock_analysis.h"

namespace demi::jit {
namespace {

Node& parameter(Builder& builder, Type type) {
  std::vector<Type>& types = builder.graph().parameters;
  types.push_back(type);
  return builder.add(Op::kParameter, type, {}, ParameterIndex{static_cast<uint32_t>(types.size() - 1)});
}

std::vector<Node*> receive_arguments(Builder& builder, Method& method) {
  std::vector<Node*> arguments;
  for (Type type : argument_types(method)) arguments.push_back(&parameter(builder, type));
  size_t index = 0;
  if (!method.is_static()) {
    arguments[index]->stamp = declared_stamp(method.holder);
    arguments[index++]->stamp.is_non_null = true;
  }
  for_each_parameter(method.descriptor, [&](Type /*type*/, std::string_view descriptor) {
    arguments[index++]->stamp = builder.stamp_of_descriptor(*method.holder, descriptor);
  });
  return arguments;
}

// The code takes the address of the frame's slots, and what it has locked.
void enter_loop(Builder& builder, Parser& parser, Method& method, int bci) {
  Node& frame = parameter(builder, Type::kLong);
  Node& locked = parameter(builder, Type::kRef);
  std::vector<Node*> slots;
  for (Type type : FrameAnalysis::of(method).slots_at(bci)) {
    auto offset = static_cast<int32_t>(slots.size() * sizeof(Value));
    slots.push_back(type == Type::kVoid ? nullptr : &builder.load(frame, {type, offset}));
  }
  parser.run_from_frame(std::move(slots), method.is_synchronized() ? &locked : nullptr);
}

}  // namespace

std::string obstacle_to_compiling(Method& method) {
  if (method.bytecode.size() > tunables::max_bytecodes)
    return "it has more than " + std::to_string(tunables::max_bytecodes) + " bytes of bytecode";
  if (FrameAnalysis::of(method).has_subroutines()) return "its subroutines (jsr) could not be inlined";
  return has_structured_locking(method) ? "" : "it may not exit just the monitors that it enters";
}

void build_graph(Compilation& compilation) {
  Method& method = *compilation.request.method;
  int loop_bci = compilation.request.loop_bci;
  Builder builder(compilation);
  builder.block = &compilation.graph.new_block(1);
  builder.block->set_dominator(nullptr);
  builder.origin = {&method, std::max(loop_bci, 0)};
  if (is_leaf_builtin(method)) {
    compilation.belongings.read_bytecode_of(*method.holder);
    builder.return_with(call_leaf_builtin(builder, method, receive_arguments(builder, method)));
  } else if (!may_compile(compilation.options, method)) {
    compilation.refusal = "a compile command forbids it";
  } else if (compilation.refusal = obstacle_to_compiling(method); compilation.refusal.empty()) {
    Parser parser(builder, method, MethodProfile::of(method), nullptr, std::max(loop_bci, 0));
    if (loop_bci == kMethodEntry) {
      parser.run(receive_arguments(builder, method));
    } else {
      enter_loop(builder, parser, method, loop_bci);
    }
  }
  for (const Class* klass : builder.finals.inspected()) compilation.belongings.read_bytecode_of(*klass);
  if (compilation.refusal.empty()) compilation.graph.analyze();
}

}  // namespace demi::jit
