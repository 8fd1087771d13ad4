#include "tools/launcher/source_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <clocale>
#include <optional>

#include "runtime/base/fatal.h"
#include "runtime/base/files.h"
#include "runtime/records/unicode.h"
#include "tools/launcher/argument_text.h"
#include "vm/exceptions/exceptions.h"
#include "vm/interpreter/interpreter.h"
#include "vm/jdk/arrays.h"
#include "vm/jdk/known.h"
#include "vm/jdk/libraries.h"
#include "vm/jdk/strings.h"
#include "vm/linker/lookup.h"
#include "vm/reflection/members.h"
#include "vm/startup/cache.h"

namespace demi {
namespace {

constexpr size_t kMaxCachedSource = 4 * kMiB;
constexpr int kMaxStampedFiles = 2000;
constexpr std::string_view kLauncherClass = "com/sun/tools/javac/launcher/Main";

// Then the name and the bytes of each class.
enum Part : uint8_t { kMainClass, kWarnings, kFirstClass };

constinit KnownField<Object*> system_err{system_class, "err"};

bool is_folder(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

// False if there are too many files.
bool stamp_classes(const std::string& folder, std::string& key, int& budget) {
  for (const std::string& name : list_folder(folder)) {
    std::string path = (folder + "/").append(name);
    if (name.ends_with(".class")) key += path + file_stamp(path);
    if (--budget < 0 || (is_folder(path) && !stamp_classes(path, key, budget))) return false;
  }
  return true;
}

// The compiler can reach a folder's classes only from one at its top, or from a package that the source names.
bool is_within_reach(const std::string& folder, std::string_view source) {
  bool may_hide_names = source.find("\\u") != std::string_view::npos || !is_ascii(source);
  return std::ranges::any_of(list_folder(folder), [&](const std::string& name) {
    if (name.ends_with(".class")) return true;
    return (may_hide_names || source.find(name) != std::string_view::npos) && is_folder(folder + "/" + name);
  });
}

// All that could change what the compiler makes or prints; nothing if that cannot be known cheaply. A jar may name
// further jars, so it cannot.
std::optional<std::string> cache_key(const CommandLine& line) {
  auto is_path = [](const auto& property) {
    return property.first.starts_with("jdk.module.") && property.first.find(".pat") != std::string::npos;
  };
  struct stat status {};
  if (stat(line.target.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      std::ranges::any_of(line.vm.properties, is_path))
    return std::nullopt;
  std::optional<std::string> source = read_file(line.target, kMaxCachedSource);
  if (!source) return std::nullopt;
  // The library has set the locale, from which come the encoding and the language of warnings.
  std::vector<std::string> facts{"source", line.target, *source, std::setlocale(LC_ALL, nullptr), *line.class_path};
  facts.insert(facts.end(), line.vm.arguments.begin(), line.vm.arguments.end());
  std::string key;
  for (const std::string& fact : facts) key += std::to_string(fact.size()) + ":" + fact;
  int budget = kMaxStampedFiles;
  for (const std::string& entry : split(*line.class_path, ':')) {
    std::string folder = entry.empty() ? "." : entry;
    if (!is_folder(folder) && !file_stamp(folder).empty()) return std::nullopt;
    if (is_within_reach(folder, *source) && !stamp_classes(folder, key, budget)) return std::nullopt;
  }
  return key;
}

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
    std::optional<std::string> key = cache_key(line_);
    CacheEntry entry(key.value_or(""));
    Handle main_class = entry.parts().empty() ? compile() : load(entry.parts());
    // The source may have changed meanwhile.
    if (key && entry.parts().empty() && !thread_.has_exception() && key == cache_key(line_)) save(entry, main_class);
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

  Handle compile() {
    std::vector<std::string> flags = line_.vm.arguments;
    if (!line_.class_path->empty()) flags.push_back("--class-path=" + *line_.class_path);
    Handle options = java_.call(launcher_, "getJavacOpts(", java_.words(flags));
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
