#include "jit/frontend/intrinsics.h"

#include "runtime/base/tunables.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"

namespace demi::jit {
namespace {

Node& call_plain(Builder& builder, const PlainFunction& plain, Type result, Arguments arguments) {
  // By Touch.
  constexpr std::array kCalls{Op::kCallPure, Op::kCallReader, Op::kCallWriter};
  arguments = arguments.first(std::min(arguments.size(), kMostPlainArguments));
  Alias alias = plain.elements == Type::kVoid ? kAnyMemory : array_alias(plain.elements);
  return builder.call_native(kCalls[static_cast<size_t>(plain.touch)], {plain.address, alias}, result, arguments);
}

const PlainFunction* plain_function_of(const Method& method) {
  const BuiltinMethod* builtin = find_builtin(method);
  return builtin != nullptr && !method.is_synchronized() ? builtin->plain : nullptr;
}

}  // namespace

Node* IntrinsicCall::or_call(const Comparison& comparison, const std::function<Node*()>& finish) const {
  if (!ops.frame.has_failed(Reason::kIntrinsic)) {
    ops.exit_unless(comparison, Reason::kIntrinsic);
    return builder.block != nullptr ? finish() : done();
  }
  Block* otherwise = builder.branch(comparison, 1 - tunables::rare_probability);
  std::vector<Path> paths;
  auto leave = [&](Node* result) { paths.push_back(builder.leave({result_type() == Type::kVoid ? done() : result})); };
  if (builder.block != nullptr) leave(finish());
  builder.block = otherwise;
  if (builder.block != nullptr) leave(ops.call_directly(callee, arguments));
  return builder.merge(paths)[0];
}

bool Intrinsic::matches(const Method& method) const {
  if (!holder.is(*method.holder)) return false;
  bool has_name = name.back() == '*' ? method.name.starts_with(name.substr(0, name.size() - 1)) : method.name == name;
  return has_name && fits_pattern(method.descriptor, descriptor);
}

IntrinsicTable::IntrinsicTable(std::span<const Intrinsic> intrinsics) noexcept
    : intrinsics_(intrinsics), next_(std::exchange(newest_, this)) {}

Node* expand_intrinsic(Operations& ops, Method& callee, Arguments arguments) {
  if (!callee.holder->loader->is_boot()) return nullptr;
  IntrinsicCall call{ops, ops.builder, callee, arguments};
  bool is_enabled = ops.builder.compilation.options.is_enabled(kIntrinsicsPart);
  const IntrinsicTable* first = is_enabled ? IntrinsicTable::newest() : nullptr;
  for (const IntrinsicTable* table = first; table != nullptr; table = table->next()) {
    for (const Intrinsic& intrinsic : table->intrinsics()) {
      if (!intrinsic.matches(callee)) continue;
      if (!intrinsic.calls_on_failure && ops.frame.has_failed(Reason::kIntrinsic)) continue;
      if (Node* result = intrinsic.expand(call)) return result;
    }
  }
  const PlainFunction* plain = plain_function_of(callee);
  return plain != nullptr && plain->is_in_pieces ? call_in_pieces(call) : nullptr;
}

Node* call_in_pieces(const IntrinsicCall& call) {
  Node& result = call_plain(call.builder, *plain_function_of(call.callee), Type::kInt, call.arguments);
  return call.or_call({{Condition::kNotEqual}, &result, &call.builder.constant(kUnfinished)}, [&] { return &result; });
}

bool is_leaf_builtin(const Method& method) {
  const PlainFunction* plain = plain_function_of(method);
  return plain != nullptr && !plain->is_in_pieces;
}

Node* call_leaf_builtin(Builder& builder, const Method& callee, Arguments arguments) {
  Node& result = call_plain(builder, *plain_function_of(callee), stack_type(callee.result_type), arguments);
  return callee.result_type == Type::kVoid ? nullptr : &result;
}

void note_boxing(Builder& builder, const Method& callee, Arguments arguments, Node* result) {
  const jdk::Box* box = jdk::box_of(*callee.holder);
  if (box == nullptr || !box->value_of.is(callee)) return;
  builder.assume({{Condition::kNotEqual}, result, &builder.graph().null()});
  builder.set_immutable(*result, {box->type, static_cast<int32_t>(box->value.offset())}, *arguments[0]);
}

}  // namespace demi::jit
