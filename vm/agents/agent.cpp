// Reading an agent's manifest, and starting it.
#include "vm/agents/agent.h"

#include <strings.h>

#include <charconv>
#include <filesystem>
#include <sstream>

#include "runtime/base/files.h"
#include "runtime/objects/roots.h"
#include "runtime/records/arena.h"
#include "vm/jni/libraries.h"
#include "vm/library/jdk.h"
#include "vm/linker/errors.h"
#include "vm/linker/lookup.h"
#include "vm/loader/boot_path.h"
#include "vm/loader/loader.h"
#include "vm/objects/construct.h"
#include "vm/objects/strings.h"
#include "vm/options.h"

namespace demi {
namespace {

struct Manifest {
  std::string agent_class;
  std::string boot_class_path;
  bool can_redefine = false;
  bool can_retransform = false;
};

std::string_view class_attribute(AgentOrigin origin) {
  if (origin == AgentOrigin::kFlag) return "Premain-Class";
  return origin == AgentOrigin::kProgram ? "Launcher-Agent-Class" : "Agent-Class";
}

// Without the spaces around it. Empty if there is none.
std::string value_of(Thread& thread, Handle attributes, std::string_view name) {
  Object* key = thread.has_exception() ? nullptr : new_string(thread, name);
  if (key == nullptr) return {};
  Object* value = call_java(thread, jdk::jar_attributes.get_value.get(), attributes, key).as_ref;
  std::string text = !thread.has_exception() && value != nullptr ? to_utf8(value) : "";
  text.erase(text.find_last_not_of(" \t") + 1);
  return text.erase(0, text.find_first_not_of(" \t"));
}

Manifest read_manifest(Thread& thread, Handle path, AgentOrigin origin) {
  Handle jar = new_handle(thread, construct(thread, jdk::jar_file.init, path));
  if (!jar) return {};
  Value manifest = call_java(thread, jdk::jar_file.get_manifest.get(), jar);
  if (thread.has_exception()) return {};
  Handle attributes = new_handle(thread, nullptr);
  if (manifest.as_ref != nullptr)
    attributes.set(call_java(thread, jdk::jar_manifest.get_main_attributes.get(), manifest.as_ref.get()).as_ref);
  if (!thread.has_exception()) call_java(thread, jdk::zip_file.close.get(), jar);
  if (thread.has_exception() || !attributes) return {};
  auto is_set = [&](std::string_view name) {
    return strcasecmp(value_of(thread, attributes, name).c_str(), "true") == 0;
  };
  return {value_of(thread, attributes, class_attribute(origin)), value_of(thread, attributes, "Boot-Class-Path"),
          is_set("Can-Redefine-Classes"), is_set("Can-Retransform-Classes")};
}

// The path of a URI, without its query and its escapes.
std::string decode_path(std::string text) {
  text.erase(std::min(text.find('?'), text.size()));
  for (size_t at = 0; (at = text.find('%', at)) != std::string::npos && at + 2 < text.size(); ++at) {
    uint8_t byte = 0;
    if (std::from_chars(&text[at + 1], &text[at + 3], byte, 16).ptr == &text[at + 3])
      text.replace(at, 3, 1, static_cast<char>(byte));
  }
  return text;
}

void add_boot_class_path(const std::string& jar, const std::string& entries) {
  std::filesystem::path folder = std::filesystem::path(real_path(jar)).parent_path();
  std::istringstream words(entries);
  for (std::string entry; words >> entry;) extend_boot_path(folder / decode_path(entry));
}

Object* new_instrumentation(Thread& thread, Agent& agent, bool can_redefine, bool warns) {
  constexpr bool kCanPrefixNatives = false;
  auto& row = jdk::instrumentation_impl;
  auto address = reinterpret_cast<int64_t>(&agent);
  return row.init.exists() ? construct(thread, row.init, address, can_redefine, kCanPrefixNatives)
                           : construct(thread, row.init_with_warning, address, can_redefine, kCanPrefixNatives, warns);
}

void enlist(Agent& agent) {
  std::atomic<Agent*>* link = &first_agent;
  for (Agent* last = nullptr; !link->compare_exchange_strong(last, &agent); last = nullptr) link = &last->next;
}

}  // namespace

AgentResult start_agent(Thread& thread, AgentOrigin origin, const std::string& jar, Handle options) {
  HandleScope scope(thread);
  Handle path = scope.keep(new_platform_string(thread, jar));
  Manifest manifest = read_manifest(thread, path, origin);
  if (!thread.has_exception() && manifest.agent_class.empty())
    fail(thread, jdk::illegal_argument_exception, {"The manifest of ", jar, " has no ", class_attribute(origin)});
  if (thread.has_exception()) return AgentResult::kBadJar;
  if (origin != AgentOrigin::kProgram && !extend_class_path(thread, path)) return AgentResult::kNotOnClassPath;
  add_boot_class_path(jar, manifest.boot_class_path);
  if (!load_module(thread, jdk::kInstrumentModule)) return AgentResult::kFailed;

  Agent& agent = *Arena::permanent().make<Agent>(jar, manifest.can_retransform);
  bool warns = origin == AgentOrigin::kAttached && !vm_options.diagnostics.allows_late_agents.has_value();
  Object* instrumentation = new_instrumentation(thread, agent, manifest.can_redefine, warns);
  if (instrumentation == nullptr) return AgentResult::kFailed;
  agent.instrumentation = new_global(instrumentation);
  enlist(agent);
  auto& row = jdk::instrumentation_impl;
  KnownMethod& start = origin == AgentOrigin::kFlag ? row.call_premain : row.call_agentmain;
  if (Object* name = new_string(thread, manifest.agent_class))
    call_java(thread, start.get(), Handle(agent.instrumentation), name, options);
  return thread.has_exception() ? AgentResult::kFailed : AgentResult::kStarted;
}

AgentResult start_agent(Thread& thread, AgentOrigin origin, const std::string& jar_and_options) {
  HandleScope scope(thread);
  size_t equals = jar_and_options.find('=');
  Handle options =
      scope.keep(equals != std::string::npos ? new_string(thread, jar_and_options.substr(equals + 1)) : nullptr);
  if (thread.has_exception()) return AgentResult::kFailed;
  return start_agent(thread, origin, jar_and_options.substr(0, equals), options);
}

bool load_module(Thread& thread, std::string_view module) {
  if (jdk::module_changes.initialized(thread) == nullptr) return false;
  if (Object* name = new_string(thread, module)) call_java(thread, jdk::module_changes.load_module.get(), name);
  return !thread.has_exception();
}

bool extend_class_path(Thread& thread, Handle jar) {
  Object* loader = application_loader().object();
  Method* append = lookup_method(*loader->klass, jdk::kAppendToClassPath, concat({"(", jdk::kStringDescriptor, ")V"}));
  if (append == nullptr || append->is_static()) {
    return fail(thread, jdk::unsupported_operation_exception,
                {"The system class loader, ", loader->klass->java_name(), ", has no method ", jdk::kAppendToClassPath});
  }
  call_java(thread, *append, loader, jar);
  return !thread.has_exception();
}

}  // namespace demi
