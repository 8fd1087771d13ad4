// What tells whether an entry of the cache came from this build of the VM and this JDK.
#pragma once

#include <string>
#include <string_view>

namespace demi {

// The same in every copy of the executable, if the linker has noted its digest. Empty if nothing is known.
const std::string& build_stamp();

// The names of the JDK's classes that have been loaded, and a checksum of their class files. The caller is running.
std::string describe_loaded_jdk_classes();
// Whether this JDK has the very same ones.
bool has_jdk_classes(std::string_view description);

}  // namespace demi
