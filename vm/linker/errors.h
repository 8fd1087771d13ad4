// The errors of loading and linking.
#pragma once

#include <string_view>

#include "runtime/base/concat.h"
#include "vm/objects/exceptions.h"

namespace demi {

// Throws, and gives the false or the null with which the caller fails.
struct Failure {
  operator bool() const { return false; }
  template <typename T>
  operator T*() const {
    return nullptr;
  }
};
Failure fail(Thread& thread, KnownClass& error, std::initializer_list<std::string_view> message);

inline std::string_view kind_of(const Class& klass) {
  if (klass.is_interface()) return "interface";
  return klass.is_abstract() ? "abstract class" : "class";
}

}  // namespace demi
