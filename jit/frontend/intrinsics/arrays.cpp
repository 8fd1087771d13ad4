// Copying arrays.
#include <algorithm>
#include <cstring>

#include "jit/frontend/intrinsics.h"
#include "runtime/heap/heap.h"

namespace demi::jit {
namespace {

// Zero, with nothing copied, if System.arraycopy would throw.
int32_t try_copy(Array* from, int32_t from_index, Array* to, int32_t to_index, int32_t count) {
  if (from == nullptr || to == nullptr) return 0;
  Type type = from->klass->element_type;
  if (type == Type::kVoid || type != to->klass->element_type || (from_index | to_index | count) < 0) return 0;
  if (count > from->length - from_index || count > to->length - to_index) return 0;
  int shift = size_shift(type);
  const char* source = from->data<char>() + (size_t{1} << shift) * from_index;
  char* target = to->data<char>() + (size_t{1} << shift) * to_index;
  size_t bytes = (size_t{1} << shift) * count;
  if (type == Type::kRef && from->klass != to->klass && !from->klass->is_subtype_of(*to->klass)) {
    auto fits = [&](Ref element) { return element == nullptr || element->is_instance_of(*to->klass->component); };
    if (!std::all_of(from->data<Ref>() + from_index, from->data<Ref>() + from_index + count, fits)) return 0;
  }
  std::memmove(target, source, bytes);
  if (type == Type::kRef) dirty_cards(target, bytes);
  return 1;
}

Type element_of(const IntrinsicCall& call, const Node& array) {
  const Class* klass = call.builder.stamp(array).klass;
  return klass == nullptr ? Type::kVoid : klass->element_type;
}

Node& copy(const IntrinsicCall& call, Type element, Arguments arguments) {
  return call.builder.call_native(Op::kCallWriter, try_copy, Type::kInt, arguments,
                                  element == Type::kVoid ? kAnyMemory : array_alias(element));
}

Node* arraycopy(const IntrinsicCall& call) {
  Type element = element_of(call, call[0]) != Type::kVoid ? element_of(call, call[0]) : element_of(call, call[2]);
  // Only a copy that has failed has had no effect, and can be repeated.
  call.parser.exit_unless({{Condition::kNotEqual}, &copy(call, element, call.arguments), &call.builder.constant(0)},
                          Reason::kIntrinsic);
  return call.done();
}

Node* clone(const IntrinsicCall& call) {
  Builder& b = call.builder;
  Type element = element_of(call, call[0]);
  if (element == Type::kVoid) return nullptr;
  Node& length = b.array_length(call[0]);
  Node& twin = call.parser.allocate_array(b.load_class(call[0]), element, length);
  twin.stamp = both(twin.stamp, b.stamp(call[0]));
  copy(call, element, std::array{&call[0], &b.constant(0), &twin, &b.constant(0), &length});
  return &twin;
}

// StringUTF16 keeps chars in a byte array, and checks the index itself where it must.
Node* get_char(const IntrinsicCall& call) {
  call.parser.check_not_null(call[0]);
  return &call.builder.load(call[0], {Type::kChar, kArrayDataOffset}, &call[1]);
}

Node* put_char(const IntrinsicCall& call) {
  call.parser.check_not_null(call[0]);
  call.builder.store(call[0], {Type::kChar, kArrayDataOffset}, call[2], &call[1]);
  return call.done();
}

constexpr Intrinsic kIntrinsics[] = {
    {"java/lang/System", "arraycopy", "", arraycopy},
    {"java/lang/Object", "clone", "", clone},
    {"java/lang/StringUTF16", "getChar", "", get_char},
    {"java/lang/StringUTF16", "putChar", "", put_char},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
