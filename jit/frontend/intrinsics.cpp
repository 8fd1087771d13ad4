#include "jit/frontend/intrinsics.h"

#include "runtime/base/tunables.h"
#include "vm/library/jdk.h"
#include "vm/loader/loader.h"
#include "vm/natives/kernels/kernel.h"

namespace demi::jit {
namespace {

constexpr size_t kLeafSlots = 4;

int64_t run_leaf(Builtin function, Thread& thread, int64_t first, int64_t second, int64_t third, int64_t fourth) {
  std::array<Value, kLeafSlots> slots{first, second, third, fourth};
  return function(thread, slots.data()).as_long;
}

Type integer_type_for(Type type) { return type == Type::kDouble ? Type::kLong : Type::kInt; }

Node& call_kernel(Builder& builder, const Kernel& kernel, Type result, Arguments arguments) {
  // By Touch.
  constexpr std::array kCalls{Op::kCallPure, Op::kCallReader, Op::kCallWriter};
  arguments = arguments.first(std::min(arguments.size(), kMostKernelArguments));
  return builder.call_native(kCalls[static_cast<size_t>(kernel.touch)], kernel.function, result, arguments,
                             kernel.elements == Type::kVoid ? kAnyMemory : array_alias(kernel.elements));
}

Node* call_in_pieces(const IntrinsicCall& call, const Kernel& kernel) {
  Node& result = call_kernel(call.builder, kernel, Type::kInt, call.arguments);
  return call.or_call({{Condition::kNotEqual}, &result, &call.builder.constant(kUnfinished)}, [&] { return &result; });
}

}  // namespace

Node* IntrinsicCall::or_call(const Comparison& comparison, const std::function<Node*()>& finish) const {
  if (!ops.frame.has_failed(Reason::kIntrinsic)) {
    ops.exit_unless(comparison, Reason::kIntrinsic);
    return builder.block != nullptr ? finish() : done();
  }
  Block* otherwise = builder.branch(comparison, 1 - tunables::kRareProbability);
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
  for (const IntrinsicTable* table = IntrinsicTable::newest(); table != nullptr; table = table->next()) {
    for (const Intrinsic& intrinsic : table->intrinsics()) {
      if (!intrinsic.matches(callee)) continue;
      if (!intrinsic.calls_on_failure && ops.frame.has_failed(Reason::kIntrinsic)) continue;
      if (Node* result = intrinsic.expand(call)) return result;
    }
  }
  const BuiltinMethod* builtin = find_builtin(callee);
  const Kernel* kernel = builtin != nullptr ? builtin->kernel : nullptr;
  return kernel != nullptr && kernel->is_in_pieces ? call_in_pieces(call, *kernel) : nullptr;
}

bool is_leaf_builtin(const Method& method) {
  const BuiltinMethod* builtin = find_builtin(method);
  if (builtin == nullptr || !builtin->is_leaf || method.is_synchronized()) return false;
  return builtin->kernel != nullptr ? !builtin->kernel->is_in_pieces : method.argument_slots <= kLeafSlots;
}

Node* call_leaf_builtin(Builder& builder, const Method& callee, Arguments arguments) {
  const BuiltinMethod& builtin = *find_builtin(callee);
  std::vector<Node*> inputs;
  if (builtin.kernel == nullptr) {
    inputs = {&builder.address(reinterpret_cast<void*>(builtin.function)),
              &builder.add(Op::kCurrentThread, Type::kLong, {})};
  }
  for (Node* argument : arguments) {
    inputs.push_back(argument->is_floating() ? &builder.add(Op::kBitcast, integer_type_for(argument->type), {argument})
                                             : argument);
    if (builtin.kernel == nullptr && slot_count(argument->type) == 2) inputs.push_back(&builder.constant(0));
  }
  Type type = stack_type(callee.result_type);
  bool is_floating = type == Type::kFloat || type == Type::kDouble;
  Type returned = is_floating ? integer_type_for(type) : type;
  // StrictMath's functions touch no memory, and so spoil nothing that is known of it.
  bool is_pure = jdk::strict_math.is(*callee.holder) && inputs.size() <= 4;
  Node& result = builtin.kernel != nullptr
                     ? call_kernel(builder, *builtin.kernel, returned, inputs)
                     : builder.call_native(is_pure ? Op::kCallPure : Op::kCallWriter, run_leaf, returned, inputs);
  if (type == Type::kVoid) return nullptr;
  return is_floating ? &builder.add(Op::kBitcast, type, {&result}) : &result;
}

void note_boxing(Builder& builder, const Method& callee, Arguments arguments, Node* result) {
  const jdk::Box* box = jdk::box_of(*callee.holder);
  if (box == nullptr || !box->value_of.is(callee)) return;
  builder.assume({{Condition::kNotEqual}, result, &builder.graph().null()});
  builder.set_immutable(*result, {box->type, static_cast<int32_t>(box->value.offset())}, *arguments[0]);
}

}  // namespace demi::jit
