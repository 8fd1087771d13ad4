#include "jit/frontend/builder_chains.h"

#include <algorithm>
#include <map>
#include <vector>

#include "jit/frontend/calls.h"
#include "jit/frontend/choosing.h"
#include "jit/frontend/inlining.h"
#include "jit/frontend/intrinsics.h"
#include "jit/frontend/text_pieces.h"
#include "runtime/base/tunables.h"
#include "vm/bytecode/frame_analysis.h"
#include "vm/bytecode/stack_effect.h"
#include "vm/library/jdk.h"
#include "vm/library/string_view.h"
#include "vm/linker/call_target.h"
#include "vm/loader/loader.h"

namespace demi::jit {
namespace {

bool is_builder(const Class& klass) { return jdk::string_builder.is(klass) || jdk::string_buffer.is(klass); }

// As in the descriptor.
std::string_view parameters_of(const Method& method) {
  return method.descriptor.substr(1, method.descriptor.find(')') - 1);
}

bool is_piece(std::string_view type) {
  return type == jdk::kStringDescriptor || type == "Z" || type == "C" || type == "I" || type == "J";
}

// StringBuilder.append(Object) is inlined, and then appends a string.
bool is_append(const Method& method) {
  std::string_view type = parameters_of(method);
  return method.name == "append" &&
         (is_piece(type) || (jdk::string_builder.is(*method.holder) && type == jdk::object.descriptor()));
}

bool is_end(const Method& method) { return method.name == "toString"; }

bool is_entered_only_at_start(const Method& method, int start, int end) {
  bool is_entered = false;
  auto note = [&](int target) { is_entered |= target >= start && target <= end; };
  for (const Instruction& instruction : Instructions(method.bytecode)) {
    if (instruction.bci < start || instruction.bci > end) for_each_target(method.bytecode, instruction, note);
  }
  for (int index = method.handler_count(); index-- > 0;) note(method.handler(index).target);
  return !is_entered;
}

// Whether the builder that the current instruction leaves on top of the stack is that of a chain. The code for an
// argument may branch, but only forwards, and not past the call that takes it.
bool starts_chain(const Frame& frame, const Class& klass) {
  Method& method = frame.method;
  int start = frame.instruction().next();
  // The slots above the builder, here and at the targets that are still ahead.
  constexpr int kUnreached = -1;
  int above = 0;
  std::map<int, int> targets;
  for (int bci = start; bci < std::ssize(method.bytecode);) {
    Instruction instruction = decode(method.bytecode, bci);
    if (auto joined = targets.extract(bci)) above = joined.mapped();
    if (above == kUnreached || instruction.flow() > Flow::kJump) return false;
    StackEffect effect = stack_effect(method, instruction);
    if (effect.popped > above) {
      const CallTarget* call = instruction.opcode == Opcode::kInvokevirtual ? resolved_call(method, bci) : nullptr;
      if (call == nullptr || call->method->holder != &klass || effect.popped != above + 1 || !targets.empty()) {
        return false;
      }
      if (is_end(*call->method)) {
        return (frame.profile.marks(bci) & mark_of(Reason::kIntrinsic)) == 0 &&
               is_entered_only_at_start(method, start, bci);
      }
      if (!is_append(*call->method)) return false;
      above = 0;
    } else {
      above += is_shuffle(instruction.opcode) ? std::ssize(info(instruction.opcode).pushes) : slot_count(effect.pushed);
      above -= effect.popped;
    }
    if (instruction.flow() != Flow::kNext) {
      if (instruction.operand <= bci) return false;
      targets[instruction.operand] = above;
    }
    if (!instruction.falls_through()) above = kUnreached;
    bci = instruction.next();
  }
  return false;
}

Node& new_chain(Graph& graph, Class& klass, std::span<Node* const> values, std::span<const Access> types) {
  VirtualObject shape{&klass, kChainOfAppends, graph.keep(types)};
  Node& chain = graph.new_node(Op::kVirtual, Type::kRef, values, Dissolved{&graph.make(shape)});
  chain.stamp = Stamp::exactly(klass);
  return chain;
}

Node& extended(Graph& graph, const Node& chain, Type type, Node& value) {
  const VirtualObject& shape = *chain.as<Dissolved>().shape;
  std::vector<Node*> values(chain.inputs.begin(), chain.inputs.end());
  std::vector<Access> types(shape.fields.begin(), shape.fields.end());
  values.push_back(&value);
  types.push_back({type});
  return new_chain(graph, *shape.klass, values, types);
}

bool start_chain(Operations& ops, const Method& constructor, Arguments arguments) {
  Builder& b = ops.builder;
  Frame& frame = ops.frame;
  std::string_view type = parameters_of(constructor);
  const Options& options = b.compilation.options;
  if (!b.compilation.is_full() || !options.inlining || !options.is_enabled(kBuilderChains) ||
      frame.has_failed(Reason::kIntrinsic) || !(type.empty() || type == "I" || type == jdk::kStringDescriptor)) {
    return false;
  }
  for (const Class* klass : {constructor.holder, constructor.holder->super}) {
    if (std::ranges::any_of(klass->methods, [](const Method& each) { return each.successor != nullptr; })) return false;
    b.compilation.belongings.read_bytecode_of(*klass);
  }
  Slots slots = frame.live_slots(frame.instruction().next());
  if (slots.size() == frame.method.max_locals || slots.back() != arguments[0] || !arguments[0]->is(Op::kNew) ||
      std::ranges::count(slots, arguments[0]) != 1 || !starts_chain(frame, *constructor.holder)) {
    return false;
  }
  CallPlanner(ops).count_site(arguments[0], Outcome::kUntested);
  Node* chain = &new_chain(b.graph(), *constructor.holder, {}, {});
  if (type == "I") {
    ops.guard({{Condition::kBelow}, arguments[1], &b.constant(kLongestPlainText)}, Reason::kIntrinsic);
  } else if (!type.empty()) {
    ops.guard({{Condition::kNotEqual}, arguments[1], &b.graph().null()}, Reason::kIntrinsic);
    chain = &extended(b.graph(), *chain, Type::kRef, *arguments[1]);
  }
  frame.pop(Type::kRef);
  frame.push(*chain);
  return true;
}

Node& new_string(Operations& ops, Node& bytes, Node& coder) {
  Node& string = ops.allocate(jdk::string.get());
  auto set = [&](Type type, KnownFieldBase& field, Node& value) {
    Access access{type, static_cast<int32_t>(field.offset()), low_address(field.find_in(jdk::string.get()))};
    ops.builder.store(string, access, value);
    ops.builder.set_immutable(string, access, value);
  };
  set(Type::kRef, jdk::string.value, bytes);
  set(Type::kByte, jdk::string.coder, coder);
  return string;
}

// It has no effect but on new objects, so the interpreter can repeat the call at any point.
void finish_chain(Operations& ops, const Node& chain) {
  Builder& b = ops.builder;
  std::vector<TextPiece> pieces;
  Node* total = &b.graph().constant(Type::kLong, 0);
  Node* coder = &b.constant(kLatin1);
  for (size_t i = 0; i < chain.inputs.size(); ++i) {
    Type type = chain.as<Dissolved>().shape->fields[i].type;
    if (type == Type::kRef && !ops.frame.has_failed(Reason::kNull)) {
      ops.guard({{Condition::kNotEqual}, &chain.input(i), &b.graph().null()}, Reason::kNull);
    }
    const TextPiece& piece = pieces.emplace_back(b, type, chain.input(i));
    total = &b.add(Op::kAdd, Type::kLong, {total, &b.add(Op::kConvert, Type::kLong, {&piece.length()})});
    coder = &b.add(Op::kOr, Type::kInt, {coder, &piece.coder()});
  }

  // For no characters the library gives the literal.
  Node& last = b.add(Op::kSub, Type::kLong, {total, &b.graph().constant(Type::kLong, 1)});
  ops.exit_unless({{Condition::kBelow}, &last, &b.graph().constant(Type::kLong, kLongestPlainText)},
                  Reason::kIntrinsic);
  if (b.block == nullptr) return;

  Comparison is_latin1{{Condition::kEqual}, coder, &b.constant(kLatin1)};
  if (!ops.frame.has_failed(Reason::kUnreached) && !b.decide(is_latin1)) {
    ops.guard(is_latin1, Reason::kUnreached);
    coder = &b.constant(kLatin1);
    is_latin1 = {{Condition::kEqual}, coder, coder};
  }
  Node& size = b.add(Op::kShl, Type::kInt, {&b.add(Op::kConvert, Type::kInt, {total}), coder});
  Node& bytes = ops.allocate_array(b.graph().constant(primitive_array_class(Type::kByte)), Type::kByte, size);
  auto write_all = [&](int8_t chosen) {
    Node* at = &b.constant(0);
    for (const TextPiece& piece : pieces) {
      piece.write(bytes, *at, chosen);
      at = &b.add(Op::kAdd, Type::kInt, {at, &piece.length()});
    }
  };
  choose(
      b, is_latin1, 1 - tunables::utf16_probability, [&] { write_all(kLatin1); }, [&] { write_all(kUtf16); });
  ops.frame.push(new_string(ops, bytes, *coder));
}

}  // namespace

bool parse_chained_call(Operations& ops, Method& callee, Arguments arguments) {
  if (!is_builder(*callee.holder) || callee.is_static()) return false;
  if (callee.is_constructor()) return start_chain(ops, callee, arguments);
  if (!arguments[0]->is(Op::kVirtual)) return false;
  CallPlanner(ops).count_site(arguments[0], Outcome::kUntested);
  std::string_view type = parameters_of(callee);
  if (is_end(callee)) {
    finish_chain(ops, *arguments[0]);
  } else if (is_piece(type)) {
    Node& value = type == "C" ? ops.builder.narrow(*arguments[1], Type::kChar) : *arguments[1];
    ops.frame.push(extended(ops.builder.graph(), *arguments[0], type_of_letter(type[0]), value));
  } else if (Node* chain = *try_inlining(ops, callee, arguments); ops.builder.block != nullptr) {
    ops.frame.push(*chain);
  }
  return true;
}

}  // namespace demi::jit
