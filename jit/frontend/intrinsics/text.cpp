// Making and comparing strings.
#include <algorithm>
#include <array>
#include <cstring>

#include "jit/frontend/choosing.h"
#include "jit/frontend/intrinsics.h"
#include "jit/frontend/text_pieces.h"
#include "jit/ir/target.h"
#include "runtime/base/tunables.h"
#include "vm/library/jdk.h"
#include "vm/library/string_view.h"
#include "vm/loader/loader.h"
#include "vm/natives/kernels/kernel.h"

namespace demi::jit {
namespace {

Node* string_size(const IntrinsicCall& call) { return &TextPiece(call.builder, call[0].type.lane, call[0]).length(); }

// The long has an index in its low half, and the coder in its high half. The caller has measured the piece.
Node& prepend(Builder& b, Node& end, Node& bytes, const TextPiece& piece) {
  Node& start = b.add(Op::kSub, Type::kLong, {&end, &b.add(Op::kConvert, Type::kLong, {&piece.length()})});
  Node& at = b.add(Op::kConvert, Type::kInt, {&start});
  Node& coder = b.add(Op::kUshr, Type::kLong, {&start, &b.constant(32)});
  choose(
      b, {{Condition::kEqual}, &coder, &b.graph().constant(Type::kLong, kLatin1)}, 1 - tunables::utf16_probability,
      [&] { piece.write(bytes, at, kLatin1); }, [&] { piece.write(bytes, at, kUtf16); });
  return start;
}

// A value, and in the forms that take one, a constant text before it.
template <Type type>
Node* prepend_value(const IntrinsicCall& call) {
  Builder& b = call.builder;
  Object* text = call.arguments.size() > 3 ? Builder::object_of(call[3]) : nullptr;
  if (call.arguments.size() > 3 && (text == nullptr || StringView(text).length > kLongestPlainText)) return nullptr;
  if (text != nullptr) b.premises.note_text(call[3]);
  auto& helper = jdk::string_concat_helper;
  if (type == Type::kRef) {
    if (!helper.prepend_string.is(call.callee) && !helper.prepend_two_string.is(call.callee)) return nullptr;
    call.ops.check_not_null(call[2]);
  }
  TextPiece piece(b, type, call[2]);
  auto write = [&] {
    Node& start = prepend(b, call[0], call[1], piece);
    return call.arguments.size() > 3 ? &prepend(b, start, call[1], TextPiece(b, Type::kRef, call[3])) : &start;
  };
  if (type != Type::kRef) return write();
  return call.or_call({{Condition::kLessOrEqual}, &piece.length(), &b.constant(kLongestPlainText)}, write);
}

Node* equals_constant(Builder& b, Node& bytes, Array* known) {
  Node* difference = nullptr;
  // With an index, the loads stay below the test of the length.
  Node& start = b.graph().constant(Type::kLong, 0);
  for (const Word& word : words_of(b, {known->data<char>(), static_cast<size_t>(known->length)})) {
    Node& other = b.add(Op::kXor, word.value->type, {&b.load(bytes, word.place, &start), word.value});
    difference = difference == nullptr ? &other : &b.add(Op::kOr, other.type, {difference, &other});
  }
  if (difference == nullptr) return &b.constant(1);
  return &b.truth({{Condition::kEqual}, difference, &b.graph().constant(difference->type.lane, 0)});
}

// Of equal lengths. Two words settle all but long strings that end as they begin, alike. In a short array the words
// start at the length.
Node* equals_by_words(const IntrinsicCall& call) {
  Builder& b = call.builder;
  constexpr int32_t kWord = sizeof(int64_t);
  Node& length = b.array_length(call[0]);
  auto difference_before = [&](Node& end) -> Node& {
    Access word{Type::kLong, kArrayDataOffset - kWord, array_alias(Type::kByte)};
    word.is_pinned = true;
    Node& index = b.add(Op::kConvert, Type::kLong, {&end});
    return b.add(Op::kXor, Type::kLong, {&b.load(call[0], word, &index), &b.load(call[1], word, &index)});
  };
  Node& first = difference_before(b.add(Op::kMin, Type::kInt, {&length, &b.constant(kWord)}));
  Node& both = b.add(Op::kOr, Type::kLong, {&first, &difference_before(length)});
  auto compare_rest = [&] {
    return choose(
        b, {{Condition::kLessOrEqual}, &length, &b.constant(2 * kWord)}, 0.5, [&] { return &b.constant(1); },
        [&] { return call_in_pieces(call); });
  };
  return choose(b, {{Condition::kEqual}, &both, &b.graph().constant(Type::kLong, 0)}, 0.5, compare_rest,
                [&] { return &b.constant(0); });
}

// Both are the bytes of strings, so they are not null and never change.
Node* equals(const IntrinsicCall& call) {
  Builder& b = call.builder;
  auto compare = [&] {
    for (size_t side : {0, 1}) {
      Array* known = as_array(Builder::object_of(call[side]));
      if (known != nullptr && static_cast<size_t>(known->length) <= tunables::inline_text_bytes) {
        b.premises.note_text(call[side]);
        return equals_constant(b, call[1 - side], known);
      }
    }
    return equals_by_words(call);
  };
  call.ops.check_not_null(call[0]);
  call.ops.check_not_null(call[1]);
  return choose(b, {{Condition::kEqual}, &b.array_length(call[0]), &b.array_length(call[1])}, 0.5, compare,
                [&] { return &b.constant(0); });
}

// Most strings differ in their first word, which an array that is not empty has in full.
Node* compare(const IntrinsicCall& call) {
  Builder& b = call.builder;
  call.ops.check_not_null(call[0]);
  call.ops.check_not_null(call[1]);
  Node& common = b.add(Op::kMin, Type::kInt, {&b.array_length(call[0]), &b.array_length(call[1])});
  auto first_difference = [&] {
    Access word{.type = Type::kLong, .offset = kArrayDataOffset, .alias = array_alias(Type::kByte), .is_pinned = true};
    Node& bits = b.add(Op::kXor, Type::kLong, {&b.load(call[0], word), &b.load(call[1], word)});
    return &b.add(Op::kUshr, Type::kInt, {&b.add(Op::kTrailingZeros, Type::kInt, {&bits}), &b.constant(3)});
  };
  if (!has_instruction(Op::kTrailingZeros)) return call_in_pieces(call);
  Node& at = *choose(b, {{Condition::kNotEqual}, &common, &b.constant(0)}, 1 - tunables::unusual_probability,
                     first_difference, [&] { return &b.constant(0); });
  auto character = [&](Node& bytes) {
    Access place{.type = Type::kByte, .offset = kArrayDataOffset, .alias = array_alias(Type::kByte), .is_pinned = true};
    return &b.add(Op::kAnd, Type::kInt, {&b.load(bytes, place, &at), &b.constant(UINT8_MAX)});
  };
  return choose(
      b, {{Condition::kLess}, &at, &b.add(Op::kMin, Type::kInt, {&common, &b.constant(sizeof(int64_t))})},
      tunables::early_difference_probability,
      [&] {
        return &b.add(Op::kSub, Type::kInt, {character(call[0]), character(call[1])});
      },
      [&] { return call_in_pieces(call); });
}

void copy_chars(Array* chars, int32_t from, Array* bytes) {
  std::span<char16_t> source = within<char16_t>(chars, from, bytes->length / 2);
  std::memcpy(bytes->data<char>(), source.data(), source.size_bytes());
}

// The caller has checked the range.
Node* utf16_of_chars(const IntrinsicCall& call) {
  Builder& b = call.builder;
  call.ops.check_not_null(call[0]);
  return call.or_call({{Condition::kBelow}, &call[2], &b.constant(kLongestPlainText)}, [&] {
    Node& bytes = call.ops.allocate_array(b.graph().constant(primitive_array_class(Type::kByte)), Type::kByte,
                                          b.add(Op::kShl, Type::kInt, {&call[2], &b.constant(kUtf16)}));
    b.call_native(Op::kCallWriter, copy_chars, Type::kVoid, std::array{&call[0], &call[1], &bytes});
    return &bytes;
  });
}

constexpr Intrinsic kIntrinsics[] = {
    {jdk::string_latin1, "equals", "", equals, true},
    {jdk::string_latin1, "compareTo", "([B[B)I", compare, true},
    {jdk::string_utf16, "toBytes", "([CII)", utf16_of_chars, true},
    {jdk::boxed_int, "stringSize", "", string_size, false, until(21)},
    {jdk::boxed_long, "stringSize", "", string_size, false, until(21)},
    {jdk::decimal_digits, "stringSize", "", string_size},
    {jdk::string_concat_helper, "prepend", "(J[B*", prepend_value<Type::kRef>, true},
    {jdk::string_concat_helper, "prepend", "(J[BZ*", prepend_value<Type::kBoolean>, true},
    {jdk::string_concat_helper, "prepend", "(J[BC*", prepend_value<Type::kChar>, true},
    {jdk::string_concat_helper, "prepend", "(J[BI*", prepend_value<Type::kInt>, true},
    {jdk::string_concat_helper, "prepend", "(J[BJ*", prepend_value<Type::kLong>, true},
};
const IntrinsicTable kTable(kIntrinsics);

}  // namespace
}  // namespace demi::jit
