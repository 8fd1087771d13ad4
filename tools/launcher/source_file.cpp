#include "tools/launcher/source_file.h"

#include <optional>

#include "runtime/base/fatal.h"
#include "runtime/records/unicode.h"
#include "tools/launcher/source_key.h"
#include "vm/jni/libraries.h"
#include "vm/library/known.h"
#include "vm/linker/finding.h"
#include "vm/linker/lookup.h"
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

constexpr std::string_view kLauncherClass = "com/sun/tools/javac/launcher/Main";

// Then the name and the bytes of each class.
enum Part : uint8_t { kMainClass, kWarnings, kFirstClass };

constinit KnownField<Object*> system_err{system_class, "err"};

// Java calls by name, whose results are handles. Once one has thrown, the rest do nothing.
class Script {
 public:
  explicit Script(Thread& thread) : thread_(thread) {}

  template <typename Make>
  Handle keep(Make make) {
    return new_handle(thread_, thread_.has_exception() ? nullptr : make());
  }

  // `signature` is the method's name and as much of its descriptor as sets it apart.
  template <typename... Arguments>
  Handle call(Handle receiver, std::string_view signature, Arguments... arguments) {
    return keep([&]() -> Object* {
      Method& method = find(*receiver->klass, signature);
      Value result = call_java(thread_, method, receiver, arguments...);
      return method.result_type == Type::kRef && !thread_.has_exception() ? result.as_ref.get() : nullptr;
    });
  }

  template <typename... Arguments>
  Handle construct(std::string_view class_name, std::string_view parameters, Arguments... arguments) {
    Handle object = keep([&]() -> Object* {
      Class* klass =
          load_class(thread_, class_name.starts_with("java/") ? Loader::boot() : application_loader(), class_name);
      return klass != nullptr ? instantiate(thread_, *klass) : nullptr;
    });
    call(object, std::string("<init>").append(parameters), arguments...);
    return object;
  }

  Handle text(std::string_view utf8) {
    return keep([&] { return new_string(thread_, utf8); });
  }
  Handle words(std::span<const std::string> texts) {
    return keep([&] { return new_platform_strings(thread_, texts); });
  }

 private:
  static Method& find(Class& klass, std::string_view signature) {
    size_t parameters = signature.find('(');
    for (Class* searched = &klass; searched != nullptr; searched = searched->super) {
      for (Method& method : searched->methods) {
        if (method.name == signature.substr(0, parameters) &&
            method.descriptor.starts_with(signature.substr(parameters)))
          return method;
      }
    }
    fatal("this JDK's " + klass.java_name() + " has no method " + std::string(signature));
  }

  Thread& thread_;
};

class SourceRun {
 public:
  SourceRun(Thread& thread, const CommandLine& line) : thread_(thread), line_(line) {}

  int run() {
    Handle options = javac_options();
    Handle options_text = java_.call(options, "toString(");
    if (thread_.has_exception()) return fail();
    auto current_key = [&] { return source_key(line_, to_modified_utf8(options_text.get())); };
    std::optional<std::string> key = current_key();
    CacheEntry entry(key.value_or(""));
    Handle main_class = entry.parts().empty() ? compile(options) : load(entry.parts());
    // Files may have changed meanwhile.
    if (key && entry.parts().empty() && !thread_.has_exception() && key == current_key()) save(entry, main_class);
    java_.call(launcher_, "execute(", main_class, java_.words(line_.program_arguments), context_);
    return thread_.has_exception() ? fail() : 0;
  }

 private:
  Handle standard_error() {
    return java_.keep([] { return system_err.get(system_class.get().mirror); });
  }
  Handle warnings() { return java_.call(output_, "toString("); }
  void print(Handle text) { java_.call(standard_error(), "print(Ljava/lang/String;", text); }

  Handle classes() {
    return java_.keep([&] {
      return context_->load_ref(lookup_field(*context_->klass, "inMemoryClasses", "Ljava/util/Map;")->offset);
    });
  }

  Handle javac_options() {
    std::vector<std::string> flags = line_.vm.arguments;
    if (!line_.class_path->empty()) flags.push_back("--class-path=" + *line_.class_path);
    return java_.call(launcher_, "getJavacOpts(", java_.words(flags));
  }

  Handle compile(Handle options) {
    Handle file = java_.call(launcher_, "getFile(", java_.words({&line_.target, 1}));
    Handle main_class = java_.call(launcher_, "compile(", file, options, context_);
    Handle failure = new_handle(thread_, take_exception(thread_));
    if (output_) print(warnings());
    if (failure) thread_.pending_exception = failure.get();
    return main_class;
  }

  void save(const CacheEntry& entry, Handle main_class) {
    Handle names = java_.call(java_.call(classes(), "keySet("), "toArray()");
    Handle files = java_.call(java_.call(classes(), "values("), "toArray()");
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
      java_.call(classes(), "put(", java_.text(parts[i]), java_.keep([&] { return new_byte_array(thread_, bytes); }));
    }
    if (!parts[kWarnings].empty()) print(java_.text(parts[kWarnings]));
    return java_.text(parts[kMainClass]);
  }

  // The launcher's own Fault is only a message; what the program threw is left to be reported as uncaught.
  int fail() {
    Handle error = new_handle(thread_, take_exception(thread_));
    if (error->klass->name == std::string(kLauncherClass) + "$Fault") {
      java_.call(standard_error(), "println(Ljava/lang/String;", java_.call(error, "getMessage("));
    } else {
      bool is_wrapped = error->klass->name == "java/lang/reflect/InvocationTargetException";
      thread_.pending_exception = (is_wrapped ? java_.call(error, "getCause(") : error).get();
    }
    return 1;
  }

  Handle make_context() {
    Handle name = java_.keep([&] { return new_platform_string(thread_, line_.target); });
    Handle path = java_.call(java_.construct("java/io/File", "(Ljava/lang/String;)", name), "toPath(");
    return java_.construct(std::string(kLauncherClass) + "$Context", "(", java_.call(path, "toAbsolutePath("));
  }

  Thread& thread_;
  const CommandLine& line_;
  Script java_{thread_};
  Handle output_ = java_.construct("java/io/StringWriter", "()");
  Handle launcher_ = java_.construct(kLauncherClass, "(Ljava/io/PrintWriter;",
                                     java_.construct("java/io/PrintWriter", "(Ljava/io/Writer;)", output_));
  Handle context_ = make_context();
};

}  // namespace

int run_source_file(Thread& thread, const CommandLine& line) { return SourceRun(thread, line).run(); }

}  // namespace demi
