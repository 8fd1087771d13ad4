// The natives of InstrumentationImpl, and the calls of its transformers.
#include <algorithm>

#include "runtime/heap/spaces.h"
#include "runtime/records/names.h"
#include "vm/agents/agent.h"
#include "vm/agents/redefinition.h"
#include "vm/jni/libraries.h"
#include "vm/library/builtins.h"
#include "vm/linker/errors.h"
#include "vm/loader/boot_path.h"
#include "vm/loader/module.h"
#include "vm/objects/arrays.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

Agent& agent_at(int64_t address) { return *at_address<Agent>(address); }

std::vector<uint8_t> copy_of(Array* bytes) { return {bytes->data<uint8_t>(), bytes->data<uint8_t>() + bytes->length}; }

// Null for an unnamed one, which the library finds by itself.
Object* named_module(const Transformation& file) {
  const Module* module = file.loader.module_of_package(package_name(file.name));
  return module != nullptr && module->is_named() ? module->object->get() : nullptr;
}

// An agent is not shown the classes that its own transformers load.
class Visit {
 public:
  explicit Visit(const Agent& agent) : agent_(agent), outer_(std::exchange(innermost, this)) {}
  ~Visit() { innermost = outer_; }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  static bool is_under_way(const Agent& agent) {
    const Visit* visit = innermost;
    while (visit != nullptr && &visit->agent_ != &agent) visit = visit->outer_;
    return visit != nullptr;
  }

 private:
  static inline thread_local const Visit* innermost = nullptr;
  const Agent& agent_;
  const Visit* outer_;
};

// The library passes over a transformer that throws, and so does this if the library itself does.
void ask_agent(Thread& thread, const Agent& agent, bool retransformers, Transformation& file) {
  Visit visit(agent);
  HandleScope scope(thread);
  Handle name = scope.keep(file.name.empty() ? nullptr : new_string(thread, file.name));
  Object* bytes = thread.has_exception() ? nullptr : new_byte_array(thread, file.bytes);
  if (bytes != nullptr) {
    Object* redefined = file.redefined != nullptr ? file.redefined->mirror.get() : nullptr;
    Object* domain = file.protection_domain != nullptr ? file.protection_domain->get() : nullptr;
    bytes = call_java(thread, jdk::instrumentation_impl.transform.get(), Handle(agent.instrumentation),
                      named_module(file), file.loader.object(), name, redefined, domain, bytes, retransformers)
                .as_ref;
  }
  if (take_exception(thread) != nullptr || bytes == nullptr) return;
  std::vector<uint8_t> given = std::exchange(file.bytes, copy_of(as_array(bytes)));
  if (retransformers && file.untransformed.empty()) file.untransformed = std::move(given);
  file.is_changed = true;
  // The new code may call the agent's.
  if (Object* module = named_module(file)) call_java(thread, jdk::module_changes.transformed_by_agent.get(), module);
  take_exception(thread);
}

void ask_agents(Thread& thread, bool retransformers, Transformation& file) {
  for (const Agent* agent = first_agent; agent != nullptr; agent = agent->next) {
    if ((retransformers ? agent->has_retransformers : agent->has_transformers) && !Visit::is_under_way(*agent))
      ask_agent(thread, *agent, retransformers, file);
  }
}

void transform(Thread& thread, Transformation& file) {
  ask_agents(thread, false, file);
  ask_agents(thread, true, file);
}

template <std::atomic<bool> Agent::*kind>
void set_has_transformers(Object* /*instrumentation*/, int64_t agent, bool has_any) {
  agent_at(agent).*kind = has_any;
  transform_class = transform;
}

// Keeps the class loaded until the native method returns.
bool add_file(Thread& thread, Object* mirror, std::vector<Transformation>& files) {
  if (mirror == nullptr) return fail(thread, jdk::null_pointer_exception, {"a class is null"});
  Class& klass = class_of_mirror(new_handle(thread, mirror).get());
  if (!is_modifiable(klass)) return fail(thread, jdk::unmodifiable_class_exception, {klass.java_name()});
  files.push_back({*klass.loader, klass.name, &mirror->at<Ref>(jdk::klass.protection_domain.offset()), &klass, {}});
  return true;
}

bool may_differ_from_file(const Class& klass) {
  return klass.untransformed != nullptr ||
         std::ranges::any_of(klass.methods, [](const Method& method) { return method.successor != nullptr; });
}

