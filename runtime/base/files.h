// Reading files and folders whole, and making folders.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace demi {

// Nothing if it fails, with errno set: to EFBIG if there are more than `limit` bytes.
std::optional<std::string> read_file(const std::string& path, size_t limit);

// Changes whenever the file does, and differs in a copy. Empty if there is no such file.
std::string file_stamp(const std::string& path);
std::string file_stamp(int open_file);
std::string stamp_of(const struct stat& status);

// Absolute, and with no link. Empty if there is no such file.
std::string real_path(const std::string& path);

// The names in a folder, sorted, without "." and "..". Empty if it cannot be read.
std::vector<std::string> list_folder(const std::string& path);

// With those above it. Returns the first that could not be made, with errno set, or else nothing.
std::optional<std::string> make_folders(const std::string& path, mode_t mode);
// Whether the file is that user's, and neither its group nor others may write it.
bool is_written_only_by(uid_t user, const struct stat& status);

}  // namespace demi
