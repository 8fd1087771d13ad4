// Converts between the encodings. No library reads modified UTF-8, which writes each surrogate by itself.
#include "runtime/records/unicode.h"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace demi {
namespace {

constexpr char32_t kReplacement = 0xfffd;
constexpr char32_t kFirstSupplementary = 0x10000;
constexpr char32_t kLastCodePoint = 0x10ffff;
constexpr char32_t kHighSurrogates = 0xd800;
constexpr char32_t kLowSurrogates = 0xdc00;
constexpr int kSurrogateBits = 10;
constexpr char32_t kSurrogateMask = (1 << kSurrogateBits) - 1;

char32_t take_code_point(std::string_view& text) {
  auto lead = static_cast<uint8_t>(text[0]);
  text.remove_prefix(1);
  int length = std::countl_one(lead);
  if (length == 0) return lead;
  if (length == 1 || length > 4) return kReplacement;
  char32_t point = lead & (0x7f >> length);
  for (; length > 1; --length, text.remove_prefix(1)) {
    if (text.empty() || (text[0] & 0xc0) != 0x80) return kReplacement;
    point = point << 6 | (text[0] & 0x3f);
  }
  return point <= kLastCodePoint ? point : kReplacement;
}

void append_encoded(std::string& out, char32_t point, int continuations) {
  char32_t lead_mark = continuations == 0 ? 0 : 0xff80 >> continuations;
  out += static_cast<char>(lead_mark | point >> (6 * continuations));
  while (continuations-- > 0) out += static_cast<char>(0x80 | (point >> (6 * continuations) & 0x3f));
}

int continuations_of(char32_t point) {
  if (point < 0x800) return point < 0x80 ? 0 : 1;
  return point < kFirstSupplementary ? 2 : 3;
}

bool is_among(char32_t surrogates, char32_t unit) { return (unit & ~kSurrogateMask) == surrogates; }

}  // namespace

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return (byte & 0x80) == 0; });
}

std::u16string to_utf16(std::string_view text) {
  if (is_ascii(text)) return {text.begin(), text.end()};
  std::u16string out;
  out.reserve(text.size());
  while (!text.empty()) {
    char32_t point = take_code_point(text);
    if (point >= kFirstSupplementary) {
      out += static_cast<char16_t>(kHighSurrogates | (point - kFirstSupplementary) >> kSurrogateBits);
      point = kLowSurrogates | (point & kSurrogateMask);
    }
    out += static_cast<char16_t>(point);
  }
  return out;
}

std::string to_modified_utf8(std::u16string_view text) {
  std::string out;
  out.reserve(text.size());
  for (char16_t unit : text) append_encoded(out, unit, unit == 0 ? 1 : continuations_of(unit));
  return out;
}

std::string to_utf8(std::u16string_view text) {
  if (std::ranges::all_of(text, [](char16_t unit) { return unit < 0x80; })) return {text.begin(), text.end()};
  std::string out;
  out.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    char32_t point = text[i];
    if (is_among(kHighSurrogates, point) && i + 1 < text.size() && is_among(kLowSurrogates, text[i + 1])) {
      point = kFirstSupplementary + ((point & kSurrogateMask) << kSurrogateBits | (text[++i] & kSurrogateMask));
    } else if (is_among(kHighSurrogates, point) || is_among(kLowSurrogates, point)) {
      point = kReplacement;
    }
    append_encoded(out, point, continuations_of(point));
  }
  return out;
}

}  // namespace demi