void retransform(Thread& thread, Object* /*instrumentation*/, int64_t /*agent*/, Handle classes) {
  std::vector<Transformation> files;
  for (int32_t i = 0; i < classes.array()->length; ++i) {
    if (!add_file(thread, classes.array()->get(i), files)) return;
  }
  for (Transformation& file : files) {
    Bytes start = untransformed_file(*file.redefined);
    file.bytes.assign(start.begin(), start.end());
    ask_agents(thread, true, file);
  }
  // Agents ask for thousands of classes, and change a few.
  std::vector<Transformation> changed;
  for (Transformation& file : files) {
    if (file.is_changed || may_differ_from_file(*file.redefined)) changed.push_back(std::move(file));
  }
  if (!changed.empty()) redefine_classes(thread, changed);
}

void redefine(Thread& thread, Object* /*instrumentation*/, int64_t /*agent*/, Handle definitions) {
  std::vector<Transformation> files;
  for (int32_t i = 0; i < definitions.array()->length; ++i) {
    Object* definition = definitions.array()->get(i);
    if (!add_file(thread, definition != nullptr ? jdk::class_definition.klass.get(definition) : nullptr, files)) return;
    files.back().bytes = copy_of(as_array(jdk::class_definition.file.get(definition)));
  }
  for (Transformation& file : files) transform(thread, file);
  redefine_classes(thread, files);
}

template <typename Test>
Array* classes_where(Thread& thread, Test is_wanted) {
  std::vector<Class*> classes = loaded_classes();
  std::erase_if(classes, [&](Class* klass) { return klass->is_primitive() || !is_wanted(*klass); });
  for (const Class* klass : classes) {
    if (klass->is_collectable) new_handle(thread, klass->mirror);
  }
  return new_class_array(thread, classes);
}

Array* all_classes(Thread& thread) {
  return classes_where(thread, [](const Class&) { return true; });
}

Array* initiated_classes(Thread& thread, Object* /*instrumentation*/, int64_t /*agent*/, Object* java_loader) {
  const Loader& loader = Loader::of(java_loader);
  return classes_where(thread, [&](const Class& klass) {
    const Class* element = &klass;
    while (element->is_array()) element = element->component;
    return element->is_primitive() || loader.find_loaded(element->name) == element;
  });
}

void extend_search(Thread& thread, Object* /*instrumentation*/, int64_t /*agent*/, Handle jar, bool is_for_boot) {
  if (is_for_boot) {
    extend_boot_path(to_utf8(jar.get()));
  } else {
    extend_class_path(thread, jar);
  }
}

void start_program_agent(Thread& thread, Object* jar) {
  std::string path = to_utf8(jar);
  Handle options = new_handle(thread, new_string(thread, ""));
  if (options) start_agent(thread, AgentOrigin::kProgram, path, options);
}

Object* jar_of(Thread& thread, Object* /*instrumentation*/, int64_t agent) {
  return new_platform_string(thread, agent_at(agent).jar);
}
bool can_retransform(Object* /*instrumentation*/, int64_t agent) { return agent_at(agent).can_retransform; }
bool can_modify(Object* /*instrumentation*/, int64_t /*agent*/, Class& klass) { return is_modifiable(klass); }
int64_t object_size(Object* /*instrumentation*/, int64_t /*agent*/, Object* object) {
  return static_cast<int64_t>(size_of(object));
}

constexpr BuiltinMethod kMethods[] = {
    builtin<start_program_agent>("loadAgent0"),
    builtin<jar_of>("jarFile").in(since(21)),
    builtin<can_modify>("isModifiableClass0"),
    builtin<can_retransform>("isRetransformClassesSupported0"),
    builtin<set_has_transformers<&Agent::has_transformers>>("setHasTransformers"),
    builtin<set_has_transformers<&Agent::has_retransformers>>("setHasRetransformableTransformers"),
    builtin<retransform>("retransformClasses0"),
    builtin<redefine>("redefineClasses0"),
    builtin<all_classes>("getAllLoadedClasses0"),
    builtin<initiated_classes>("getInitiatedClasses0"),
    builtin<object_size>("getObjectSize0"),
    builtin<extend_search>("appendToClassLoaderSearch0"),
};
const BuiltinTable kTable(jdk::instrumentation_impl, kMethods);

}  // namespace
}  // namespace demi
