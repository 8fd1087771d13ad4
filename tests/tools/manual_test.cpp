// Every relative link of the manual leads to a file, and every anchor to a heading.
#include <gmock/gmock.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <filesystem>
#include <regex>
#include <set>

#include "tests/support/java.h"

namespace demi::test {
namespace {

namespace fs = std::filesystem;
using testing::IsEmpty;

struct Page {
  Words links;
  std::set<std::string> anchors;
};

// As GitHub makes it.
std::string anchor_of(const std::string& heading) {
  std::string anchor;
  for (unsigned char letter : heading) {
    if (letter == ' ') anchor += '-';
    if (std::isalnum(letter) || letter == '-' || letter == '_') anchor += static_cast<char>(std::tolower(letter));
  }
  return anchor;
}

Page read_page(const std::string& path) {
  static const std::regex kHeading("#+ (.*)"), kCode("`[^`]*`"), kLink(R"(\]\(([^):]*)\))");
  Page page;
  bool in_code = false;
  for (const std::string& line : host::split(host::read_file(path), '\n')) {
    if (line.starts_with("```")) in_code = !in_code;
    if (in_code) continue;
    if (std::smatch heading; std::regex_match(line, heading, kHeading)) page.anchors.insert(anchor_of(heading[1]));
    std::string prose = std::regex_replace(line, kCode, "");
    page.links.insert(page.links.end(), std::sregex_token_iterator(prose.begin(), prose.end(), kLink, 1), {});
  }
  return page;
}

// In the pages at the top of `root`, in its docs/, and in those that they lead to.
Words broken_links(const fs::path& root) {
  std::deque<fs::path> pages;
  auto visit = [&](const fs::path& file) {
    if (file.extension() == ".md" && std::ranges::count(pages, file) == 0) pages.push_back(file);
  };
  for (const fs::path& folder : {root, root / "docs"}) {
    for (const fs::path& file : fs::directory_iterator(folder)) visit(fs::canonical(file));
  }
  Words broken;
  for (size_t next = 0; next < pages.size();) {
    const fs::path& page = pages[next++];
    for (const std::string& link : read_page(page).links) {
      size_t mark = link.find('#');
      fs::path target = mark == 0 ? page : page.parent_path() / link.substr(0, mark);
      if (fs::exists(target) &&
          (mark == std::string::npos || read_page(target).anchors.contains(link.substr(mark + 1)))) {
        visit(fs::canonical(target));
      } else {
        broken.push_back(page.filename().string() + ": " + link);
      }
    }
  }
  return broken;
}

TEST(Manual, TheCheckFindsBrokenLinks) {
  host::TemporaryFolder folder;
  host::make_folders(folder / "docs");
  host::write_file(folder / "README.md",
                   "# The `top`\n[a](docs/a.md) [b](docs/b.md) [c](https://example.org) `[d](e)`\n");
  host::write_file(folder / "docs/a.md", "[a](../README.md#the-top) [b](#the-top)\n");
  EXPECT_THAT(broken_links(folder.path()), testing::ElementsAre("README.md: docs/b.md", "a.md: #the-top"));
}

TEST(Manual, LinksResolveInTheCheckout) { EXPECT_THAT(broken_links(source_path("")), IsEmpty()); }

TEST(Manual, LinksResolveAsInstalled) {
  host::TemporaryFolder folder;
  Outcome install = run({{"cmake", "--install", built(""), "--component", "manual", "--prefix", folder.path()}});
  ASSERT_EQ(install.status, 0) << install.err;
  EXPECT_THAT(broken_links(folder / "share/doc/demitasse"), IsEmpty());
}

}  // namespace
}  // namespace demi::test
