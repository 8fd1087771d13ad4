// The JDK's tools that run on demi when they are started from its Java home.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace demi {

struct JdkTool;

// Null for java, and for a tool that is left to the JDK's own launcher.
const JdkTool* find_tool(std::string_view name);

// The arguments for demi that the tool's own come to.
std::vector<std::string> tool_arguments(const JdkTool& tool, const std::string& home,
                                        std::span<const std::string> given);

}  // namespace demi
