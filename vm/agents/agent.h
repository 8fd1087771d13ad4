// The agents of java.lang.instrument. The VM stands where the JDK's libinstrument would, so there is no JVMTI.
#pragma once

#include <atomic>
#include <string>

#include "runtime/threads/handles.h"

namespace demi {

// It lasts for ever, and the library knows it by its address.
struct Agent {
  std::string jar;
  bool can_retransform = false;
  // A global: its InstrumentationImpl.
  Ref* instrumentation = nullptr;
  // Whether it has any that cannot retransform, and any that can.
  std::atomic<bool> has_transformers = false;
  std::atomic<bool> has_retransformers = false;
  // In the order in which they started.
  std::atomic<Agent*> next = nullptr;
};
inline std::atomic<Agent*> first_agent = nullptr;

// By -javaagent, by the Launcher-Agent-Class of the program's jar, or by a tool.
enum class AgentOrigin : uint8_t { kFlag, kProgram, kAttached };
// As the attach protocol numbers them.
enum class AgentResult : uint8_t { kStarted = 0, kBadJar = 100, kNotOnClassPath = 101, kFailed = 102 };

// Loads the jar, and calls the agent's premain() or agentmain(). Any failure leaves an exception pending. `options` is
// a string, or null.
AgentResult start_agent(Thread& thread, AgentOrigin origin, const std::string& jar, Handle options);
// The same, given "jar" or "jar=options".
AgentResult start_agent(Thread& thread, AgentOrigin origin, const std::string& jar_and_options);

// One of the JDK's, which the program may not have asked for.
bool load_module(Thread& thread, std::string_view module);
bool extend_class_path(Thread& thread, Handle jar);

}  // namespace demi
