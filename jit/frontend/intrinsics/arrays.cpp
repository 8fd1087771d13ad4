// Copying arrays and objects.
#include "vm/objects/arrays.h"

#include <array>
#include <cstring>

#include "jit/frontend/intrinsics.h"
#include "runtime/base/tunables.h"
#include "runtime/heap/heap.h"
#include "runtime/threads/pieces.h"
#include "vm/library/jdk.h"

namespace demi::jit {
namespace {

// The first and the last T of the bytes, which must cover them all.
template <typename T>
void move_ends(char* target, const char* source, size_t bytes) {
  std::array<T, 2> ends;
  std::memcpy(&ends[0], source, sizeof(T));
  std::memcpy(&ends[1], source + bytes - sizeof(T), sizeof(T));
  std::memcpy(target, &ends[0], sizeof(T));
  std::memcpy(target + bytes - sizeof(T), &ends[1], sizeof(T));
}

// Most copies are too short to be worth another call.
[[gnu::always_inline]] inline void move_bytes(char* target, const char* source, size_t bytes) {
  if (bytes >= 8) {
    if (bytes <= 16) return move_ends<uint64_t>(target, source, bytes);
    std::memmove(target, source, bytes);
  } else if (bytes >= 4) {
    move_ends<uint32_t>(target, source, bytes);
  } else if (bytes >= 2) {
    move_ends<uint16_t>(target, source, bytes);
  } else if (bytes == 1) {
    *target = *source;
  }
}

bool is_plain_copy(Array* from, int32_t from_index, Array* to, int32_t to_index, int32_t count, size_t element_bytes) {
  return (from_index | to_index) >= 0 && static_cast<uint32_t>(count) <= kPieceBytes / element_bytes &&
         count <= from->length - from_index && count <= to->length - to_index;
}

// These two return zero if System.arraycopy would throw, or needs more than one piece. It may then start again. Both
// arrays of the first are of one primitive type, if they are not null.
template <typename Element>
int32_t try_copy_primitives(Array* from, int32_t from_index, Array* to, int32_t to_index, int32_t count) {
  if (from == nullptr || to == nullptr || !is_plain_copy(from, from_index, to, to_index, count, sizeof(Element)))
    return 0;
  move_bytes(reinterpret_cast<char*>(to->data<Element>() + to_index),
             reinterpret_cast<char*>(from->data<Element>() + from_index), sizeof(Element) * count);
  return 1;
}

// By size_shift().
constexpr std::array kPrimitiveCopies{try_copy_primitives<uint8_t>, try_copy_primitives<uint16_t>,
                                      try_copy_primitives<uint32_t>, try_copy_primitives<uint64_t>};

int32_t try_copy(Array* from, int32_t from_index, Array* to, int32_t to_index, int32_t count) {
  if (from == nullptr || to == nullptr) return 0;
  Type type = from->klass->element_type;
  if (type == Type::kVoid || type != to->klass->element_type) return 0;
  if (type != Type::kRef) return kPrimitiveCopies[size_shift(type)](from, from_index, to, to_index, count);
  if (!is_plain_copy(from, from_index, to, to_index, count, sizeof(Ref))) return 0;
  if (from->klass != to->klass && !from->klass->is_subtype_of(*to->klass)) {
    Pieces pieces{.is_all_or_nothing = true};
    return copy_fitting(pieces, from, from_index, to, to_index, count) && !pieces.has_more ? 1 : 0;
  }
  Ref* source = from->data<Ref>() + from_index;
  Ref* target = to->data<Ref>() + to_index;
  size_t bytes = sizeof(Ref) * count;
  Cards::store_in_bulk(target, bytes,
                       [&] { move_bytes(reinterpret_cast<char*>(target), reinterpret_cast<char*>(source), bytes); });
  return 1;
}

void copy_fields(Object* from, Object* to) {
  size_t bytes = from->klass->instance_size - kHeaderSize;
  char* target = &to->at<char>(kHeaderSize);
  Cards::store_in_bulk(target, bytes, [&] { move_bytes(target, &from->at<char>(kHeaderSize), bytes); });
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

Node* arraycopy(const IntrinsicCall& call) {
  Type element = element_of(call, call[0]) != Type::kVoid ? element_of(call, call[0]) : element_of(call, call[2]);
  return call.or_call({{Condition::kNotEqual}, &copy(call, element, call.arguments), &call.builder.constant(0)},
                      [&] { return call.done(); });
}

// The receiver is most often of just the class that calls super.clone().
Node* clone_instance(const IntrinsicCall& call) {
  Builder& b = call.builder;
  Class* klass = b.stamp(call[0]).klass;
  if (klass == nullptr || !klass->is_initialized() || klass->is_abstract() || klass->has_finalizer ||
      !jdk::cloneable.is_supertype_of(*klass)) {
    return nullptr;
  }
  Block* other = b.branch({{Condition::kEqual}, &b.load_class(call[0]), &b.graph().constant(*klass)},
                          1 - tunables::kOtherClassProbability);
  std::vector<Path> paths;
  if (b.block != nullptr) {
    Node& twin = call.ops.allocate(*klass);
    b.call_native(Op::kCallWriter, copy_fields, Type::kVoid, std::array{&call[0], &twin});
    paths.push_back(b.leave({&twin}));
  }
  if (other != nullptr) {
    b.block = other;
    Node* twin = call.ops.call_directly(call.callee, call.arguments);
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
    copy(call, element, std::array{&call[0], &b.constant(0), &twin, &b.constant(0), &length});
    return &twin;
  });
}

// StringUTF16 keeps chars in a byte array, and checks the index itself where it must.
Node* get_char(const IntrinsicCall& call) {
  call.ops.check_not_null(call[0]);
  return &call.builder.load(call[0], {Type::kChar, kArrayDataOffset}, &call[1]);
}

Node* put_char(const IntrinsicCall& call) {
  call.ops.check_not_null(call[0]);
  call.builder.store(call[0], {Type::kChar, kArrayDataOffset}, call[2], &call[1]);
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
