// Reading bytes that may be anything. A fault is thrown as a C++ exception, which never leaves the format check or the
// verifier.
#pragma once

#include "runtime/base/concat.h"
#include "vm/classfile/format_check.h"
#include "vm/library/jdk.h"

namespace demi {

[[noreturn]] inline void malformed(std::initializer_list<std::string_view> message) {
  throw FormatFault{jdk::class_format_error, concat(message)};
}

class CheckedReader {
 public:
  // `what` is for messages: "class file", or an attribute's name.
  CheckedReader(Bytes bytes, std::string_view what) : rest_(bytes), what_(what) {}

  Bytes take(size_t count) {
    if (count > rest_.size()) malformed({"Truncated ", what_});
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }
  uint8_t u1() { return take(1)[0]; }
  uint16_t u2() { return read_u2(take(2).data()); }
  uint32_t u4() { return read_u4(take(4).data()); }

  const uint8_t* position() const { return rest_.data(); }
  void skip_rest() { take(rest_.size()); }
  void expect_end() const {
    if (!rest_.empty()) malformed({"Extra bytes at the end of ", what_});
  }

 private:
  Bytes rest_;
  std::string_view what_;
};

}  // namespace demi
