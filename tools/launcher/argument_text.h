// Splitting text into arguments, by the rules of the `java` launcher.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace demi {

// What a file that a user saved says, without the mark that some editors put first. Throws UsageError if it is not
// text.
std::string_view saved_text(std::string_view contents);

// The contents of an @file: white space separates, quotes group, # starts a comment, and inside quotes a backslash
// escapes or joins lines. Throws UsageError if it is not text.
std::vector<std::string> split_argument_file(std::string_view text);

// The value of an environment variable: white space separates and quotes group. Throws UsageError at an open quote.
std::vector<std::string> split_option_variable(std::string_view text);

// The parts between separators, empty ones too.
std::vector<std::string> split(std::string_view text, char separator);

std::string replace_all(std::string text, std::string_view mark, std::string_view replacement);

template <typename Strings>
std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  std::string_view before;
  for (const auto& part : parts) {
    text.append(before).append(part);
    before = separator;
  }
  return text;
}

}  // namespace demi
