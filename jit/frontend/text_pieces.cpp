#include "jit/frontend/text_pieces.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>

#include "jit/frontend/choosing.h"
#include "jit/ir/target.h"
#include "runtime/base/tunables.h"
#include "vm/bytecode/instruction.h"
#include "vm/library/jdk.h"
#include "vm/library/string_view.h"
#include "vm/natives/kernels/digits.h"
#include "vm/natives/kernels/recoding.h"

namespace demi::jit {
namespace {

constexpr std::u16string_view kNullText = u"null";
constexpr std::u16string_view kTrueText = u"true";
constexpr std::u16string_view kFalseText = u"false";

Node& as_long(Builder& b, Node& value) {
  return value.type == Type::kLong ? value : b.add(Op::kConvert, Type::kLong, {&value});
}

// What decimal_size() does.
Node& size_in_decimal(Builder& b, Node& value) {
  if (value.is_constant()) return b.constant(decimal_size(value.bits()));
  if (!has_instruction(Op::kLeadingZeros)) {
    return b.call_native(Op::kCallPure, decimal_size, Type::kInt, std::array{&value});
  }
  auto with = [&](Op op, Node& left, Node& right) -> Node& { return b.add(op, left.type, {&left, &right}); };
  Node& magnitude =
      with(Op::kOr, with(Op::kMax, value, b.add(Op::kNeg, Type::kLong, {&value})), b.graph().constant(Type::kLong, 1));
  Node& bits = with(Op::kSub, b.constant(64), b.add(Op::kLeadingZeros, Type::kInt, {&magnitude}));
  Node& fewer = with(Op::kUshr, with(Op::kMul, bits, b.constant(kDigitsPerBit)), b.constant(kDigitsPerBitShift));
  Node& power = b.load(b.address(kPowersOfTen.data()), {Type::kLong, 0, kImmutable}, &fewer);
  Node& digits = with(Op::kAdd, fewer, b.truth({{Condition::kAboveOrEqual}, &magnitude, &power}));
  return with(Op::kAdd, digits, b.add(Op::kConvert, Type::kInt, {&with(Op::kUshr, value, b.constant(63))}));
}

template <typename Usual, typename Other>
Node* unless_null(Builder& b, Node& object, Usual usual, Other other) {
  return choose(b, {{Condition::kNotEqual}, &object, &b.graph().null()}, 1 - tunables::other_class_probability, usual,
                other);
}

}  // namespace

TextPiece::TextPiece(Builder& builder, Type type, Node& value)
    : b_(builder), type_(type), value_(value), coder_(&builder.constant(kLatin1)) {
  auto length_of = [&](std::u16string_view text) { return &b_.constant(static_cast<int32_t>(text.size())); };
  if (type == Type::kBoolean) {
    length_ =
        &b_.select({{Condition::kNotEqual}, &value, &b_.constant(0)}, *length_of(kTrueText), *length_of(kFalseText));
  } else if (type == Type::kChar) {
    length_ = &b_.constant(1);
    coder_ = &b_.truth({{Condition::kAbove}, &value, &b_.constant(UINT8_MAX)});
  } else if (type == Type::kRef) {
    coder_ = unless_null(
        b_, value, [&] { return &string_field(Type::kByte, jdk::string.coder); }, [&] { return coder_; });
    length_ = unless_null(
        b_, value,
        [&] {
          return &b_.add(Op::kShr, Type::kInt, {&b_.array_length(string_field(Type::kRef, jdk::string.value)), coder_});
        },
        [&] { return length_of(kNullText); });
  } else {
    length_ = &size_in_decimal(b_, as_long(b_, value));
  }
}

Node& TextPiece::string_field(Type type, KnownFieldBase& field) const {
  if (Builder::object_of(value_) != nullptr) return b_.constant_in(value_, field.offset(), type);
  return b_.load(value_, {type, static_cast<int32_t>(field.offset()), kImmutable});
}

void TextPiece::write(Node& bytes, Node& at, int8_t coder) const {
  auto constant = [&](std::u16string_view text) { return [&, text] { write_constant(bytes, at, coder, text); }; };
  if (type_ == Type::kBoolean) {
    choose(b_, {{Condition::kNotEqual}, &value_, &b_.constant(0)}, 0.5, constant(kTrueText), constant(kFalseText));
  } else if (type_ == Type::kChar) {
    b_.store(bytes, {coder == kLatin1 ? Type::kByte : Type::kChar, kArrayDataOffset}, value_, &at);
  } else if (type_ == Type::kRef) {
    unless_null(
        b_, value_, [&] { write_string(bytes, at, coder); }, constant(kNullText));
  } else {
    b_.call_native(Op::kCallWriter, coder == kLatin1 ? put_latin1_decimal : put_utf16_decimal, Type::kVoid,
                   std::array{&bytes, &at, &as_long(b_, value_), length_}, array_alias(Type::kByte));
  }
}

void TextPiece::write_string(Node& bytes, Node& at, int8_t coder) const {
  if (Object* known = Builder::object_of(value_)) {
    StringView view(known);
    if (static_cast<size_t>(view.length) << coder <= tunables::inline_text_bytes) {
      b_.premises.note_text(value_);
      std::u16string text(view.length, 0);
      for (int32_t i = 0; i < view.length; ++i) text[i] = view[i];
      return write_constant(bytes, at, coder, text);
    }
  }
  Node& from = string_field(Type::kRef, jdk::string.value);
  Alias alias = array_alias(Type::kByte);
  coder == kLatin1
      ? b_.call_native(Op::kCallWriter, put_latin1, Type::kVoid, std::array{&bytes, &at, &from}, alias)
      : b_.call_native(Op::kCallWriter, put_utf16, Type::kVoid, std::array{&bytes, &at, &from, coder_}, alias);
}

void TextPiece::write_constant(Node& bytes, Node& at, int8_t coder, std::u16string_view text) const {
  std::string encoded = coder == kLatin1 ? std::string(text.begin(), text.end())
                                         : std::string(reinterpret_cast<const char*>(text.data()), 2 * text.size());
  Node& start = as_long(b_, b_.add(Op::kShl, Type::kInt, {&at, &b_.constant(coder)}));
  for (const Word& word : words_of(b_, encoded)) b_.store(bytes, word.place, *word.value, &start);
}

std::vector<Word> words_of(Builder& builder, std::string_view bytes) {
  std::vector<Word> words;
  size_t width = std::min(std::bit_floor(bytes.size()), sizeof(int64_t));
  for (size_t done = 0; done < bytes.size(); done += width) {
    constexpr std::array kTypes{Type::kByte, Type::kChar, Type::kInt, Type::kLong};
    Type type = kTypes[std::countr_zero(width)];
    size_t offset = std::min(done, bytes.size() - width);
    int64_t bits = 0;
    std::memcpy(&bits, &bytes[offset], width);
    Node& value = builder.graph().constant(stack_type(type), type == Type::kByte ? static_cast<int8_t>(bits) : bits);
    words.push_back({{type, static_cast<int32_t>(kArrayDataOffset + offset)}, &value});
  }
  return words;
}

}  // namespace demi::jit
