// The errors of loading and linking.
#pragma once

#include <string_view>

#include "runtime/base/concat.h"
#include "vm/objects/exceptions.h"

namespace demi {

inline constexpr std::string_view kAbstractMethodError = "java/lang/AbstractMethodError";
inline constexpr std::string_view kClassNotFoundException = "java/lang/ClassNotFoundException";
inline constexpr std::string_view kIllegalAccessError = "java/lang/IllegalAccessError";
inline constexpr std::string_view kIncompatibleClassChangeError = "java/lang/IncompatibleClassChangeError";
inline constexpr std::string_view kLinkageError = "java/lang/LinkageError";
inline constexpr std::string_view kNoClassDefFoundError = "java/lang/NoClassDefFoundError";
inline constexpr std::string_view kNoSuchMethodError = "java/lang/NoSuchMethodError";

// Throws, and gives the false or the null with which the caller fails.
struct Failure {
  operator bool() const { return false; }
  template <typename T>
  operator T*() const {
    return nullptr;
  }
};
Failure fail(Thread& thread, std::string_view error, std::initializer_list<std::string_view> message);

inline std::string_view kind_of(const Class& klass) {
  if (klass.is_interface()) return "interface";
  return klass.is_abstract() ? "abstract class" : "class";
}

}  // namespace demi
