// Choosing the JDK whose class library the VM runs on.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace demi {

struct Jdk {
  std::string home;
  // "17.0.15"
  std::string version;
};

// In a Java home of demi's, the link to the JDK that it stands for.
inline constexpr std::string_view kJdkLink = "demi-jdk";

// A value in a JDK's release file. Empty if there is none.
std::string release_fact(const std::string& home, const std::string& key);
// Nothing unless the folder is a JDK of a supported release, or stands for one.
std::optional<Jdk> jdk_at(const std::string& folder);

// The one that --jdk names, if `requested` is not empty. Otherwise the first of a supported release among: JAVA_HOME,
// those with a javac on the path, and those under `system_folder`. Throws UsageError if there is none.
Jdk find_jdk(const std::string& requested, const std::string& system_folder = "/usr/lib/jvm");

}  // namespace demi
