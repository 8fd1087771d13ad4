// Joining the pieces of a message.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace demi {

inline std::string concat(std::initializer_list<std::string_view> pieces) {
  std::string text;
  for (std::string_view piece : pieces) text += piece;
  return text;
}

}  // namespace demi
