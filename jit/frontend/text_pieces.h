// A value as a piece of a new string: first measured, then written into the string's bytes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "jit/frontend/builder.h"
#include "runtime/threads/pieces.h"
#include "vm/library/known.h"

namespace demi::jit {

// Nothing polls while a piece is written, so longer text is left to the library.
inline constexpr int32_t kLongestPlainText = kPieceBytes / sizeof(char16_t);

struct Word {
  Access place;
  Node* value;
};

// The start of a byte array, in the widest words that fit. The last may overlap the one before.
std::vector<Word> words_of(Builder& builder, std::string_view bytes);

class TextPiece {
 public:
  // The type is kBoolean, kChar, kInt or kLong; or kRef for a string, which may be null.
  TextPiece(Builder& builder, Type type, Node& value);

  // In characters.
  Node& length() const { return *length_; }
  // kUtf16 if the string must have that coder.
  Node& coder() const { return *coder_; }

  // `bytes` has room from character `at` on.
  void write(Node& bytes, Node& at, int8_t coder) const;

 private:
  Node& string_field(Type type, KnownFieldBase& field) const;
  void write_string(Node& bytes, Node& at, int8_t coder) const;
  void write_constant(Node& bytes, Node& at, int8_t coder, std::u16string_view text) const;

  Builder& b_;
  Type type_;
  Node& value_;
  Node* length_;
  Node* coder_;
};

}  // namespace demi::jit
