// Whole files and temporary folders. A failure throws an exception that names the path and the cause.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace demi::host {

std::string read_file(const std::string& path);
// A reader sees the old file or the new one, never a part.
void write_file(const std::string& path, std::string_view text);
bool exists(const std::string& path);
void make_folders(const std::string& path);
// Relative to `folder`, at any depth, sorted.
std::vector<std::string> files_under(const std::string& folder);

// Leaves out a last piece that is empty.
std::vector<std::string> split(std::string_view text, char separator);

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace demi::host
