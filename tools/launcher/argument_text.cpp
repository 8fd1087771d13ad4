#include "tools/launcher/argument_text.h"

#include <algorithm>

#include "tools/launcher/command_line.h"

namespace demi {
namespace {

constexpr std::string_view kSpace = " \t\f\r\n";
constexpr std::string_view kLineEnd = "\r\n";
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
bool is_quote(char c) { return c == '"' || c == '\''; }

void skip_to(std::string_view& text, size_t position) { text.remove_prefix(std::min(position, text.size())); }

char take(std::string_view& text) {
  char first = text.front();
  text.remove_prefix(1);
  return first;
}

char unescape(char letter) {
  size_t found = std::string_view("nrtf").find(letter);
  return found != std::string_view::npos ? "\n\r\t\f"[found] : letter;
}

// The end of the line closes the quote too.
void take_escaped_quote(std::string_view& text, char quote, std::string& word) {
  while (!text.empty() && !is_one_of(text.front(), kLineEnd)) {
    char c = take(text);
    if (c == quote) return;
    if (c != '\\' || text.empty()) {
      word += c;
    } else if (is_one_of(text.front(), kLineEnd)) {
      skip_to(text, text.find_first_not_of(kSpace));
    } else {
      word += unescape(take(text));
    }
  }
}

void take_literal_quote(std::string_view& text, char quote, std::string& word) {
  size_t end = text.find(quote);
  if (end == std::string_view::npos) throw UsageError("a quote is not closed");
  word += text.substr(0, end);
  text.remove_prefix(end + 1);
}

std::vector<std::string> split_words(std::string_view text, bool is_file) {
  std::vector<std::string> words;
  for (skip_to(text, text.find_first_not_of(kSpace)); !text.empty(); skip_to(text, text.find_first_not_of(kSpace))) {
    std::string word;
    bool is_comment = false;
    while (!text.empty() && !is_one_of(text.front(), kSpace)) {
      char c = take(text);
      if (is_quote(c)) {
        (is_file ? take_escaped_quote : take_literal_quote)(text, c, word);
      } else if (is_file && c == '#') {
        is_comment = true;
        skip_to(text, text.find_first_of(kLineEnd));
      } else {
        word += c;
      }
    }
    if (!is_comment) words.push_back(std::move(word));
  }
  return words;
}

}  // namespace

std::string_view saved_text(std::string_view contents) {
  if (is_one_of('\0', contents)) throw UsageError("it holds NUL bytes, as UTF-16 does; save it as UTF-8");
  return contents.substr(contents.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::vector<std::string> split_argument_file(std::string_view text) { return split_words(saved_text(text), true); }

std::vector<std::string> split_option_variable(std::string_view text) { return split_words(text, false); }

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= text.size();) {
    size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string replace_all(std::string text, std::string_view mark, std::string_view replacement) {
  for (size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += replacement.size()) {
    text.replace(at, mark.size(), replacement);
  }
  return text;
}

}  // namespace demi
