// Copying arrays and objects.
#include "vm/objects/arrays.h"

#include <array>
#include <cstring>
#include <vector>

#include "jit/frontend/instructions.h"
#include "jit/frontend/intrinsics.h"
#include "runtime/base/tunables.h"
#include "runtime/heap/heap.h"
#include "runtime/threads/pieces.h"
#include "vm/library/jdk.h"
#include "vm/natives/kernels/short_moves.h"

namespace demi::jit {
namespace {

[[gnu::always_inline]] inline bool is_plain_copy(Array* from, int32_t from_index, Array* to, int32_t to_index,
                                                 int32_t count, size_t element_bytes) {
  return (from_index | to_index) >= 0 && static_cast<uint32_t>(count) <= kPieceBytes / element_bytes &&
         count <= from->length - from_index && count <= to->length - to_index;
}

// These two return zero if System.arraycopy would throw, or needs more than one piece. It may then start again. Both
// arrays of the first are of one primitive type, if they are not null.
template <typename Element>
int32_t try_copy_primitives(Array* from, int32_t from_index, Array* to, int32_t to_index, int32_t count) {
  if (from == nullptr || to == nullptr || !is_plain_copy(from, from_index, to, to_index, count, sizeof(Element)))
    return 0;
  move_short(reinterpret_cast<char*>(to->data<Element>() + to_index),
             reinterpret_cast<char*>(from->data<Element>() + from_index), sizeof(Element) * count);
  return 1;
}

// By size_shift().
constexpr std::array kPrimitiveCopies{try_copy_primitives<uint8_t>, try_copy_primitives<uint16_t>,
                                      try_copy_primitives<uint32_t>, try_copy_primitives<uint64_t>};

int32_t move_references(Array* from, int32_t from_index, Array* to, int32_t to_index, int32_t count) {
  auto* source = reinterpret_cast<char*>(from->data<Ref>() + from_index);
  auto* target = reinterpret_cast<char*>(to->data<Ref>() + to_index);
  size_t bytes = sizeof(Ref) * count;
  Cards::store_in_bulk(target, bytes, [&] { move_short(target, source, bytes); });
  return 1;
}

[[gnu::noinline]] int32_t try_copy_unlike(Array* from, int32_t from_index, Array* to, int32_t to_index, int32_t count) {
  if (from->klass->is_subtype_of(*to->klass)) return move_references(from, from_index, to, to_index, count);
  Pieces pieces{.is_all_or_nothing = true};
  return copy_fitting(pieces, from, from_index, to, to_index, count) && !pieces.has_more ? 1 : 0;
}

[[gnu::flatten]] int32_t try_copy(Array* from, int32_t from_index, Array* to, int32_t to_index, int32_t count) {
  if (from == nullptr || to == nullptr) return 0;
  Type type = from->klass->element_type;
  if (type == Type::kVoid || type != to->klass->element_type) return 0;
  if (type != Type::kRef) return kPrimitiveCopies[size_shift(type)](from, from_index, to, to_index, count);
  if (!is_plain_copy(from, from_index, to, to_index, count, sizeof(Ref))) return 0;
  if (from->klass != to->klass) return try_copy_unlike(from, from_index, to, to_index, count);
  return move_references(from, from_index, to, to_index, count);
}

// Null unless the object may be cloned, needs no more than its bytes copied, and fits the thread's buffer. That is
// young, so there is no barrier.
Object* try_clone(Thread& thread, Object* original) {
  Class& klass = *original->klass;
  if (!jdk::cloneable.is_supertype_of(klass) || klass.has_finalizer) return nullptr;
  int32_t length = klass.is_array() ? as_array(original)->length : 0;
  size_t bytes = klass.is_array() ? array_size(klass.element_type, length) : klass.instance_size;
  if (thread.allocation_top + bytes > thread.allocation_end) return nullptr;
  Object* twin = try_allocate(thread, klass, bytes, length);
  move_short(&twin->at<char>(kHeaderSize), &original->at<char>(kHeaderSize), bytes - kHeaderSize);
  return twin;
}

Type element_of(const IntrinsicCall& call, const Node& array) {
  const Class* klass = call.builder.stamp(array).klass;
  return klass == nullptr ? Type::kVoid : klass->element_type;
}

Node& copy(const IntrinsicCall& call, Type element, Arguments arguments) {
  bool is_plain = element != Type::kVoid && element != Type::kRef &&
                  element_of(call, *arguments[0]) == element_of(call, *arguments[2]);
  return call.builder.call_native(Op::kCallWriter, is_plain ? kPrimitiveCopies[size_shift(element)] : try_copy,
                                  Type::kInt, arguments, element == Type::kVoid ? kAnyMemory : array_alias(element));
}

Node& index_after(Builder& b, Node& start, int32_t steps) {
  return b.add(Op::kAdd, Type::kInt, {&start, &b.constant(steps)});
}

// The count is constant, and the arguments have been checked.
void copy_each(Builder& b, Type element, Arguments arguments) {
  Access access{element == Type::kBoolean ? Type::kByte : element, kArrayDataOffset, array_alias(element)};
  std::vector<Node*> values;
  for (int32_t i = 0; i < arguments[4]->as_int(); ++i) {
    values.push_back(&b.load(*arguments[0], access, &index_after(b, *arguments[1], i)));
    if (element == Type::kRef) values.back()->stamp = declared_stamp(b.stamp(*arguments[0]).klass->component);
  }
  for (int32_t i = 0; i < arguments[4]->as_int(); ++i)
    b.store(*arguments[2], access, *values[i], &index_after(b, *arguments[3], i));
}

// A few elements are copied one by one, so that later passes can follow them. The target is able to hold them.
// Returns false unless both arrays are sure to be long enough.
bool copy_few(Builder& b, Type element, Arguments arguments) {
  Node& count = *arguments[4];
  if (!count.is_constant() || count.bits() < 0 || count.bits() > tunables::inline_copy_values) return false;
  auto has_them = [&](Node& array, const Node& start) {
    if (!start.is_constant() || start.bits() < 0 || !b.stamp(array).is_non_null) return false;
    return start.bits() + count.bits() <= b.stamp(b.array_length(array)).low;
  };
  if (!has_them(*arguments[0], *arguments[1]) || !has_them(*arguments[2], *arguments[3])) return false;
  copy_each(b, element, arguments);
  return true;
}

// The same for fewer primitives at any place, with guards. Such a source has often just been filled, element by
// element, and a wider load would wait for those stores.
bool copy_few_guarded(const IntrinsicCall& call, Type element) {
  Builder& b = call.builder;
  Node& count = call[4];
  if (element == Type::kRef || !count.is_constant() || count.bits() <= 0 ||
      count.bits() > tunables::guarded_copy_values || call.ops.frame.has_failed(Reason::kIntrinsic)) {
    return false;
  }
  for (size_t side : {0, 2}) {
    call.ops.guard({{Condition::kNotEqual}, &call[side], &b.graph().null()}, Reason::kIntrinsic);
    for (int32_t i = 0; i < count.as_int(); ++i) {
      // A load needs the test of its own index, to stay below it.
      if (side == 2 && i != 0 && i != count.as_int() - 1) continue;
      call.ops.guard({{Condition::kBelow}, &index_after(b, call[side + 1], i), &b.array_length(call[side])},
                     Reason::kIntrinsic);
    }
  }
  copy_each(b, element, call.arguments);
  return true;
}

Node* arraycopy(const IntrinsicCall& call) {
  Stamp from = call.builder.stamp(call[0]);
  Stamp to = call.builder.stamp(call[2]);
  bool fits = to.is_exact && to.klass->is_array() && from.klass != nullptr && from.klass->is_subtype_of(*to.klass);
  if (fits && copy_few(call.builder, to.klass->element_type, call.arguments)) return call.done();
  if (fits && copy_few_guarded(call, to.klass->element_type)) return call.done();
  Type element = element_of(call, call[0]) != Type::kVoid ? element_of(call, call[0]) : element_of(call, call[2]);
  return call.or_call({{Condition::kNotEqual}, &copy(call, element, call.arguments), &call.builder.constant(0)},
                      [&] { return call.done(); });
}

Node* clone_unknown(const IntrinsicCall& call) {
  Builder& b = call.builder;
  Node& twin = b.call_native(Op::kCallReader, try_clone, Type::kRef,
                             std::array{&b.add(Op::kCurrentThread, Type::kLong, {}), &call[0]});
  Block* declined = b.branch({{Condition::kNotEqual}, &twin, &b.graph().null()}, 1 - tunables::unusual_probability);
  std::vector<Path> paths{b.leave({&twin})};
  b.block = declined;
  Node* other = call.ops.call_directly(call.callee, call.arguments);
  paths.push_back(b.leave({other}));
  return b.merge(paths)[0];
}

// The receiver is most often of just the class that calls super.clone().
Node* clone_instance(const IntrinsicCall& call) {
  Builder& b = call.builder;
  Class* klass = b.stamp(call[0]).klass;
  if (klass == nullptr || klass->is_abstract() || klass->has_finalizer || !jdk::cloneable.is_supertype_of(*klass) ||
      !b.is_initialized(*klass)) {
    return clone_unknown(call);
  }
  std::vector<Access> fields;
  for (const Class* holder = klass; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (!field.is_static()) fields.push_back(access_to(field));
    }
  }
  if (std::ssize(fields) > tunables::inline_copy_values) return clone_unknown(call);
  Block* other = b.branch({{Condition::kEqual}, &b.load_class(call[0]), &b.graph().constant(*klass)},
                          1 - tunables::other_class_probability);
  std::vector<Path> paths;
  if (b.block != nullptr) {
    Node& twin = call.ops.allocate(*klass);
    for (Access field : fields) b.store(twin, field, b.load(call[0], field));
    paths.push_back(b.leave({&twin}));
  }
  if (other != nullptr) {
    b.block = other;
    Node* twin = clone_unknown(call);
    paths.push_back(b.leave({twin}));
  }
  return b.merge(paths)[0];
}

Node* clone(const IntrinsicCall& call) {
  Builder& b = call.builder;
  Type element = element_of(call, call[0]);
  if (element == Type::kVoid) return clone_instance(call);
  Node& length = b.array_length(call[0]);
  Node& longest = b.constant(static_cast<int32_t>(kPieceBytes >> size_shift(element)));
  return call.or_call({{Condition::kLessOrEqual}, &length, &longest}, [&] {
    Node& twin = call.ops.allocate_array(b.load_class(call[0]), element, length);
    twin.stamp = both(twin.stamp, b.stamp(call[0]));
    std::array whole{&call[0], &b.constant(0), &twin, &b.constant(0), &length};
    if (!copy_few(b, element, whole)) copy(call, element, whole);
    return &twin;
  });
}

// StringUTF16 keeps chars in a byte array, and checks the index itself where it must.
constexpr Access kCharOfBytes{Type::kChar, kArrayDataOffset, array_alias(Type::kByte)};

Node* get_char(const IntrinsicCall& call) {
  call.ops.check_not_null(call[0]);
  return &call.builder.load(call[0], kCharOfBytes, &call[1]);
}

Node* put_char(const IntrinsicCall& call) {
  call.ops.check_not_null(call[0]);
  call.builder.store(call[0], kCharOfBytes, call[2], &call[1]);
  return call.done();
}

constexpr Intrinsic kIntrinsics[] = {
    {jdk::system, "arraycopy", "", arraycopy, true},
    {jdk::object, "clone", "", clone, true},
    {jdk::string_utf16, "getChar", "", get_char},
    {jdk::string_utf16, "putChar", "", put_char},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
