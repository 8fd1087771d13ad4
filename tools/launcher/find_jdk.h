// Choosing the JDK whose class library the VM runs on.
#pragma once

#include <string>

namespace demi {

struct Jdk {
  std::string home;
  // "17.0.15"
  std::string version;
};

// The one that --jdk names, if `requested` is not empty. Otherwise the first of a supported release among: JAVA_HOME,
// those with a javac on the path, and those under `system_folder`. Throws UsageError if there is none.
Jdk find_jdk(const std::string& requested, const std::string& system_folder = "/usr/lib/jvm");

}  // namespace demi
