// The JDK's lib/modules: one mapped file with every class of the library, found through a perfect hash table.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace demi {

class Image {
 public:
  // Returns what is wrong with the file, or nothing. It sets library_release, and once it has succeeded does nothing.
  std::string open(const std::string& jdk_home);

  // The module that has the package "java/lang", or nothing.
  std::string_view module_of(std::string_view package) const;
  // Empty if the module has no such class.
  std::span<const uint8_t> find_class(std::string_view module, std::string_view name) const;
  // The file "/java.base/java/lang/Object.class", or the like. Its data() is null if there is none, and its
  // bytes last for ever.
  std::span<const uint8_t> find(std::string_view path) const;
  // Of all the files.
  size_t size() const { return data_.size(); }

 private:
  struct Location;

  Location location_at(uint32_t slot) const;
  bool has_path(const Location& location, std::string_view path) const;

  std::span<const int32_t> redirects_;
  const uint32_t* offsets_ = nullptr;
  const uint8_t* locations_ = nullptr;
  const char* strings_ = nullptr;
  std::span<const uint8_t> data_;
};

inline constinit Image jdk_image;

// The file_stamp() of the image that is open.
const std::string& image_stamp();
// The libzip of the JDK whose image is open, loaded on first use.
void* zip_library();

}  // namespace demi
