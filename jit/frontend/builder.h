// Building the graph: what all the activations that are inlined into one compilation share.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "jit/frontend/compilation.h"
#include "jit/frontend/finals.h"
#include "jit/ir/simplifier.h"
#include "vm/linker/finding.h"

namespace demi::jit {

// A path that has not yet been joined to what follows: its last block, which has no end yet, and its values.
struct Path {
  Block* block;
  std::vector<Node*> values;
};

// `block` is null after a path has ended.
class Builder : public Simplifier {
 public:
  explicit Builder(Compilation& compilation) : Simplifier(compilation.graph), compilation(compilation) {}

  Compilation& compilation;
  Premises& premises = compilation.premises;

  Node& constant(int32_t value) { return graph().constant(value); }
  Node& constant(Type type, Value value) { return graph().constant(type, value.as_long); }
  Node& mirror_of(const Class& klass);
  // The caller tells the premises how it has found the object.
  Node& constant(Object* object);
  // What a field or an element of a constant object holds now.
  Node& constant_in(const Node& object, uint32_t offset, Type type);
  static bool is_zero_in(const Node& object, uint32_t offset, Type type);
  // Valid until the next poll. Null unless the node is a constant object. What is read in it concerns the premises.
  static Object* object_of(const Node& node);

  // These are the VM's, but also note their answers among the premises.
  Class* resolved_class(const Method& user, int index);
  bool is_initialized(const Class& klass);
  // The class that a field descriptor names, if `context` has already loaded it.
  Stamp stamp_of_descriptor(const Class& context, std::string_view descriptor);

  void rely_on(const Class& klass) { compilation.belongings.rely_on(compilation.thread, klass); }
  Node& address(const void* pointer) { return graph().address(Type::kLong, pointer); }
  Node& record_of(const Method& method);

  Node& load(Node& base, Access access, Node* index = nullptr);
  void store(Node& base, Access access, Node& value, Node* index = nullptr);
  Node& load_class(Node& object) { return add(Op::kLoadClass, Type::kInt, {&object}); }
  // Of the class record that `klass` is; it must never change.
  Node& load_from_class(Node& klass, Type type, size_t offset);
  Node& array_length(Node& array);
  Node& narrow(Node& value, Type type);
  // 1 or 0.
  Node& truth(const Comparison& comparison) { return select(comparison, constant(1), constant(0)); }
  // A node that is there for its effect, and perhaps has a state.
  Node& effect(Op op, std::initializer_list<Node*> inputs, FrameState* state, const Payload& payload = {});
  // Only quick code counts.
  void count(const uint32_t& counter);

  template <typename Function>
  Node& call_native(Op op, Function* function, Type result, std::span<Node* const> arguments,
                    Alias alias = kAnyMemory) {
    return call_native(op, NativeCall{reinterpret_cast<const void*>(function), alias}, result, arguments);
  }
  Node& call_native(Op op, NativeCall call, Type result, std::span<Node* const> arguments);

  // Goes on where the comparison holds, and returns the block where it does not. Either is null if that cannot be.
  Block* branch(Comparison comparison, double probability);
  // The same with both sides, whatever is known. The comparison is in its simplest form.
  Block& fork(const Comparison& comparison, double probability);
  // Goes on in the block that a choice leads to.
  Block& new_successor(double probability);
  // Each ends the path. The result is null in a void method.
  void finish(Node& last);
  void deoptimize(Reason reason, FrameState* state);
  void return_with(Node* result);
  Path leave(std::vector<Node*> values) { return {std::exchange(block, nullptr), std::move(values)}; }
  // Goes on after all the paths, and returns their values: a phi where they differ, and null where the first has null.
  std::vector<Node*> merge(std::vector<Path>& paths);

  // What the builder has seen stored in new objects says what a later load will probably give.
  void note_store(Node& object, int32_t offset, Node& value);
  void note_load(Node& load);
  // Null if there is no such hint.
  Class* probable_class(Node& object);
  bool has_hint(const Node& object) const { return probable_.contains(&object); }

  // Arrays whose elements never change once they are not zero, by how many dimensions that holds for.
  std::map<const Node*, int> stable_arrays;
  Finals finals;
  // Objects that Unsafe has written into, whose finals are no longer believed.
  std::set<const Node*> tampered;
  bool has_allocated = false;

 private:
  Node& probable_value(Node& value);

  std::vector<Node*> objects_;
  std::map<std::pair<const Node*, int32_t>, Node*> stored_;
  std::map<const Node*, Node*> probable_;
};

// As they are on the operand stack, with the receiver's first.
std::vector<Type> argument_types(const Method& method);

}  // namespace demi::jit
