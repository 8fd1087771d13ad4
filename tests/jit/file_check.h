// The files in graphs/. Each case starts at "=== Name", and holds the printed graph to its comments, in their order:
// what follows "CHECK:" must come next, and what follows "CHECK-NOT:" must not come before the next match. A star
// stands for any part of a line.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <regex>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/java.h"

namespace demi::jit::test {

struct Case {
  std::string file;
  std::string name;
  std::string text;

  friend void PrintTo(const Case& each, std::ostream* out) { *out << each.file; }
};

inline std::vector<Case> cases_in(std::string_view extension) {
  std::filesystem::directory_iterator folder(demi::test::source_path("tests/jit/graphs"));
  std::vector<Case> cases;
  for (const std::filesystem::path& path : std::set<std::filesystem::path>(folder, {})) {
    if (path.extension() != extension) continue;
    std::ifstream file(path);
    size_t first = cases.size();
    for (std::string line; std::getline(file, line);) {
      if (size_t mark = line.find("=== "); mark != std::string::npos) {
        cases.push_back({path.stem(), line.substr(mark + 4), {}});
      } else if (cases.size() > first) {
        cases.back().text += line + "\n";
      }
    }
  }
  return cases;
}

inline std::string name_of_case(const testing::TestParamInfo<Case>& each) {
  return each.param.file + "_" + each.param.name;
}

inline void expect_checks(const std::string& source, const std::string& whole) {
  std::string rest = whole;
  std::vector<std::string> unwanted;
  auto as_regex = [](const std::string& pattern) {
    std::string escaped = std::regex_replace(pattern, std::regex(R"([.()\[\]{}+?$])"), R"(\$&)");
    return std::regex(std::regex_replace(escaped, std::regex(R"(\*)"), ".*?"));
  };
  auto expect_none_in = [&](const std::string& part) {
    for (const std::string& pattern : std::exchange(unwanted, {})) {
      EXPECT_FALSE(std::regex_search(part, as_regex(pattern))) << "unwanted: " << pattern << "\n" << whole;
    }
  };
  const std::regex check(R"(CHECK(-NOT)?: +(.*))");
  ASSERT_TRUE(std::regex_search(source, check)) << "the case checks nothing";
  for (std::sregex_iterator each(source.begin(), source.end(), check), end; each != end; ++each) {
    if ((*each)[1].matched) {
      unwanted.push_back((*each)[2]);
      continue;
    }
    std::smatch match;
    ASSERT_TRUE(std::regex_search(rest, match, as_regex((*each)[2]))) << "missing: " << (*each)[2] << "\n" << whole;
    expect_none_in(match.prefix());
    rest = match.suffix();
  }
  expect_none_in(rest);
}

}  // namespace demi::jit::test
