#include "tools/launcher/source_file.h"

#include <optional>

#include "runtime/records/unicode.h"
#include "tools/launcher/source_key.h"
#include "vm/jni/libraries.h"
#include "vm/library/jdk.h"
#include "vm/linker/finding.h"
#include "vm/loader/loader.h"
#include "vm/objects/allocation.h"
#include "vm/objects/arrays.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/reflection/members.h"
#include "vm/startup/cache.h"
#include "vm/upward.h"

namespace demi {
namespace {

// Then the name and the bytes of each class.
enum Part : uint8_t { kMainClass, kWarnings, kFirstClass };

// Java calls whose results are handles. Once one has thrown, the rest do nothing.
class Script {
 public:
  explicit Script(Thread& thread) : thread_(thread) {}

  template <typename Make>
  Handle keep(Make make) {
    return new_handle(thread_, thread_.has_exception() ? nullptr : make());
  }

  template <typename... Arguments>
  Handle call(Handle receiver, KnownMethod& known, Arguments... arguments) {
    return keep([&]() -> Object* {
      Method* method = select_override(thread_, known.get(), receiver.get());
      if (method == nullptr) return nullptr;
      Value result = call_java(thread_, *method, receiver, arguments...);
      return method->result_type == Type::kRef && !thread_.has_exception() ? result.as_ref.get() : nullptr;
    });
  }

  template <typename... Arguments>
  Handle construct(KnownMethod& constructor, Arguments... arguments) {
    Handle object = keep([&]() -> Object* {
      Class* klass = load(constructor.holder());
      return klass != nullptr ? instantiate(thread_, *klass) : nullptr;
    });
    call(object, constructor, arguments...);
    return object;
  }

  Handle text(std::string_view utf8) {
    return keep([&] { return new_string(thread_, utf8); });
  }
  Handle words(std::span<const std::string> texts) {
    return keep([&] { return new_platform_strings(thread_, texts); });
  }

 private:
  Class* load(KnownClass& known) {
    if (Class* klass = load_boot_class(known.class_name())) return klass;
    Class* klass = load_class(thread_, application_loader(), known.class_name());
    if (klass != nullptr) known.bind(*klass);
    return klass;
  }

  Thread& thread_;
};

class SourceRun {
 public:
  SourceRun(Thread& thread, const CommandLine& line) : thread_(thread), line_(line) {}

  int run() {
    Handle options = javac_options();
    Handle options_text = java_.call(options, jdk::object.to_string);
    if (thread_.has_exception()) return fail();
    auto current_key = [&] { return source_key(line_, to_modified_utf8(options_text.get())); };
    std::optional<std::string> key = current_key();
    CacheEntry entry(key.value_or(""));
    Handle main_class = entry.parts().empty() ? compile(options) : load(entry.parts());
    // Files may have changed meanwhile.
    if (key && entry.parts().empty() && !thread_.has_exception() && key == current_key()) save(entry, main_class);
    java_.call(launcher_, jdk::source_launcher.execute, main_class, java_.words(line_.program_arguments), context_);
    return thread_.has_exception() ? fail() : 0;
  }

 private:
  Handle standard_error() {
    return java_.keep([] { return jdk::system.err.get(jdk::system.get().mirror); });
  }
  Handle warnings() { return java_.call(output_, jdk::object.to_string); }
  void print(Handle text) { java_.call(standard_error(), jdk::print_stream.print, text); }

  Handle classes() {
    return java_.keep([&] { return jdk::source_context.in_memory_classes.get(context_.get()); });
  }

  Handle javac_options() {
    std::vector<std::string> flags = line_.vm.arguments;
    if (!line_.class_path->empty()) flags.push_back("--class-path=" + *line_.class_path);
    return java_.call(launcher_, jdk::source_launcher.get_javac_opts, java_.words(flags));
  }

  Handle compile(Handle options) {
    Handle file = java_.call(launcher_, jdk::source_launcher.get_file, java_.words({&line_.target, 1}));
    Handle main_class = java_.call(launcher_, jdk::source_launcher.compile, file, options, context_);
    Handle failure = new_handle(thread_, take_exception(thread_));
    if (output_) print(warnings());
    if (failure) thread_.pending_exception = failure.get();
    return main_class;
  }

  void save(const CacheEntry& entry, Handle main_class) {
    Handle names = java_.call(java_.call(classes(), jdk::map.key_set), jdk::collection.to_array);
    Handle files = java_.call(java_.call(classes(), jdk::map.values), jdk::collection.to_array);
    Handle printed = warnings();
    if (thread_.has_exception()) return;
    std::vector<std::string> parts{to_modified_utf8(main_class.get()), to_modified_utf8(printed.get())};
    for (int32_t i = 0; i < names.array()->length; ++i) {
      parts.push_back(to_modified_utf8(names.array()->get(i)));
      Array* file = as_array(files.array()->get(i));
      parts.emplace_back(file->data<char>(), file->length);
    }
    entry.write(parts);
  }

  Handle load(std::span<const std::string_view> parts) {
    for (size_t i = kFirstClass; i < parts.size(); i += 2) {
      HandleScope scope(thread_);
      std::span bytes(reinterpret_cast<const uint8_t*>(parts[i + 1].data()), parts[i + 1].size());
      java_.call(classes(), jdk::map.put, java_.text(parts[i]),
                 java_.keep([&] { return new_byte_array(thread_, bytes); }));
    }
    if (!parts[kWarnings].empty()) print(java_.text(parts[kWarnings]));
    return java_.text(parts[kMainClass]);
  }

  // The launcher's own Fault is only a message; what the program threw is left to be reported as uncaught.
  int fail() {
    Handle error = new_handle(thread_, take_exception(thread_));
    if (error->klass->name == jdk::source_fault.class_name()) {
      java_.call(standard_error(), jdk::print_stream.println, java_.call(error, jdk::throwable.get_message));
    } else {
      bool is_wrapped = jdk::invocation_target_exception.is(*error->klass);
      thread_.pending_exception = (is_wrapped ? java_.call(error, jdk::throwable.get_cause) : error).get();
    }
    return 1;
  }

  Handle make_context() {
    Handle name = java_.keep([&] { return new_platform_string(thread_, line_.target); });
    Handle path = java_.call(java_.construct(jdk::file.init, name), jdk::file.to_path);
    return java_.construct(jdk::source_context.init, java_.call(path, jdk::path.to_absolute_path));
  }

  Thread& thread_;
  const CommandLine& line_;
  Script java_{thread_};
  Handle output_ = java_.construct(jdk::string_writer.init);
  Handle launcher_ = java_.construct(jdk::source_launcher.init, java_.construct(jdk::print_writer.init, output_));
  Handle context_ = make_context();
};

}  // namespace

int run_source_file(Thread& thread, const CommandLine& line) { return SourceRun(thread, line).run(); }

}  // namespace demi
