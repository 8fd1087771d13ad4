#include "runtime/base/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

namespace demi {

std::string stamp_of(const struct stat& status) {
  std::array<int64_t, 6> words{static_cast<int64_t>(status.st_ino),
                               status.st_size,
                               status.st_mtim.tv_sec,
                               status.st_mtim.tv_nsec,
                               status.st_ctim.tv_sec,
                               status.st_ctim.tv_nsec};
  return {reinterpret_cast<const char*>(words.data()), sizeof words};
}

std::string file_stamp(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? stamp_of(status) : "";
}

std::string file_stamp(int open_file) {
  struct stat status {};
  return fstat(open_file, &status) == 0 ? stamp_of(status) : "";
}

std::optional<std::string> read_file(const std::string& path, size_t limit) {
  int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  std::string text;
  std::array<char, 8192> buffer;
  ssize_t count = 0;
  while (text.size() <= limit && (count = read(file, buffer.data(), buffer.size())) > 0)
    text.append(buffer.data(), count);
  int error = count < 0 ? errno : EFBIG;
  close(file);
  if (count == 0) return text;
  errno = error;
  return std::nullopt;
}

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved;
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : "";
}

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) return names;
  while (const dirent* entry = readdir(folder)) {
    std::string name = entry->d_name;
    if (name != "." && name != "..") names.push_back(std::move(name));
  }
  closedir(folder);
  std::ranges::sort(names);
  return names;
}

std::optional<std::string> make_folders(const std::string& path, mode_t mode) {
  for (size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    std::string folder = path.substr(0, end);
    if (access(folder.c_str(), F_OK) != 0 && mkdir(folder.c_str(), mode) != 0 && errno != EEXIST) return folder;
  }
  return std::nullopt;
}

bool is_written_only_by(uid_t user, const struct stat& status) {
  return status.st_uid == user && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace demi
