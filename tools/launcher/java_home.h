// A Java home of demi's is a folder of links that looks like a JDK. Its java and the tools that demi runs lead to the
// executable, and all else to the JDK that it stands for.
#pragma once

#include <string>

#include "tools/launcher/find_jdk.h"
#include "tools/launcher/jdk_tools.h"

namespace demi {

// How this process was started.
struct Entrance {
  // Empty unless it was through the bin folder of such a home.
  std::string home;
  // Null if that was as java.
  const JdkTool* tool = nullptr;
};
Entrance find_entrance();

// The folder is new, empty, or such a home already. Others may be making the same one, or running from it. Throws
// UsageError if it cannot.
void make_java_home(const std::string& folder, const Jdk& jdk);

// A home that joins this executable to that JDK: the entrance, or the one that was built or installed with it, or else
// one of the user's, which is made if need be. Throws UsageError if there is nowhere to make it.
std::string java_home_for(const Jdk& jdk, const Entrance& entrance);

}  // namespace demi
