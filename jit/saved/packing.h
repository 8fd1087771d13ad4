// Saved code and saved profiles as bytes: their premises, and then lists of plain values, each 8-aligned.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "runtime/base/address_space.h"
#include "vm/startup/parts.h"

namespace demi::jit {

class Packer {
 public:
  // The type has no padding, which would carry stray bytes into the cache. The copy may be changed until the next call.
  template <typename T>
  std::span<T> put(std::span<const T> values) {
    size_t start = bytes.append(bytes_of_value(values.size())).size();
    bytes.append(bytes_of_values(values));
    bytes.resize(align_up(bytes.size(), sizeof(size_t)));
    return {reinterpret_cast<T*>(&bytes[start]), values.size()};
  }

  std::string bytes;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <typename T>
  std::span<const T> take() {
    size_t count = values_in<size_t>(rest_).front();
    std::span<const T> values = values_in<T>(rest_.substr(sizeof count)).first(count);
    rest_.remove_prefix(sizeof count + align_up(values.size_bytes(), sizeof count));
    return values;
  }

 private:
  std::string_view rest_;
};

}  // namespace demi::jit
