// The source text that a result carries with it.
#pragma once

#include <string>
#include <vector>

#include "tools/report/schema.h"

namespace demi::lab {

struct Source {
  std::string file;
  std::vector<std::string> lines;
  // The file under its package's folders, as in "park/Zoo.java". Some stored results lack it.
  std::string path{};
};

// As in Source::path.
std::string source_path_of(const report::Place& place);
bool is_source_of(const Source& source, const report::Place& place);

// Without its indentation; empty if there is no such line.
std::string text_at(const Source& source, int line);
std::string text_at(const std::vector<Source>& sources, const report::Place& place);

}  // namespace demi::lab
