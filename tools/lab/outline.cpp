#include "tools/lab/outline.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace demi::lab {
namespace {

bool is_in_word(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '$' || letter >= 0x80;
}

// Of the comment, the literal, the word or the single character that the text starts with.
size_t token_length(std::string_view text) {
  using Marks = std::pair<std::string_view, std::string_view>;
  for (auto [open, close] :
       {Marks{"//", "\n"}, Marks{"/*", "*/"}, Marks{R"(""")", R"(""")"}, Marks{"\"", "\""}, Marks{"'", "'"}}) {
    if (!text.starts_with(open)) continue;
    size_t at = open.size();
    while (at < text.size() && !text.substr(at).starts_with(close)) at += text[at] == '\\' && open[0] != '/' ? 2 : 1;
    return std::min(at + close.size(), text.size());
  }
  return std::max<size_t>(std::ranges::find_if_not(text, is_in_word) - text.begin(), 1);
}

}  // namespace

std::vector<TopLevelType> top_level_types(std::string_view source) {
  constexpr std::string_view kKinds[] = {"class", "interface", "enum", "record"};
  std::vector<TopLevelType> types;
  std::string_view last_word;
  bool is_public = false;
  for (int depth = 0; !source.empty();) {
    std::string_view token = source.substr(0, token_length(source));
    source.remove_prefix(token.size());
    depth += token == "{" || token == "(" ? 1 : token == "}" || token == ")" ? -1 : 0;
    // A package may be called "record", and an annotation may hold String.class.
    if (token == "." || token == ";" || token == ")") last_word = {};
    if (!is_in_word(token[0])) continue;
    if (depth == 0 && std::ranges::count(kKinds, last_word) > 0) {
      types.push_back({std::string(token), std::exchange(is_public, false)});
    }
    is_public |= depth == 0 && token == "public";
    if (depth == 1 && token == "main" && last_word == "void" && !types.empty()) types.back().has_main = true;
    last_word = token;
  }
  return types;
}

}  // namespace demi::lab
