// The encodings of text, and the spelling of types.
#include <gtest/gtest.h>

#include <random>

#include "runtime/records/names.h"
#include "runtime/records/unicode.h"

namespace demi {
namespace {

using namespace std::string_literals;

TEST(Unicode, ModifiedUtf8DiffersInNulAndInSupplementaryCharacters) {
  std::u16string text = u"a\0é猫😀"s;
  EXPECT_EQ(to_utf8(text), "a\0é猫😀"s);
  EXPECT_EQ(to_modified_utf8(text), "a\xc0\x80é猫\xed\xa0\xbd\xed\xb8\x80");
  EXPECT_EQ(to_utf16(to_utf8(text)), text);
}

TEST(Unicode, WhatIsMalformedBecomesTheReplacementCharacter) {
  EXPECT_EQ(to_utf16("a\x80z\xe4\xb8"), u"a\ufffdz\ufffd");
  EXPECT_EQ(to_utf8(std::u16string{0xd83d, 'z'}), "\ufffdz");
}

TEST(Unicode, AnyJavaStringSurvivesModifiedUtf8) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int round = 0; round < 1000; ++round) {
    std::u16string text(random() % 8, 0);
    for (char16_t& unit : text) unit = static_cast<char16_t>(random() >> (16 + random() % 16));
    ASSERT_EQ(to_utf16(to_modified_utf8(text)), text);
  }
}

TEST(Names, AClassNameMayHoldAParenthesis) {
  EXPECT_EQ(result_descriptor("(La)b;J)[[I"), "[[I");
  EXPECT_EQ(parameter_slots("(La)b;J)[[I"), 3);
  EXPECT_EQ(source_parameters("([Ljava/lang/String;Z)V"), "(java.lang.String[], boolean)");
}

}  // namespace
}  // namespace demi
