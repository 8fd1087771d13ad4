// The releases of the JDK whose class library the VM runs on. Code asks whether the library has a class or a member,
// since updates move private ones; what no member tells is in the rows here.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

namespace demi {

// Java N writes class files of version N + 44.
inline constexpr int kVersionOfJavaZero = 44;

struct Release {
  int number;
  int32_t jni_version;
  // The id of the first thread after the main one, where the VM keeps the counter.
  int64_t second_thread_id;
  // Whether a lambda's class is Host$$Lambda$1, or Host$$Lambda.
  bool numbers_lambdas;
  // Whether a NoSuchFieldError gives the class and the type, or only the name.
  bool describes_missing_fields;

  constexpr int class_file_version() const { return number + kVersionOfJavaZero; }
};

inline constexpr std::array kReleases{
    Release{.number = 17,
            .jni_version = 0xa0000,
            .second_thread_id = 2,
            .numbers_lambdas = true,
            .describes_missing_fields = false},
    Release{.number = 21,
            .jni_version = 0x150000,
            .second_thread_id = 2,
            .numbers_lambdas = false,
            .describes_missing_fields = true},
    Release{.number = 25,
            .jni_version = 0x180000,
            .second_thread_id = 4,
            .numbers_lambdas = false,
            .describes_missing_fields = true},
};

// That of the JDK's image, once it is open.
inline constinit Release library_release = kReleases.front();

// Null if the VM does not run on it.
constexpr const Release* find_release(int number) {
  const auto* found = std::ranges::find(kReleases, number, &Release::number);
  return found != kReleases.end() ? found : nullptr;
}

// "17, 21 or 25": those from `oldest` on. Empty if there is none.
std::string list_releases(int oldest = 0);

// The releases that must have a class or a member. Only library_test goes by this.
struct Releases {
  uint8_t first = 0;
  uint8_t last = UINT8_MAX;

  constexpr bool has(int number) const { return first <= number && number <= last; }
};
constexpr Releases since(uint8_t first) { return {.first = first}; }
constexpr Releases until(uint8_t last) { return {.last = last}; }
constexpr Releases only(uint8_t number) { return {number, number}; }

}  // namespace demi
