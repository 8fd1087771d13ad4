// A global that is never destroyed, because other threads go on running while the process exits.
#pragma once

namespace demi {

template <typename T>
class Immortal {
 public:
  constexpr Immortal() : value_() {}
  ~Immortal() {}  // NOLINT(modernize-use-equals-default): the default would be deleted
  T& operator*() { return value_; }
  T* operator->() { return &value_; }

 private:
  union {
    T value_;
  };
};

}  // namespace demi
