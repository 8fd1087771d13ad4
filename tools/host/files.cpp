// Whole files and temporary folders.
#include "tools/host/files.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace demi::host {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& what) { throw std::system_error(errno, std::generic_category(), what); }

}  // namespace

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

void write_file(const std::string& path, std::string_view text) {
  // A link, a device or a pipe must stay what it is.
  fs::file_status status = fs::symlink_status(path);
  bool replace = !fs::exists(status) || fs::is_regular_file(status);
  std::string draft = replace ? path + "." + std::to_string(getpid()) + ".part" : path;
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  if (file && (!replace || rename(draft.c_str(), path.c_str()) == 0)) return;
  int cause = errno;
  if (replace) unlink(draft.c_str());
  errno = cause;
  fail("cannot write " + path);
}

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

void make_folders(const std::string& path) { fs::create_directories(path); }

std::vector<std::string> files_under(const std::string& folder) {
  std::vector<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    if (entry.is_regular_file()) files.push_back(entry.path().lexically_relative(folder));
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream{std::string(text)};
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

TemporaryFolder::TemporaryFolder() : path_(fs::temp_directory_path() / "demi-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) fail("cannot make " + path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace demi::host
