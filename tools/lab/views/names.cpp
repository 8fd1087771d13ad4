#include "tools/lab/views/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace demi::lab {
namespace {

using host::Words;

std::string short_name(std::string name) {
  name.erase(0, name.find_last_of("./") + 1);
  size_t dollar = name.rfind('$');
  bool is_member = dollar != std::string::npos && dollar + 1 < name.size() &&
                   std::isdigit(static_cast<unsigned char>(name[dollar + 1])) == 0;
  return is_member ? name.substr(dollar + 1) : name;
}

std::string with_text(const std::string& place, const std::string& text) {
  return text.empty() ? place : place + "  " + text;
}

}  // namespace

std::string short_class(const std::string& name) { return short_name(name.substr(0, name.find('/'))); }

std::string short_method(const std::string& klass, const std::string& method) {
  return short_class(klass) + "." + method;
}

std::string short_method(const std::string& qualified) {
  size_t dot = qualified.rfind('.');
  return dot == std::string::npos ? qualified : short_method(qualified.substr(0, dot), qualified.substr(dot + 1));
}

std::string short_classes(Words names, const char* separator) {
  std::ranges::transform(names, names.begin(), short_class);
  return fmt::format("{}", fmt::join(names, separator));
}

std::string signature(const std::string& name, const std::string& descriptor) {
  constexpr std::string_view kLetters = "ZBCSIJFD";
  constexpr const char* kKeywords[] = {"boolean", "byte", "char", "short", "int", "long", "float", "double"};
  Words parameters;
  std::string brackets;
  for (size_t i = 1; i < descriptor.size() && descriptor[i] != ')'; ++i) {
    if (descriptor[i] == '[') {
      brackets += "[]";
    } else if (size_t letter = kLetters.find(descriptor[i]); letter != std::string::npos) {
      parameters.push_back(kKeywords[letter] + std::exchange(brackets, ""));
    } else {
      size_t start = std::exchange(i, std::min(descriptor.find(';', i), descriptor.size())) + 1;
      parameters.push_back(short_name(descriptor.substr(start, i - start)) + std::exchange(brackets, ""));
    }
  }
  return fmt::format("{}({})", name, fmt::join(parameters, ", "));
}

std::string where(const std::string& file, int line) { return line < 0 ? file : fmt::format("{}:{}", file, line); }

std::string where(const report::Place& place) {
  return where(place.file.empty() ? place.klass : place.file, place.line);
}

std::string source_line(const std::vector<Source>& sources, const std::string& file, int line) {
  auto source = std::ranges::find(sources, file, &Source::file);
  return with_text(where(file, line), source == sources.end() ? "" : text_at(*source, line));
}

std::string source_line(const std::vector<Source>& sources, const report::Place& place) {
  return with_text(where(place), text_at(sources, place));
}

std::string milliseconds(int64_t ns) { return fmt::format("{:.1f}", static_cast<double>(ns) / 1e6); }

std::string first_few(Words words, size_t most) {
  if (size_t count = words.size(); count > most) {
    words.resize(most);
    words.push_back(fmt::format("and {} more", count - most));
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string clipped(const std::string& text, size_t most) {
  // The library counts whole characters.
  return fmt::format("{:.{}}", text, most) == text ? text : fmt::format("{:.{}}...", text, most - 3);
}

}  // namespace demi::lab
