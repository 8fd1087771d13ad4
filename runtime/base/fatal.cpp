#include "runtime/base/fatal.h"

#include <cstdio>
#include <cstdlib>
#include <string>

namespace demi {

void fatal(std::string_view message) {
  std::fprintf(stderr, "demi: %.*s\n", static_cast<int>(message.size()), message.data());
  std::abort();
}

void check_failed(const char* condition, const char* file, int line) {
  fatal(std::string("internal error at ") + file + ":" + std::to_string(line) + ": " + condition);
}

}  // namespace demi
