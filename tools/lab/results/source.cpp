#include "tools/lab/results/source.h"

#include <algorithm>

namespace demi::lab {

std::string source_path_of(const report::Place& place) {
  std::string package = place.klass.substr(0, place.klass.rfind('.') + 1);
  std::ranges::replace(package, '.', '/');
  return package + place.file;
}

bool is_source_of(const Source& source, const report::Place& place) {
  return source.file == place.file && (source.path.empty() ? !place.library : source.path == source_path_of(place));
}

std::string text_at(const Source& source, int line) {
  if (line < 1 || static_cast<size_t>(line) > source.lines.size()) return "";
  const std::string& text = source.lines[line - 1];
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string text_at(const std::vector<Source>& sources, const report::Place& place) {
  auto source = std::ranges::find_if(sources, [&](const Source& each) { return is_source_of(each, place); });
  return source == sources.end() ? "" : text_at(*source, place.line);
}

}  // namespace demi::lab
